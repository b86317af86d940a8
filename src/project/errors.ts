export interface ErrorDetails {
  /** The file at fault, relative to the project root. */
  file?: string | undefined;
  line?: number | undefined;
  /** The way out: what to run or change. */
  hint?: string | undefined;
}

/** Bad usage, input or environment (exit 2). A claim that does not hold is a result, never an error. */
export class SpxError extends Error {
  override readonly name = 'SpxError';
  /** Stable across releases, so programs can branch on it. */
  readonly code: `SPX_${string}`;
  readonly details: ErrorDetails;

  constructor(code: `SPX_${string}`, cause: string, details: ErrorDetails = {}) {
    const place = [details.file, details.line].filter((part) => part !== undefined).join(':');
    super(place ? `${place}: ${cause}` : cause);
    this.code = code;
    this.details = details;
  }
}

export function usageError(cause: string, hint?: string): SpxError {
  return new SpxError('SPX_USAGE', cause, { hint });
}

/** The `code` of a Node system error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const SYSTEM_HINTS: Record<string, string> = {
  ENOSPC: 'Free some disk space and run the command again.',
  EDQUOT: 'Free some disk space and run the command again.',
  EROFS: 'Run the command in a writable copy of the project.',
  EACCES: 'Check the permissions of that path.',
  EPERM: 'Check the permissions of that path.',
  ELOOP: 'Remove the symbolic link that points at itself.',
};

/** Gives any thrown value the form that users see. What is neither expected nor the system's doing is a bug. */
export function asSpxError(error: unknown): SpxError {
  if (error instanceof SpxError) return error;
  if (error instanceof Error && 'syscall' in error) {
    // Node 20's recursive mkdir reports a read-only or full disk as a missing folder.
    if (error.syscall === 'mkdir' && errorCode(error) === 'ENOENT' && 'path' in error) {
      const hint = 'Check that the disk is neither read-only nor full.';
      return new SpxError('SPX_SYSTEM', `cannot create the folder ${String(error.path)}`, { hint });
    }
    return new SpxError('SPX_SYSTEM', error.message, { hint: SYSTEM_HINTS[errorCode(error) ?? ''] });
  }
  return new SpxError('SPX_BUG', `unexpected failure: ${errorMessage(error)}`, {
    hint: 'This is a bug in spx. Run the command with SPX_DEBUG=1 for a trace, and report it.',
  });
}
