import fc from 'fast-check';
import { expect, test } from 'vitest';
import { outline } from '../../src/inputs/functions/outline';

const SOURCE = `import { helper, spare } from './helper';
import { idle } from './idle';
import type { Shape } from './shape';
export type { idle };
export { idle as again } from './other';
export const LIMIT = 3;
export function first(size = 1): Shape { return helper(size); }
export function second() { /* body */ return 2; }
export class Box { width = 4; area() { return 5; } }
`;

const outlineOf = (text) => outline('module.tsx', text)?.[0].digest;

test.each([
  ['a changed value', 'return 2', 'return 3'],
  ['a new nested function', '/* body */', 'const inner = () => 1;'],
  ['one more use of a module that is in use', '/* body */', 'spare();'],
  ['a type that names an unused import', '/* body */', 'let a: typeof idle;'],
  ['a property with the name of an unused import', '/* body */', 'console.idle;'],
])('%s in a body leaves the outline as it was', (_, before, after) => {
  expect(outlineOf(SOURCE.replace(before, after))).toBe(outlineOf(SOURCE));
});

test.each([
  ['top-level code', 'LIMIT = 3', 'LIMIT = 4'],
  ['a default parameter', 'size = 1', 'size = 2'],
  ['a class field', 'width = 4', 'width = 5'],
  ['a renamed function', 'second', 'third'],
  ['a function made async', 'function second', 'async function second'],
  ['a moved function', /(export function first.*\n)(.*\n)/, '$2$1'],
  ['a hoisted mock', '/* body */', "vi.mock('./helper');"],
  ['a glob import', '/* body */', "import.meta.glob('./*.ts');"],
  ['an import that may not resolve', '/* body */', "void import('./missing');"],
  ['a require', '/* body */', "require('./missing');"],
  ['the first use of an import that was dropped', '/* body */', 'idle();'],
  ['the end of the last use of an import', 'helper(size)', 'size'],
  [
    'a local name that hides the last use of an import',
    'return helper',
    'const helper = String; return helper',
  ],
  ['the first JSX', '/* body */', '<b />;'],
  ['a declared field, which Babel may refuse', '/* body */', 'class Z { declare x: 1 }'],
  ['a pragma', '/* body */', '/* @jsxImportSource other */'],
  ['a syntax error', '/* body */', '(;'],
  ['a name declared twice', '/* body */', 'let a; let a;'],
  ['await outside an async function', '/* body */', 'await 1;'],
  ['a bad regular expression', '/* body */', '/(/;'],
])('%s changes the outline', (_, before, after) => {
  expect(outlineOf(SOURCE.replace(before, after))).not.toBe(outlineOf(SOURCE));
});

test('a body of a script that is no longer strict code changes the outline', () => {
  const script = (body) =>
    outline('script.cjs', `#!/usr/bin/env node\nfunction idle() { ${body} }`)[0].digest;
  expect(script('const name = 1;')).toBe(script(''));
  expect(script('const package = 1;')).not.toBe(script(''));
});

test('no edit goes unseen by every part', () => {
  const digests = (text) => outline('module.tsx', text)?.map(({ id, digest }) => id + digest);
  const edits = fc.tuple(fc.nat(SOURCE.length), fc.nat(6), fc.stringMatching(/^[a-z0-9 ;(){}=>é]{0,4}$/));
  fc.assert(
    fc.property(edits, ([at, removed, inserted]) => {
      const edited = SOURCE.slice(0, at) + inserted + SOURCE.slice(at + removed);
      fc.pre(edited !== SOURCE);
      expect(digests(edited)).not.toEqual(digests(SOURCE));
    }),
    { seed: 7, numRuns: 1500 },
  );
});

test.each(['<i key />', '<i>{...all}</i>', '<x:i />'])(
  '%s, which a compiler may refuse, changes the outline',
  (markup) => {
    expect(outlineOf(`const view = () => ${markup};`)).not.toBe(outlineOf('const view = () => <i />;'));
  },
);
