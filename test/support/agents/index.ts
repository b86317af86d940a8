/**
 * Runs a real agent client, as pinned in test/toolchains/agents, against a scripted model on loopback.
 *
 *   const agent = await startAgent('codex', repo, [{ shell: 'ls' }, { say: 'Done.' }]);
 *   await agent.ask('List the files.');                                 // one headless turn
 *   await agent.run('spx', 'scenario', 'run-all', '--agent', 'codex');  // anything, with the client on PATH
 *
 * The model is a list of steps, one per request, or a function from a request to a step (see model.ts).
 */
import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { cleanEnv, openRepo, scratchFolder } from '../repo';
import { claude } from './claude';
import { codex } from './codex';
import { gemini } from './gemini';
import { startModel } from './model';

const CLIENTS = { claude, codex, gemini };
export const HOSTS = Object.keys(CLIENTS);

/** The first way to enter a network namespace that this machine permits, if any. */
const UNSHARE = [
  ['unshare', '--net'],
  ['unshare', '--map-root-user', '--net'],
].find(([program, ...flags]) => spawnSync(program, [...flags, 'ip', 'link', 'set', 'lo', 'up']).status === 0);

/** Call it inside a test: the model stops when that test ends. */
export async function startAgent(host, repo, script) {
  const client = CLIENTS[host];
  const home = openRepo(scratchFolder());
  const model = await startModel(client, script, repo.dir, home.path('model.sock'));
  onTestFinished(model.close);

  mkdirSync(home.path('bin'));
  mkdirSync(home.path('tmp'));
  symlinkSync(client.program, home.path(`bin/${host}`));
  const env = {
    HOME: home.dir,
    TMPDIR: home.path('tmp'),
    SHELL: '/bin/bash',
    PATH: [home.path('bin'), cleanEnv().PATH].join(delimiter),
    ...client.prepare(home, repo.dir, `http://127.0.0.1:${model.port}`),
  };
  const isolated = UNSHARE
    ? [...UNSHARE, process.execPath, join(__dirname, 'isolate.mjs'), String(model.port), model.socket]
    : [];

  const agent = {
    host,
    /** The scratch home, with the helpers of a repo. */
    home,
    /** Each request that the model got, oldest first. */
    requests: model.requests,
    /** Everything that the model was told: prompts, hook output and tool results. */
    heard: () => model.requests.map((request) => request.latest).join('\n'),
    /** Replaces the model's script. */
    script: model.script,
    /** Like `repo.start`, in the client's environment. */
    start(program, args, options = {}) {
      const [first, ...rest] = [...isolated, program, ...args];
      return repo.start(first, rest, { ...options, env: { ...env, ...options.env } });
    },
    /** Runs a program to its end, with an optional last argument of options (`cwd`, `env`, `input`). */
    run(program, ...args) {
      const options = typeof args.at(-1) === 'object' ? args.pop() : {};
      return agent.start(program, args, options).done;
    },
    /** One headless turn. `resume` continues the last conversation; `args` are more flags for the client. */
    async ask(prompt, { resume = false, args = [], ...options } = {}) {
      const result = await agent.run(host, ...client.args(prompt, resume, args), options);
      if (result.code !== 0) throw new Error(`${host} exited ${result.code}\n${result.output}`);
      return result;
    },
    /** Does what a person does once to let the project's hooks run. Only Codex asks for it. */
    trustHooks: async () => client.trustHooks?.(agent, repo.dir),
  };
  return agent;
}
