import { SpxError } from '../../project/errors';

/** What a reader gives, or `undefined` for input that it refuses. Any other failure is still thrown. */
export function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    return unlessRefusal(error);
  }
}

/** The same, for a promise's `catch`. */
export function unlessRefusal(error: unknown): undefined {
  if (error instanceof SpxError) return undefined;
  throw error;
}
