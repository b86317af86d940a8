import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { CHECKOUT, createRepo, TOOLCHAINS } from './repo';

const INSTALLS = {
  vitest: CHECKOUT,
  vitest3: join(TOOLCHAINS, 'vitest3'),
  vitest5: join(TOOLCHAINS, 'vitest5'),
  jest: join(TOOLCHAINS, 'runners'),
  mocha: join(TOOLCHAINS, 'runners'),
};

/** A repository whose `node_modules` is a real install of the runner. node:test and pytest need none. */
export function repoWith(runner, files) {
  const name = runner.replace(/\d$/, '');
  const manifest = {
    type: name === 'jest' || name === 'mocha' ? 'commonjs' : 'module',
    devDependencies: { [name]: '*' },
  };
  const repo = createRepo({
    '.gitignore': 'node_modules\n',
    ...(runner !== 'pytest' && { 'package.json': manifest }),
    ...files,
  });
  if (INSTALLS[runner]) symlinkSync(join(INSTALLS[runner], 'node_modules'), repo.path('node_modules'));
  return repo;
}

/** The lines that give a JavaScript test file `test`, `describe` and `assert`. */
export function header(runner) {
  if (runner === 'jest') return "const assert = require('node:assert');\n";
  const library = runner === 'node' ? 'node:test' : 'vitest';
  return `import assert from 'node:assert';\nimport { describe, test } from '${library}';\n`;
}

/** A node:test file with this many passing cases, or with one case that runs `body`. */
export function nodeTest(body = 1) {
  const cases = typeof body === 'number' ? Array.from({ length: body }, () => '') : [body];
  return header('node') + cases.map((code, i) => `test('case ${i}', async () => { ${code} });\n`).join('');
}

/** `{path: value}` of one field of a result's nodes. */
export function byPath(result, field = 'state') {
  return Object.fromEntries(result.json.nodes.map((node) => [node.path, node[field]]));
}

export function byFile(result, field = 'outcome') {
  return Object.fromEntries(result.json.tests.map((test) => [test.file, test[field]]));
}

/** The files that really ran. */
export function ran(result) {
  return result.json.tests.filter((test) => !test.reused).map((test) => test.file);
}
