/** The clients that can answer an action, in the order in which PATH is searched for them. */
export const AGENTS = ['claude', 'codex', 'gemini'] as const;

export type AgentName = (typeof AGENTS)[number];

/** Set for an agent that is answering a test, so that spx's hooks add nothing to that conversation. */
export const UNDER_TEST = 'SPX_UNDER_TEST';
