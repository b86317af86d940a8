import { resolve } from 'node:path';
import { errorCode, errorMessage } from '../../project/errors';
import type { Project } from '../../project/project';
import { test } from '../../tree/test';
import { type CheckResult, failure, PASSED } from './result';

/** Tests that are gone prove nothing, so their feature fails. */
const GONE = ['SPX_NO_TREE', 'SPX_NO_NODE'];

/** Runs every test in and below a node, recorded or not. No earlier pass is reused. */
export async function checkNode(project: Project, node: string, signal?: AbortSignal): Promise<CheckResult> {
  try {
    const { ok, tests, strays } = await test(project, {
      targets: [resolve(project.root, node)],
      tree: true,
      signal,
    });
    if (ok) return PASSED;
    const faults = tests.filter(({ outcome, excused }) => outcome !== 'passed' && !excused);
    const lines = faults.flatMap(({ file, reason, failures = [] }) => [
      reason ? `${file}: ${reason}` : file,
      ...failures.map(({ name, message }) => `  ${name}: ${message.split('\n')[0]}`),
    ]);
    const [stray] = strays;
    if (faults.length > 0)
      return failure(`${faults.length} of ${tests.length} test files did not pass`, lines.join('\n'));
    return failure(stray ? `${stray.path} ${stray.reason}` : `no test passed under ${node}`);
  } catch (error) {
    if (GONE.includes(errorCode(error) ?? '')) return failure(errorMessage(error));
    throw error;
  }
}
