import { SpxError } from '../../project/errors';
import type { Project } from '../../project/project';
import type { Observation } from '../judge/judge';
import { fill, lookupFor, missingVariables, promptFor, type Variables } from '../judge/variables';
import type { Conversation } from '../state/model';
import { readSuiteSource } from '../suite/load';
import { type Scenario, type Server, type Suite, testsById } from '../suite/model';
import { type Answer, ask } from './agent';
import type { Attempt } from './attempt';
import { type AgentOptions, chooseAgent } from './choose-agent';
import type { ServerPool } from './mcp';
import { runCommand } from './shell';

const DEFAULT_TIMEOUT_SECONDS = 300;

export interface PerformOptions extends AgentOptions {
  /** Seconds for a test that sets no timeout. Default: the config's, then 300. */
  timeout?: number | undefined;
  signal?: AbortSignal | undefined;
}

export interface Performer {
  /** `run` holds what the earlier tests left: their variables and their conversation. */
  perform(
    test: Scenario,
    run: { variables: Variables; conversation?: Conversation | undefined },
  ): Promise<Answer>;
  /** Ends the MCP servers. */
  close(): Promise<void>;
}

/** Each `mcp` test's server. One that cannot be found is an error with the test's line. */
export async function serversOf(
  project: Project,
  suite: Suite,
  tests: Scenario[],
): Promise<Map<string | undefined, Server>> {
  const servers = new Map<string | undefined, Server>();
  for (const { id, index, task } of tests) {
    if (task.kind !== 'mcp' || servers.has(task.server)) continue;
    const server = (await import('./servers')).findServer(project, suite, task.server);
    if (typeof server === 'string') {
      const { lineOf } = (await import('../suite/parse')).parseSuite(
        readSuiteSource(project.root, suite.file),
        suite.file,
      );
      throw new SpxError('SPX_INVALID', `test "${id}" ${server}`, {
        file: suite.file,
        line: lineOf(index, 'mcp', 'server'),
      });
    }
    servers.set(task.server, server);
  }
  return servers;
}

/** Gets ready to perform `tests`. It throws now, and not halfway, if their agent or a server cannot be found. */
export async function createPerformer(
  project: Project,
  suite: Suite,
  tests: Scenario[],
  options: PerformOptions,
): Promise<Performer> {
  const { root, config } = project;
  if (tests.some(({ task }) => task.kind === 'action')) chooseAgent(project, options);
  await serversOf(project, suite, tests);
  let pool: ServerPool | undefined;

  async function act(
    test: Scenario,
    action: string,
    previous: Conversation | undefined,
    attempt: Attempt,
  ): Promise<Answer> {
    const agent = chooseAgent(project, options);
    // A slash command only works at the start of a prompt, so its setup gets a turn of its own.
    if (!test.setup || !action.startsWith('/') || 'command' in agent) {
      return ask(agent, promptFor(test, attempt.variables), previous, attempt);
    }
    const prepared = await ask(agent, fill(test.setup, attempt.lookup), previous, attempt);
    return prepared.error
      ? prepared
      : ask(agent, fill(action, attempt.lookup), prepared.conversation, attempt);
  }

  return {
    async perform(test, { variables, conversation }) {
      // The judge fails such a test. Performing it could do harm, as in `rm -r ${folder}/`.
      if (missingVariables(test, variables).length > 0) return { text: '' };
      const seconds = test.timeout ?? options.timeout ?? config.scenarios?.timeout ?? DEFAULT_TIMEOUT_SECONDS;
      const lookup = lookupFor(test, variables);
      const attempt = {
        root,
        variables,
        inherited: test.dependsOn.flatMap((id) => testsById(suite).get(id)?.saveAs ?? []),
        lookup,
        timeoutMs: Math.ceil(seconds * 1000),
        signal: options.signal,
      };
      const { task } = test;
      if (task.kind === 'action') return act(test, task.prompt, conversation, attempt);

      const failedSetup = test.setup && (await setupFailure(test.setup, attempt));
      if (failedSetup) return failedSetup;
      if (task.kind === 'run') return runCommand(task.command, attempt);
      pool ??= new (await import('./mcp')).ServerPool();
      const [server] = (await serversOf(project, suite, [test])).values();
      return pool.call(server as Server, task, attempt);
    },
    close: async () => pool?.close(),
  };
}

async function setupFailure(setup: string, attempt: Attempt): Promise<Observation | undefined> {
  const { text, exitCode, error } = await runCommand(`set -e\n${setup}`, attempt);
  if (exitCode === 0 && !error) return undefined;
  return { text, error: `setup failed: ${error ?? `exit code ${exitCode}`}` };
}
