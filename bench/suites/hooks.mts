/** Hook calls. Unless a row says otherwise, the project has 1,000 nodes, 300 features and 100 scenarios. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { actionSuite, featureList, recordedTree } from '../support/claims.mts';
import {
  bareNode,
  type Contender,
  execute,
  node,
  race,
  type Row,
  scratchProject,
  spx,
  SPX,
  type Suite,
} from '../support/measure.mts';
import { besideBareNode, tenfold } from '../support/rows.mts';

const PEER = 'cc-safety-net@2.4.5';
const ROUNDS = 41;

function guardedProject(nodes: number): string {
  const cwd = scratchProject({
    ...recordedTree(nodes),
    'tests.json': featureList(0.3 * nodes),
    'tests/functional/tests.yaml': actionSuite(nodes / 10),
  });
  execute([process.execPath, SPX, 'init', '--agent', 'claude'], { cwd });
  hook(cwd, 'SessionStart').run();
  if (!String(hook(cwd, 'PreToolUse', bash('rm tests.json')).run()).includes('deny'))
    throw new Error('spx is not judging commands');
  return cwd;
}

/** The peer keeps an audit log in the home folder and can look for updates, so it gets a home of its own. */
function peerHook(cwd: string, input: string): Contender {
  const home = scratchProject({ 'package.json': '{}' });
  execute(['npm', 'install', '--ignore-scripts', '--no-audit', '--no-fund', PEER], { cwd: home });
  const program = join(home, 'node_modules/cc-safety-net/dist/bin/cc-safety-net.js');
  const env = { HOME: home, XDG_CONFIG_HOME: home, CC_SAFETY_NET_NO_UPDATE_CHECK: '1' };
  const args = [program, 'hook', '--claude-code'];
  const denial = execute([process.execPath, ...args], {
    cwd,
    env,
    input: input.replace('git status', 'git reset --hard'),
  });
  if (!denial.includes('deny')) throw new Error(`${PEER} is not judging commands`);
  return node(args, { cwd, env, input });
}

function payload(cwd: string, event: string, fields: object): string {
  return JSON.stringify({ session_id: 'bench', cwd, hook_event_name: event, tool_use_id: 'call', ...fields });
}

function bash(command: string): object {
  return { tool_name: 'Bash', tool_input: { command } };
}

function hook(cwd: string, event: string, fields: object = {}): Contender {
  return spx(['hook', 'claude'], { cwd, input: payload(cwd, event, fields) });
}

/** `effect` stands for what the command does. */
function after(cwd: string, command: string, effect?: () => void): Contender {
  const prepare = (): void => {
    hook(cwd, 'PreToolUse', bash(command)).run();
    effect?.();
  };
  return { ...hook(cwd, 'PostToolUse', bash(command)), prepare };
}

async function harmless(cwd: string): Promise<Row[]> {
  const ms = await race(
    {
      bare: bareNode,
      peer: peerHook(cwd, payload(cwd, 'PreToolUse', bash('git status'))),
      before: hook(cwd, 'PreToolUse', bash('git status')),
      after: after(cwd, 'git status'),
    },
    ROUNDS,
  );
  return (['before', 'after'] as const).flatMap((when): Row[] => [
    {
      work: `hook, ${when} a harmless command`,
      against: 'node -e 0',
      ms: ms[when],
      againstMs: ms.bare,
      target: 1.35,
    },
    {
      work: `hook, ${when}: time added to Node's`,
      against: `${PEER} adds`,
      ms: ms[when] - ms.bare,
      againstMs: ms.peer - ms.bare,
      target: 0.5,
    },
  ]);
}

function otherEvents(cwd: string): Record<string, Contender> {
  const list = join(cwd, 'tests.json');
  const forge = (): void => writeFileSync(list, readFileSync(list, 'utf8').replace('pending', 'passed'));
  const edit = { file_path: list, old_string: '"id": "T1",', new_string: '"id": "T1", "notes": "Begun",' };
  const script = after(cwd, 'node build.js');
  return {
    'hook, before `cat tests.json`': hook(cwd, 'PreToolUse', bash('cat tests.json')),
    'hook, before an edit of the list': hook(cwd, 'PreToolUse', { tool_name: 'Edit', tool_input: edit }),
    'hook, after `node build.js`': script,
    'hook, putting back a forged pass': after(cwd, 'node forge.js', forge),
    'hook, start of a conversation': hook(cwd, 'SessionStart'),
    'hook, end of a turn': { ...hook(cwd, 'Stop'), prepare: () => script.run() },
    'hook, `/run-tests`': hook(cwd, 'UserPromptSubmit', { prompt: '/run-tests --reset' }),
  };
}

export const suite: Suite = async () => {
  const cwd = guardedProject(1000);
  return [
    ...(await harmless(cwd)),
    ...(await besideBareNode(otherEvents(cwd))),
    ...(await tenfold('nodes', [1000, 10_000], (nodes) =>
      otherEvents(nodes === 1000 ? cwd : guardedProject(nodes)),
    )),
  ];
};
