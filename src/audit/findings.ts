/** What an audit reports. */

export interface Place {
  /** Relative to the project root. */
  file: string;
  line?: number | undefined;
  /** The feature, where it is about one. */
  id?: string | undefined;
}

/** Something that a reviewer should look at. It fails nothing. */
export interface Remark extends Place {
  /** A whole sentence. */
  message: string;
}

/** For each rule, whether `--accept` passes it. A maintainer may ask for less, but cannot make a claim true. */
const ACCEPTABLE = {
  'unproven-pass': false,
  'check-failed': false,
  'local-state': false,
  'entry-removed': true,
  'entry-reworded': true,
  'test-dropped': true,
  'case-dropped': true,
  'config-loosened': true,
} as const;

export type Rule = keyof typeof ACCEPTABLE;

export interface Violation extends Remark {
  rule: Rule;
  /** The way out, where it is other than `--accept`. */
  instead?: string | undefined;
  /** What a failed check printed. */
  output?: string | undefined;
}

export interface AuditFinding extends Violation {
  /** `--accept` would pass it. */
  acceptable: boolean;
  accepted: boolean;
}

/** What one part of the audit found. */
export interface Judgement {
  violations: Violation[];
  review: Remark[];
}

/** Those that stand come first, and of them the ones that nobody can accept. */
export function settle(violations: readonly Violation[], accept: boolean): AuditFinding[] {
  return violations
    .map((violation) => {
      const acceptable = ACCEPTABLE[violation.rule];
      return { ...violation, acceptable, accepted: accept && acceptable };
    })
    .sort((a, b) => Number(a.acceptable) - Number(b.acceptable));
}
