// The bundler would turn a plain `import()` into `require`.
// oxlint-disable-next-line typescript/no-implied-eval
export const importNatively = new Function('url', 'return import(url)') as (url: string) => Promise<unknown>;
