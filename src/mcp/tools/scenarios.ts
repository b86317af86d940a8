/** No tool takes an agent's command, or its word for which tools it called. */
import * as z from 'zod';
import type { Project } from '../../project/project';
import { controlLines, initLines, statusLines, stepLines } from '../../report/text/scenarios';
import { abortScenarios, pauseScenarios, resumeScenarios } from '../../scenarios/control';
import { initScenarios } from '../../scenarios/init';
import { scenarioStatus } from '../../scenarios/results';
import { nextScenario, skipScenario, validateScenario } from '../../scenarios/step';
import { requireSuiteOfProject } from '../confine';
import { type Answer, answer, defineTool, type Tool } from '../tool';

const ACTIONS = {
  status: async (project) => answer(await scenarioStatus(project), statusLines),
  skip: async (project, reason) => answer(await skipScenario(project, { reason }), stepLines),
  pause: async (project) => answer(pauseScenarios(project), controlLines),
  resume: async (project) => answer(await resumeScenarios(project), controlLines),
  abort: async (project) => answer(abortScenarios(project), controlLines),
} satisfies Record<string, (project: Project, reason: string | undefined) => Promise<Answer>>;

const names = z.array(z.string()).optional();

export const SCENARIO_TOOLS: Record<string, Tool> = {
  scenario_init: defineTool({
    title: 'Start a scenario run',
    description:
      'Starts a run of the scripted suite. During a run it changes nothing, unless reset is set. Then call scenario_next.',
    readOnly: false,
    input: {
      suite: z.string().optional().describe("A suite in the project. Default: the project's own"),
      category: names.describe('Only tests of these categories'),
      tag: names.describe('Only tests with one of these tags'),
      filter: names.describe('Only tests whose id matches one of these globs'),
      reset: z.boolean().optional().describe('Discard a run in progress'),
    },
    async run(input, { project }) {
      if (input.suite !== undefined) requireSuiteOfProject(project, input.suite);
      return answer(await initScenarios(project, input), initLines);
    },
  }),
  scenario_next: defineTool({
    title: 'Get the next scenario',
    description:
      'Performs the scripted tests up to the next action, and gives you that. Carry it out, then call scenario_validate.',
    readOnly: false,
    input: {},
    run: async (_, { project, signal }) =>
      answer(await nextScenario(project, { untilAction: true, interruption: () => signal }), stepLines),
  }),
  scenario_validate: defineTool({
    title: 'Judge a response',
    description:
      "Judges the real result of the current action against the test's expectations, and records the outcome.",
    readOnly: false,
    input: {
      response: z.string().describe('What came of the action, as it was'),
      id: z.string().optional().describe('The test that it answers. Refused if another is current'),
    },
    run: async (input, { project }) => answer(await validateScenario(project, input), stepLines),
  }),
  scenario_control: defineTool({
    title: 'Show or steer the run',
    description:
      "Shows the run's failures and progress, skips its current test, or pauses, resumes or aborts it.",
    readOnly: false,
    input: {
      action: z.enum(Object.keys(ACTIONS) as (keyof typeof ACTIONS)[]),
      reason: z.string().optional().describe('For skip'),
    },
    run: ({ action, reason }, { project }) => ACTIONS[action](project, reason),
  }),
};
