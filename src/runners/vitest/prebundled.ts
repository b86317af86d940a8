/** What vite's optimizer writes. It does so in native code, from sources that no recorder sees. */
export const PREBUNDLED = /\/node_modules\/\.vite\/|\/vitest\/(?:[\da-f]{32,}\/)?deps(_\w+)?\//;
