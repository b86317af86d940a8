import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { SpxError } from '../../src/project/errors';
import { parseSuite } from '../../src/scenarios/suite/parse';
import { selectTests } from '../../src/scenarios/suite/select';
import { SEED, STATE, SUITE, suiteRepo } from './support';

const parse = (source) =>
  parseSuite(typeof source === 'string' ? source : JSON.stringify(source), 's.yaml').suite;
const ids = (tests) => tests.map(({ id }) => id).join(' ');
const FIRST = 'tests:\n  - id: a\n    action: x\n  - id: b\n';

describe('a faulty suite is refused with its file and line', () => {
  test.each([
    ['    action: x\n  - id: a\n    action: y\n', 's.yaml:6: duplicate id "a"'],
    [
      '    action: x\n    expects: ok\n',
      's.yaml:6: tests[1].expects: unknown key "expects". Did you mean "expect"?',
    ],
    ['    action: x\n    constructor: ok\n', 's.yaml:6: tests[1].constructor: unknown key'],
    [
      '    action: x\n    expect:\n      - contains: a\n      - json_path: b\n',
      's.yaml:8: tests[1].expect[1].json_path: unknown key',
    ],
    [
      '    action: x\n    expect:\n      contains: a\n      regex: "(a"\n',
      's.yaml:8: tests[1].expect.regex: invalid regex /(a/',
    ],
    [
      '    action: x\n    expect:\n      - json: "a[["\n',
      's.yaml:7: tests[1].expect[0].json.path: "a[[" is not a path',
    ],
    ['    action: x\n    expect:\n      - {}\n', 's.yaml:7: tests[1].expect[0]: names nothing to expect'],
    [
      '    action: x\n    expect:\n      - contains: []\n',
      's.yaml:7: tests[1].expect[0].contains: must not be empty',
    ],
    [
      '    action: x\n    expect:\n      - contains: #1\n',
      's.yaml:7: tests[1].expect[0].contains: expected text, found null',
    ],
    [
      '    action: x\n    depends_on:\n      - a\n      - c\n',
      's.yaml:8: test "b" depends on "c", which is not in the suite',
    ],
    ['    action: x\n    depends_on: b\n', 's.yaml:6: depends_on forms a cycle: b -> b'],
    [
      '    action: x\n    depends_on: c\n  - id: c\n    run: x\n    depends_on: [a, b]\n',
      's.yaml:9: depends_on forms a cycle: b -> c -> b',
    ],
    ['    action: x\n    run: y\n', 's.yaml:4: test "b" needs exactly one of action, run and mcp'],
    ['    description: nothing to do\n', 's.yaml:4: test "b" needs exactly one'],
    ['    action: x\n    timeout: soon\n', 's.yaml:6: tests[1].timeout: expected seconds'],
    ['    action: x\n    action: y\n', 's.yaml:6: cannot be parsed: duplicated mapping key'],
    ['    action: x\nserver: {}\n', 's.yaml:6: server: unknown key "server". Did you mean "servers"?'],
  ])('%j', (rest, message) => expect(() => parse(FIRST + rest)).toThrow(message));

  test.each(['', '# nothing\n', '[]', 'tests: []', 'tests:', 'text'])('%j, which has no tests', (source) => {
    expect(() => parse(source)).toThrow(/^s\.yaml:\d/);
  });

  test('by init, which then writes no state', async () => {
    const repo = suiteRepo(`${FIRST}    mcp:\n      server: absent\n      tool: t\n`);
    const { code, stderr } = await repo.scenario('init');
    expect([code, repo.exists(STATE)]).toEqual([2, false]);
    expect(stderr).toContain(`${SUITE}:6: test "b" names the unknown MCP server "absent"`);
  });
});

