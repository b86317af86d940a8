import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parsePath, valuesAt } from '../../src/scenarios/judge/json';
import { AWKWARD_VALUES, SEED, verdictOf } from './support';

const failuresOf = (expectation, observation, variables) =>
  verdictOf({ expect: expectation }, observation, variables).failures.join('\n');

describe('on a response', () => {
  test.each([
    [{ contains: 'ok' }, 'it is ok', 'it is OK', 'expected to contain "ok", got "it is OK"'],
    [{ contains: ['a', 'b'] }, 'ab', 'a', 'expected to contain "b"'],
    ['bare text', 'some bare text', 'bare', 'expected to contain "bare text"'],
    [{ not_contains: 'error' }, 'fine', 'an error', 'expected not to contain "error", got "an error"'],
    [{ contains: 'a', not_contains: 'b' }, 'a', 'ab', 'not to contain "b"'],
    [{ regex: '^1$' }, '1\n', '11', 'expected to match /^1$/, got "11"'],
    [{ equals: 'a\nb' }, 'a\r\nb\r\n', 'a\nb ', 'expected to equal "a\\nb"'],
    [{ equals: 42 }, '42\n', '420', 'expected to equal "42"'],
    [
      { json: { path: 'a[0].n', value: 1 } },
      '{"a":[{"n":1}]}',
      '{"a":[{"n":"1"}]}',
      'with 1 at a[0].n, got "1"',
    ],
    [{ json: { path: '$.a', value: null } }, '{"a":null}', '{}', 'got nothing there in {}'],
    [{ json: { path: 'a.-1', value: false } }, '{"a":[1,false]}', '{"a":[false,0]}', 'got 0'],
    [{ json: { path: '[*].n', value: 2 } }, '[{"n":1},{"n":2}]', '[{"n":1},{"n":3}]', 'got [1,3]'],
    [{ json: { path: 'a.length', value: 0 } }, '{"a":[]}', '{"a":[1]}', 'got 1'],
    [{ json: { path: '$', value: { a: [1] } } }, '{"a":[1]}', '{"a":[1],"b":2}', 'got {"a":[1],"b":2}'],
    [{ json: 'constructor' }, 'See:\n```json\n{"constructor":0}\n```', '{}', 'got nothing there'],
    [{ json: '$["a.b"]' }, 'It is {"a.b": 1}.', 'a.b', 'text that is not JSON'],
  ])('%j', (expectation, good, bad, message) => {
    expect(failuresOf(expectation, good)).toBe('');
    expect(failuresOf(expectation, bad)).toContain(message);
  });

  test('a failure shows the part of a long response that matters', () => {
    const response = `${'x'.repeat(5000)} status: Failed here ${'y'.repeat(5000)}`;
    for (const expectation of [
      { not_contains: 'Failed' },
      { contains: 'status: passed' },
      { regex: 'status:\\s+ok' },
    ]) {
      expect(failuresOf(expectation, response)).toMatch(/^.{0,200}status: Failed here.{0,200}$/);
    }
  });

  test('an empty reply, or one that came with an error, passes nothing', () => {
    expect(failuresOf({ not_contains: 'error' }, ' \n')).toBe('the response is empty');
    expect(failuresOf({ contains: 'ok' }, { text: 'ok', error: 'it crashed' })).toContain('it crashed');
    expect(failuresOf({ exit_code: 0 }, 'done')).toContain('has none');
  });

  test('a number that JSON cannot hold exactly is neither compared nor captured', () => {
    expect(failuresOf({ json: { path: 'id', value: 2 ** 53 } }, '{"id": 9007199254740993}')).toContain(
      'too large',
    );
  });

  test('JSON that nests without end fails its test', () => {
    expect(failuresOf({ json: 'a' }, '['.repeat(50_000) + ']'.repeat(50_000))).toContain(
      'nests more than 100 deep',
    );
  });

  test('two long texts are shown where they differ', () => {
    const around = (word) => `${'x'.repeat(999)}${word}${'y'.repeat(999)}`;
    expect(failuresOf({ equals: around('cat') }, around('cow'))).toMatch(/xcaty.*xcowy/);
  });

  test('a path is looked up in structured content, then in the text', () => {
    expect(failuresOf({ json: ['items[0]', '[0]'] }, { text: '[1]', json: { items: [1] } })).toBe('');
  });

  test('any path is read or refused, and any JSON can be searched', () => {
    const path = fc.string({ unit: fc.constantFrom(...`$.[]*"'a0-{}`.split('')), maxLength: 8 });
    fc.assert(
      fc.property(path, fc.jsonValue(), (written, data) => {
        try {
          expect(valuesAt(data, parsePath(written))).toBeInstanceOf(Array);
        } catch (error) {
          expect(error.message).toContain('is not a path');
        }
      }),
      { ...SEED, numRuns: 500 },
    );
  });
});

