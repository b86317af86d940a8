import type { Text } from '../protected';

/** One change to one protected file. */
export interface Change {
  /** Relative to the root. */
  file: string;
  before: Text;
  after: Text;
}

/** Why an agent may not make a change. */
export interface Objection {
  file: string;
  /** A whole sentence. */
  reason: string;
  /** What to do instead. */
  instead: string;
}
