const MEBIBYTE = 1024 * 1024;

/** Bounds on input, set far above real use. Past them spx refuses at once instead of hanging. */
export const LIMITS = {
  fileBytes: 64 * MEBIBYTE,
  nesting: 100,
  /** Values in a YAML document once every alias is expanded. */
  yamlValues: 2_000_000,
  /** Kept from each output stream of a child process. */
  outputBytes: 16 * MEBIBYTE,
} as const;