describe('on tool calls', () => {
  const toolCalls = [
    { name: 'mcp__memory__add', input: { name: 'a', n: 1 }, output: 'added a' },
    { name: 'mcp__memory__add', input: { name: 'b' }, output: 'error: full' },
    { name: 'run_shell_command', input: { command: 'ls' }, output: '{"files":2}' },
  ];
  const observed = { text: 'I called remove, and it said removed.', toolCalls };

  test.each([
    { tool_called: 'add' },
    { tool_called: ['mcp__memory__add', 'Bash'] },
    { tool_called: { tool: 'add', arguments: { n: 1 } } },
    { tool_output: 'added' },
    { tool_output: { tool: 'Bash', json: { path: 'files', value: 2 }, not_contains: 'error' } },
  ])('%j holds', (expectation) => expect(failuresOf(expectation, observed)).toBe(''));

  test.each([
    [{ tool_called: 'remove' }, 'got calls of mcp__memory__add, run_shell_command'],
    [{ tool_called: 'dd' }, 'expected a call of dd'],
    [{ tool_called: { tool: 'add', arguments: { name: 'b', n: 1 } } }, 'with {"name":"b","n":1}'],
    [{ tool_output: 'removed' }, 'expected to contain "removed"'],
    [{ tool_output: { tool: 'add', contains: 'files' } }, 'output of mcp__memory__add'],
    [{ tool_output: { tool: 'add', not_contains: 'error' } }, 'got "error: full"'],
  ])('%j does not hold', (expectation, message) =>
    expect(failuresOf(expectation, observed)).toContain(message),
  );

  test('calls and outputs that nobody saw prove nothing', () => {
    const clean = { tool_output: { not_contains: 'error' } };
    expect(failuresOf({ tool_called: 'add' }, 'I called add')).toContain('none were observed');
    expect(failuresOf(clean, { text: 'ok', toolCalls: [] })).toContain('no tool calls');
    expect(failuresOf(clean, { text: 'ok', toolCalls: [{ name: 'Read' }] })).toContain('did not report it');
  });
});

describe('variables', () => {
  test.each([
    [[{ regex: '(\\w+)-(\\w+)' }], 'a'],
    [[{ regex: 'a-b' }, { regex: '-(\\w)' }, { regex: '(a)' }], 'b'],
    [[{ regex: '(a)' }, { regex: '(a)-(?P<v>\\w)' }], 'b'],
    [[{ regex: '(z)|(b)' }], 'b'],
    [[{ json: 'n' }], '7'],
    [[{ regex: 'a-b' }], undefined],
  ])('%j captures %s', (expectations, value) => {
    expect(verdictOf({ expect: expectations, save_as: 'v' }, 'a-b {"n": 7}').captured).toBe(value);
  });

  test.each(AWKWARD_VALUES)('%j is plain text in every expectation', (v) => {
    const variables = { v, other: 'wrong' };
    expect(
      failuresOf([{ contains: '${v}' }, { equals: '<${v}>' }, { regex: '^<${v}>$' }], `<${v}>`, variables),
    ).toBe('');
    expect(
      failuresOf({ json: { path: '[${v}]', value: '${v}' } }, JSON.stringify({ [v]: v }), variables),
    ).toBe('');
    expect(failuresOf({ regex: '${v}' }, 'something else', variables)).toContain('expected to match');
  });

  test('a name that no test saves stays literal', () => {
    expect(failuresOf([{ contains: '${toString}' }, { regex: '^${toString}$' }], '${toString}')).toBe('');
  });

  test('a variable matches the number that it was captured from', () => {
    expect(failuresOf({ json: { path: 'id', value: '${id}' } }, '{"id": 7}', { id: '7' })).toBe('');
  });

  test('a failure shows no part of a secret, wherever its excerpt is cut', () => {
    const secret = 'Zq'.repeat(200);
    const verdict = verdictOf(
      { expect: [{ regex: 'is (\\w+)' }, 'absent'], save_as: 'apiKey' },
      `It is ${secret}`,
    );
    expect(verdict.failures).toEqual(['expected to contain "absent", got "It is ***"']);
    expect(verdict.response).toBe('It is ***');
  });
});
