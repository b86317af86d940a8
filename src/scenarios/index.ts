export {
  abortScenarios,
  type ControlResult,
  pauseScenarios,
  requeueScenario,
  resumeScenarios,
} from './control';
export { type InitOptions, type InitResult, initScenarios, resetScenarios } from './init';
export type { ToolCall } from './judge/tools';
export { type LintFinding, type LintResult, lintScenarios } from './lint';
export { type ScenarioOverview, scenarioOverview } from './overview';
export type { TestResult as ScenarioTestResult } from './progress';
export {
  type ScenarioReport,
  scenarioReport,
  type ScenarioStatus,
  scenarioStatus,
  scenarioVariables,
} from './results';
export { type RunAllOptions, type RunAllResult, runAllScenarios } from './run-all';
export { type RunOneOptions, type RunOneResult, runScenario } from './run-one';
export { installShim } from './shim';
export { type Handout, nextScenario, skipScenario, type StepResult, validateScenario } from './step';
