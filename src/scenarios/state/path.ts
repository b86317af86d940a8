/** Relative to the root. */
export const STATE_FILE = '.claude/test-state.json';

/** The mode of files that can hold captured secrets. */
export const PRIVATE = 0o600;

/** The lock under which the state file is written. */
export const SCENARIOS_LOCK = 'scenarios';
