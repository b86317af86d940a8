import { cpSync } from 'node:fs';
import { openProject } from '../../src/project/project';
import { verifyFeatures } from '../../src/features/verify';
import { openRepo, scratchFolder } from '../support/repo';

export const CAPABILITY = 'spx/10-shop.capability';
export const story = (name) => `${CAPABILITY}/10-${name}.story`;
export const testOf = (name) => `${story(name)}/tests/${name}.test.sh`;
export const recordOf = (node) => `${node}/test-record.yaml`;

/** Shell scripts as tests, since they start in a millisecond. */
export const SHELL_RUNNER = "runners:\n  - files: '*.test.sh'\n    command: sh {file} {junit}\n";

/** A test file with this many cases, which pass if `condition` holds. */
export function shellTest(cases = 1, condition = 'true') {
  const report = Array.from({ length: cases }, (_, i) => `<testcase name="case ${i}"/>`).join('');
  return `${condition} || exit 1\necho '<testsuite>${report}</testsuite>' > "$1"\n`;
}

export function copyOf(repo) {
  const dir = scratchFolder();
  cpSync(repo.dir, dir, { recursive: true, verbatimSymlinks: true });
  return openRepo(dir);
}

/** Runs the binary for a step that only prepares a test. */
export async function must(repo, ...args) {
  const result = await repo.spx(...args);
  if (result.code !== 0) throw new Error(`spx ${args.join(' ')} failed:\n${result.output}`);
  return result;
}

export async function verify(repo, ...ids) {
  const result = await verifyFeatures(await openProject(repo.dir), { ids });
  if (!result.ok) throw new Error(JSON.stringify(result.results));
}

export function editJson(repo, file, change) {
  const value = repo.readJson(file);
  change(value);
  repo.write({ [file]: value });
}