test('the same suite reads alike however it is saved', () => {
  const tests = [
    { id: 'a', action: 'one\ntwo', tags: ['t'], expect: [{ contains: 'ok' }] },
    { id: 'b', action: 'x', depends_on: ['a'] },
  ];
  const yaml =
    '# Smoke\n- id: a\n  action: |\n    one\n    two\n  tags: t\n  expect: {contains: ok}\n\n- id: b\n  action: x\n  depends_on: a\n  tags:\n';
  const forms = [
    yaml,
    `\uFEFF${yaml.replaceAll('\n', '\r\n')}`,
    JSON.stringify({ version: '1.0', generated_by: 'x', tests }, null, '\t'),
  ];
  for (const form of forms) expect(parse(form)).toEqual(parse(tests));
});

test('text stays as written, and data keeps its types', () => {
  const [test] = parse(`
x-shared: &shared {timeout: 500ms}
tests:
  - <<: *shared
    id: 007
    mcp: {tool: t, arguments: {n: 1, s: "1", yes: true}}
    expect: {contains: 1.10, json: [{path: n, value: 1}, {path: s, value: "1"}]}
`).tests;
  expect(test).toMatchObject({
    id: '007',
    timeout: 0.5,
    task: { arguments: { n: 1, s: '1', yes: true } },
    expect: [{ text: '1.10' }, { value: 1 }, { value: '1' }],
  });
});

describe('order and filters', () => {
  const suite = parse([
    { id: 'read', action: 'x', depends_on: 'create', category: 'crud', tags: ['smoke'] },
    { id: 'ping/a', action: 'x', category: 'net', tags: ['smoke'] },
    { id: 'create', action: 'x', depends_on: 'login', category: 'crud' },
    { id: 'login', action: 'x' },
    { id: 'ping/b', action: 'x', category: 'net' },
  ]);

  test.each([
    [{}, 'login create read ping/a ping/b'],
    [{ tag: ['smoke'] }, 'login create read ping/a'],
    [{ category: ['net'], tag: ['smoke'] }, 'ping/a'],
    [{ filter: ['p*', 'create'] }, 'login create ping/a ping/b'],
  ])('%j', async (filters, expected) => expect(ids(await selectTests(suite, filters))).toBe(expected));

  test('a filter that matches nothing is an error', async () => {
    await expect(selectTests(suite, { tag: ['smoke', 'smok'] })).rejects.toThrow(
      'no test matches --tag "smok"',
    );
    await expect(selectTests(suite, { category: ['net'], filter: ['read'] })).rejects.toThrow(
      'all of the filters',
    );
  });

  test('every test of any graph without a cycle runs once, after its prerequisites', () => {
    const graph = fc.array(fc.tuple(fc.array(fc.nat(), { maxLength: 3 }), fc.nat()), {
      minLength: 1,
      maxLength: 12,
    });
    fc.assert(
      fc.property(graph, (nodes) => {
        const written = nodes
          .map(([links, place], i) => ({
            place,
            test: { id: `n${i}`, run: 'x', depends_on: i ? links.map((to) => `n${to % i}`) : [] },
          }))
          .sort((a, b) => a.place - b.place);
        const done = new Set();
        for (const { id, dependsOn } of parse(written.map(({ test }) => test)).tests) {
          expect(dependsOn.filter((needed) => !done.has(needed))).toEqual([]);
          done.add(id);
        }
        expect(done.size).toBe(nodes.length);
      }),
      SEED,
    );
  });
});

test('any data is read as a suite or refused with a line', () => {
  const keys =
    'id action run mcp tool arguments expect contains regex json path value tool_called tool_output save_as depends_on setup tags __proto__';
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('a', '', '(', 1, null),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom(...keys.split(' ')), tie('value'), { maxKeys: 2 }),
    ),
  }));
  fc.assert(
    fc.property(fc.constantFrom(...keys.split(' '), 'expect', 'expect', 'expect'), value, (key, data) => {
      try {
        expect(parse([{ id: 'a', ...(key !== 'mcp' && { action: 'x' }), [key]: data }]).tests).toHaveLength(
          1,
        );
      } catch (error) {
        expect(error).toBeInstanceOf(SpxError);
        expect(error.details.line).toBe(1);
      }
    }),
    { ...SEED, numRuns: 1000 },
  );
});
