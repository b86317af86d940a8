import { errorCode, errorMessage } from '../../project/errors';
import type { Project } from '../../project/project';
import { runScenario } from '../../scenarios/run-one';
import { type CheckResult, failure, PASSED } from './result';

/** A scenario that is gone proves nothing, so its feature fails. A missing agent is the machine's fault, and stays an error. */
const GONE = ['SPX_NO_SUITE', 'SPX_NO_TESTS'];

export async function checkScenario(
  project: Project,
  id: string,
  signal?: AbortSignal,
): Promise<CheckResult> {
  try {
    const { ok, reason } = await runScenario(project, { id, signal });
    return ok ? PASSED : failure(`the scenario ${id} failed`, reason);
  } catch (error) {
    if (GONE.includes(errorCode(error) ?? '')) return failure(errorMessage(error));
    throw error;
  }
}
