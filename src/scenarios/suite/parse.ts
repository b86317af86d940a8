import { SpxError } from '../../project/errors';
import { withoutBom } from '../../project/files';
import { sha256 } from '../../project/hash';
import { validate } from '../../project/validate';
import { type KeyPath, parseYaml } from '../../project/yaml';
import { referencesIn } from '../judge/variables';
import type { Expectation, Scenario, Suite, Task, TextExpectation } from './model';
import { type Refuse, runningOrder } from './order';
import {
  suiteFile,
  testList,
  type WrittenExpectation,
  type WrittenTest,
  type WrittenTextChecks,
} from './schema';

export interface ParsedSuite {
  suite: Suite;
  /** The line of the test at `index` in the file, or of a key inside it. */
  lineOf: (index: number, ...keys: KeyPath) => number;
}

/** Finds a value with its YAML type, for the places where `1` and `"1"` differ: arguments and JSON values. */
type Typed = (...keys: KeyPath) => unknown;

/** Checks everything about a suite that can be known before it runs. Each error has a file and a line. */
export function parseSuite(source: string, file: string): ParsedSuite {
  const text = withoutBom(source);
  const document = parseYaml(text, file, 'text');
  if (typeof document.value !== 'object' || document.value === null) {
    throw new SpxError('SPX_INVALID', 'holds no tests', {
      file,
      line: 1,
      hint: 'A suite is a list of tests, at the top or under "tests".',
    });
  }
  const isBare = Array.isArray(document.value);
  const written = isBare
    ? { tests: validate(testList, document), servers: {} }
    : validate(suiteFile, document);
  const pathOf = (keys: KeyPath): KeyPath => (isBare ? keys : ['tests', ...keys]);
  const lineOf: ParsedSuite['lineOf'] = (...keys) => document.lineOf(pathOf(keys));
  const refuse: Refuse = (keys, cause, hint) =>
    new SpxError('SPX_INVALID', cause, { file, line: lineOf(...keys), hint });

  let typedDocument: unknown;
  const typed: Typed = (...keys) =>
    pathOf(keys).reduce(child, (typedDocument ??= parseYaml(text, file, 'typed').value));

  const tests = written.tests.map((test, index) => toScenario(test, index, within(typed, index), refuse));
  linkVariables(tests);
  const servers = written.servers ?? {};
  const ordered = runningOrder(tests, refuse);
  const digest = shortDigest([ordered.map((test) => [test.digest, test.category, test.tags]), servers]);
  return { suite: { file, digest, tests: ordered, servers }, lineOf };
}

/** A lone value counts as a list of one, as it does in the schema. */
function child(parent: unknown, key: string | number): unknown {
  if (key === 0 && !Array.isArray(parent)) return parent;
  return (parent as Record<string | number, unknown>)[key];
}

function within(typed: Typed, ...prefix: KeyPath): Typed {
  return (...keys) => typed(...prefix, ...keys);
}

function shortDigest(value: unknown): string {
  return sha256(JSON.stringify(value)).slice(0, 16);
}

function toScenario(test: WrittenTest, index: number, typed: Typed, refuse: Refuse): Scenario {
  const [task, secondTask] = tasksOf(test, typed);
  if (!task || secondTask) {
    throw refuse(
      [index],
      `test "${test.id}" needs exactly one of action, run and mcp`,
      'action is a prompt for an agent, run a shell command, and mcp a tool call.',
    );
  }
  const behaviour = {
    id: test.id,
    setup: test.setup?.join('\n').trim() || undefined,
    task,
    expect: (test.expect ?? []).flatMap((written, i) => toExpectations(written, within(typed, 'expect', i))),
    saveAs: test.save_as ?? undefined,
    dependsOn: test.depends_on ?? [],
    timeout: test.timeout ?? undefined,
  };
  return {
    ...behaviour,
    index,
    digest: shortDigest(behaviour),
    description: test.description?.trim(),
    category: test.category ?? undefined,
    tags: test.tags ?? [],
    uses: [],
  };
}

function tasksOf({ action, run, mcp }: WrittenTest, typed: Typed): Task[] {
  const tasks: Task[] = [];
  if (action) tasks.push({ kind: 'action', prompt: action.trim() });
  if (run) tasks.push({ kind: 'run', command: run });
  if (mcp)
    tasks.push({ kind: 'mcp', ...mcp, arguments: mcp.arguments ? typedArguments(within(typed, 'mcp')) : {} });
  return tasks;
}

function typedArguments(typed: Typed): Record<string, unknown> {
  return typed('arguments') as Record<string, unknown>;
}

function toExpectations(written: WrittenExpectation, typed: Typed): Expectation[] {
  const { exit_code: code, tool_called: calls = [], tool_output: outputs = [] } = written;
  return [
    ...toTextExpectations(written, typed),
    ...(code === undefined ? [] : [{ kind: 'exit_code' as const, code }]),
    ...calls.map((call, i) => ({
      kind: 'tool_called' as const,
      tool: call.tool,
      arguments: call.arguments && typedArguments(within(typed, 'tool_called', i)),
    })),
    ...outputs.map((output, i) => ({
      kind: 'tool_output' as const,
      tool: output.tool,
      expect: toTextExpectations(output, within(typed, 'tool_output', i)),
    })),
  ];
}

function toTextExpectations(written: WrittenTextChecks, typed: Typed): TextExpectation[] {
  return [
    ...(['contains', 'not_contains', 'regex', 'equals'] as const).flatMap((kind) =>
      [written[kind] ?? []].flat().map((text) => ({ kind, text })),
    ),
    ...(written.json ?? []).map(({ path, value }, i) => ({
      kind: 'json' as const,
      path,
      ...(value !== undefined && { value: typed('json', i, 'value') }),
    })),
  ];
}

function linkVariables(tests: Scenario[]): void {
  const savers = new Map<string | undefined, number>();
  for (const { saveAs } of tests) savers.set(saveAs, (savers.get(saveAs) ?? 0) + 1);
  for (const test of tests) {
    const isSavedByAnother = (name: string): boolean =>
      (savers.get(name) ?? 0) > (name === test.saveAs ? 1 : 0);
    test.uses = referencesIn([test.setup, test.task, test.expect]).filter(isSavedByAnother);
  }
}
