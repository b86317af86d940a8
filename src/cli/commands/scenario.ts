import { openProject, type Project } from '../../project/project';
import { readStdin } from '../../project/stdio';
import type { Line } from '../../report/lines';
import * as text from '../../report/text/scenarios';
import { abortScenarios, type ControlResult, pauseScenarios, resumeScenarios } from '../../scenarios/control';
import type { InitResult } from '../../scenarios/init';
import { AGENTS } from '../../scenarios/perform/agents';
import { nextScenario, skipScenario, validateScenario } from '../../scenarios/step';
import { type Command, defineCommand, type Group, type Reply, wholeNumber } from '../command';
import { print } from '../terminal';

const START_OPTIONS = {
  category: { help: 'Only tests of this category, and their prerequisites', value: 'NAME', multiple: true },
  tag: { help: 'Only tests with this tag, and their prerequisites', value: 'NAME', multiple: true },
  filter: { help: 'Only tests whose id matches, and their prerequisites', value: 'GLOB', multiple: true },
  reset: { help: 'Discard a run in progress and start again' },
} as const;

/** Stepping through a run loads none of the parsers and executors behind this. */
const allOperations = (): Promise<typeof import('../../scenarios')> => import('../../scenarios');
const readers = (): Promise<typeof import('../../scenarios/results')> => import('../../scenarios/results');

function reply<Result extends { ok: boolean }>(
  result: Result,
  render: (result: Result) => Line[] | string,
): Reply {
  return { holds: result.ok, json: result, text: () => render(result) };
}

/** For commands that only show things, and so exit 0 whatever they show. */
function showing(shown: Reply): Reply {
  return { ...shown, holds: true };
}

function controlCommand(
  name: string,
  summary: string,
  operation: (project: Project) => ControlResult | Promise<ControlResult | InitResult>,
): Command {
  return {
    summary,
    examples: [`spx scenario ${name}`],
    run: async ({ cwd }) => reply(await operation(await openProject(cwd)), text.controlLines),
  };
}

const init = defineCommand({
  summary: 'Start a run with every test pending',
  args: '[SUITE]',
  options: START_OPTIONS,
  examples: ['spx scenario init', 'spx scenario init tests/functional/tests.yaml --tag smoke --reset'],
  async run({ args: [suite], options, cwd }) {
    const { initScenarios } = await allOperations();
    return reply(await initScenarios(await openProject(cwd), { ...options, suite, cwd }), text.initLines);
  },
});

const next = defineCommand({
  summary: 'Show the action of the current test, or perform it if it is a run or mcp test',
  examples: ['spx scenario next'],
  run: async ({ cwd, interruption }) =>
    reply(await nextScenario(await openProject(cwd), { interruption }), text.stepLines),
});

const validate = defineCommand({
  summary: 'Judge a response to the current test; - reads it from stdin',
  args: 'TEXT...',
  options: { id: { help: 'Refuse if this is not the current test', value: 'ID' } },
  examples: ['spx scenario validate "Created entity 42"', 'spx scenario validate - < reply.txt'],
  async run({ args, options: { id }, cwd }) {
    const response = args.join(' ') === '-' ? await readStdin() : args.join(' ');
    return reply(await validateScenario(await openProject(cwd), { response, id }), text.stepLines);
  },
});

const skip = defineCommand({
  summary: 'Skip the current test and those that depend on it',
  options: { reason: { help: 'Why, for the report', value: 'TEXT' } },
  examples: ['spx scenario skip', 'spx scenario skip --reason "needs a network"'],
  run: async ({ options, cwd }) => reply(await skipScenario(await openProject(cwd), options), text.stepLines),
});

const status = defineCommand({
  summary: 'Show the failures and where the run stands',
  examples: ['spx scenario status'],
  async run({ cwd }) {
    const { scenarioStatus } = await readers();
    return showing(reply(await scenarioStatus(await openProject(cwd)), text.statusLines));
  },
});

const vars = defineCommand({
  summary: 'Show the captured variables, secrets included',
  examples: ['spx scenario vars'],
  async run({ cwd }) {
    const { scenarioVariables } = await readers();
    return reply(scenarioVariables(await openProject(cwd)), ({ variables }) => text.variableLines(variables));
  },
});

const report = defineCommand({
  summary: 'Report the results, with secrets masked',
  options: {
    format: { help: 'Default: md', value: 'FORMAT', choices: ['md', 'markdown', 'json', 'junit'] },
    out: { help: 'Write the report to this file', value: 'FILE' },
  },
  examples: ['spx scenario report', 'spx scenario report --format junit --out scenarios.xml'],
  async run({ options: { format = 'md', out }, cwd }) {
    const [{ scenarioReport }, { scenariosDocument }] = [
      await readers(),
      await import('../../report/scenarios'),
    ];
    const project = await openProject(cwd);
    const result = await scenarioReport(project);
    if (out === undefined) return showing(reply(result, () => scenariosDocument(result, format)));
    const { saveOutput } = await import('../../features/evidence/outputs');
    saveOutput(project.root, cwd, out, scenariosDocument(result, format));
    return showing(reply(result, () => [`Wrote ${out}`]));
  },
});

const runAll = defineCommand({
  summary: 'Perform the rest of the run in progress, or a new run',
  args: '[SUITE]',
  options: {
    agent: { help: 'The client for actions. Default: the first on PATH', value: 'NAME', choices: AGENTS },
    'agent-arg': { help: 'An extra argument for the client', value: 'ARG', multiple: true },
    'agent-command': { help: 'Answers actions instead: prompt on stdin, response on stdout', value: 'CMD' },
    timeout: { help: 'For tests that set none. Default: 300', value: 'SECONDS' },
    ...START_OPTIONS,
  },
  examples: [
    'spx scenario run-all',
    'spx scenario run-all --tag smoke --agent claude --agent-arg=--allowedTools=mcp__memory',
    'spx scenario run-all --agent-command ./my-agent.sh',
  ],
  async run({ args: [suite], options, cwd, json, interruption }) {
    const { runAllScenarios } = await allOperations();
    const result = await runAllScenarios(await openProject(cwd), {
      ...options,
      suite,
      cwd,
      agentArgs: options['agent-arg'],
      agentCommand: options['agent-command'],
      timeout: wholeNumber('timeout', options.timeout),
      signal: interruption(),
      onStart: json ? undefined : (start) => print(text.startLines(start)),
      onResult: json ? undefined : (settled) => print(text.resultLines(settled)),
    });
    return reply(result, text.runAllLines);
  },
});

const lint = defineCommand({
  summary: 'Find tests that cannot fail',
  args: '[SUITE]',
  examples: ['spx scenario lint', 'spx scenario lint tests/functional/tests.yaml'],
  async run({ args: [suite], cwd }) {
    const { lintScenarios } = await allOperations();
    return reply(await lintScenarios(await openProject(cwd), { suite, cwd }), text.lintLines);
  },
});

export const command: Group = {
  summary: 'Run a scripted suite of prompts, commands and MCP calls',
  commands: {
    init,
    next,
    validate,
    skip,
    status,
    vars,
    report,
    pause: controlCommand('pause', 'Hold the run until resume', pauseScenarios),
    resume: controlCommand(
      'resume',
      'Go on after a pause, an interruption or an edit of the suite',
      resumeScenarios,
    ),
    abort: controlCommand('abort', 'End the run and keep its results', abortScenarios),
    reset: controlCommand('reset', 'Clear the run, its results and its variables', async (project) =>
      (await allOperations()).resetScenarios(project),
    ),
    'run-all': runAll,
    lint,
  },
};
