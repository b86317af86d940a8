/** A suite once it has been checked: plain data, which is cached as JSON. */
export interface Suite {
  /** Relative to the root. */
  file: string;
  /** Of what the tests do and expect. Comments, layout and line endings do not count. */
  digest: string;
  /** In running order. */
  tests: Scenario[];
  servers: Record<string, Server>;
}

export interface Scenario {
  id: string;
  /** Its place in the file, from 0. */
  index: number;
  digest: string;
  description?: string | undefined;
  category?: string | undefined;
  tags: string[];
  /** Prose for the agent before an `action`. A shell command before a `run` or an `mcp` call. */
  setup?: string | undefined;
  task: Task;
  expect: Expectation[];
  saveAs?: string | undefined;
  dependsOn: string[];
  /** In seconds. */
  timeout?: number | undefined;
  /** Each `${name}` in it that another test saves. Any other is plain text. */
  uses: string[];
}

export type Task = { kind: 'action'; prompt: string } | { kind: 'run'; command: string } | ToolTask;

export interface ToolTask {
  kind: 'mcp';
  server?: string | undefined;
  tool: string;
  arguments: Record<string, unknown>;
}

/** An MCP server on stdio, in the shape that `.mcp.json` uses. */
export interface Server {
  command: string;
  args?: string[] | undefined;
  env?: Record<string, string> | undefined;
  cwd?: string | undefined;
}

export type TextExpectation =
  | { kind: 'contains' | 'not_contains' | 'equals' | 'regex'; text: string }
  /** Without a `value`, the path only has to exist. */
  | { kind: 'json'; path: string; value?: unknown };

export type Expectation =
  | TextExpectation
  | { kind: 'exit_code'; code: number }
  | { kind: 'tool_called'; tool: string; arguments?: Record<string, unknown> | undefined }
  | { kind: 'tool_output'; tool?: string | undefined; expect: TextExpectation[] };

/** Each kind that is given must match. Within a kind, any one value will do. */
export interface Filters {
  category?: string[] | undefined;
  tag?: string[] | undefined;
  /** Globs for ids. */
  filter?: string[] | undefined;
}

/** The expectations that look at text, whether the response or a tool's output. */
export function textExpectations(test: Pick<Scenario, 'expect'>): TextExpectation[] {
  return test.expect.flatMap((expectation) => {
    if (expectation.kind === 'tool_output') return expectation.expect;
    return expectation.kind === 'exit_code' || expectation.kind === 'tool_called' ? [] : [expectation];
  });
}

const indexes = new WeakMap<Suite, Map<string, Scenario>>();

export function testsById(suite: Suite): ReadonlyMap<string, Scenario> {
  const index = indexes.get(suite) ?? new Map(suite.tests.map((test) => [test.id, test]));
  indexes.set(suite, index);
  return index;
}
