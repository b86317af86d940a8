import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileRegex, RegexFailure, search } from '../../src/scenarios/judge/regex';
import { fillPattern } from '../../src/scenarios/judge/variables';
import { cleanEnv } from '../support/repo';
import { SEED, verdictOf } from './support';

const PYTHON = `
import json, re, sys, warnings
warnings.simplefilter('ignore')
def answer(pattern, text):
    try: match = re.search(pattern, text)
    except re.error: return 'invalid'
    return match and [next((group for group in match.groups() if group is not None), None)]
print(json.dumps([answer(*case) for case in json.load(sys.stdin)]))`;

function expectSameAsPython(cases) {
  const answers = JSON.parse(
    execFileSync('python3', ['-c', PYTHON], {
      input: JSON.stringify(cases),
      env: cleanEnv(),
      encoding: 'utf8',
    }),
  );
  const differences = cases.flatMap(([pattern, text], i) => {
    const ours = answerOf(pattern, text);
    return JSON.stringify(ours) === JSON.stringify(answers[i])
      ? []
      : { pattern, text, ours, python: answers[i] };
  });
  expect(differences).toEqual([]);
}

function answerOf(pattern, text) {
  try {
    const match = search(pattern, text);
    return match ? [match.captured ?? null] : null;
  } catch {
    return 'invalid';
  }
}

test('patterns match what they match in Python', () => {
  const patterns =
    String.raw`^1$ (?i)success (?P<n>\d+) (?P<q>['"]).*(?P=q) (\w)\1 foo(?=bar) foo(?!bar) (?<=ID:\s)(\w+)
    (?<!x)y \A1\Z (?m)^b$ (?s)a(.)b a(.)b (\w+) \bcafé\b (?a)(\w+) (?i:suc)CESS (?i)s(?-i:UC) (a{,2}) a{ {x} a{} []a] [^]a] [\s\S]*
    ([^\W\d]+) ([\W\d]+) ([\w-]+) [\w-a] (?x)f\ o#c (?#note)foo \-\_\" \x41 \101 \u00e9 (a)|(b) (json|\{|\}) ─|│ ( ) [a *a a** \q
    (?P<n>a)(?P<n>b) \2(a) [z-a] (?i)(?s)A.B (?i:[a-c]+)`.split(/(?<!\\)\s+/);
  const texts = [
    '1',
    '1\n',
    '1\n\n',
    'SUCCESS',
    'sucCESS',
    'ID: x42',
    'foobar',
    'foo',
    'f o',
    'a\nb',
    'a\rb',
    'a\r\nb\r\n',
    'un café ٣',
    '"aa"',
    '{x} a{} ]',
    'A-_"',
    'b │',
  ];
  expectSameAsPython(patterns.flatMap((pattern) => texts.map((text) => [pattern, text])));
});

test('generated patterns match what they match in Python', () => {
  const atom = fc.constantFrom(
    ...String.raw`a B é 1 . \. \w \W \d \s \S [a-c] [^a] [^\W1] [\D] \n - } (?:a|B) (?i:b) (?s:.)`.split(' '),
  );
  const piece = fc.oneof(
    {
      weight: 4,
      arbitrary: fc
        .tuple(atom, fc.constantFrom('', '', '*', '+', '?', '+?', '{2}', '{,2}'))
        .map((parts) => parts.join('')),
    },
    fc.constantFrom(...String.raw`^ $ \b \A \Z | (?=a) (?!\w) (?<=a) (?<!\s)`.split(' ')),
  );
  const pattern = fc
    .tuple(fc.constantFrom('', '', '(?i)', '(?m)', '(?s)', '(?a)'), fc.array(piece, { maxLength: 5 }))
    .map(([flags, pieces]) => `${flags}(${pieces.join('')})`);
  const text = fc.string({ unit: fc.constantFrom(...'aAbBé1 .\n\r-}'.split('')), maxLength: 8 });
  expectSameAsPython(fc.sample(fc.tuple(pattern, text), { ...SEED, numRuns: 1500 }));
});

test('atomic groups and possessive repeats give nothing back', () => {
  expect([search('a++a', 'aaa'), search('(?>a+)a', 'aaa')]).toEqual([undefined, undefined]);
  expect(search('(?>a+)(b)\\1', 'aabb')?.captured).toBe('b');
});

test('any text compiles or is refused as a regex', () => {
  const source = fc.string({
    unit: fc.constantFrom(...String.raw`()[]{}?*+|^$.\-,:<>=!#Piaxk1w `.split('')),
    maxLength: 12,
  });
  fc.assert(
    fc.property(source, (pattern) => {
      try {
        expect(compileRegex(pattern).regex).toBeInstanceOf(RegExp);
      } catch (error) {
        expect(error).toBeInstanceOf(RegexFailure);
      }
    }),
    { ...SEED, numRuns: 2000 },
  );
});

test('a value in a pattern matches itself, in verbose mode too', () => {
  fc.assert(
    fc.property(
      fc.string({ unit: fc.oneof(fc.string({ unit: 'binary-ascii', maxLength: 1 }), fc.constant('😀')) }),
      (value) => {
        expect(
          search(
            fillPattern('(?x)\\A(${v})\\Z', () => value),
            value,
          )?.captured,
        ).toBe(value);
      },
    ),
    SEED,
  );
});

test('a pattern that backtracks without end fails its test', () => {
  const { failures } = verdictOf(
    { expect: [{ regex: '^(a+)+$' }, { regex: '^(a*)*$' }] },
    `${'a'.repeat(60)}!`,
  );
  expect(failures).toEqual([expect.stringContaining('/^(a+)+$/ timed out')]);
});
