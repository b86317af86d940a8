/** One hook call on a harmless command, in a project with a 300-entry list and a 1,000-node tree. */
import { join } from 'node:path';
import { blobId } from '../../src/project/hash';
import { formatRecord } from '../../src/tree/record-format';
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

const PEER = 'cc-safety-net@2.4.5';
const ROUNDS = 101;
const TEST = "const { test } = require('node:test');\ntest('holds', () => {});\n";

/** Adds a node with `widths[0]` children, each with `widths[1]`, and so on. Gives the id of its record. */
function addNode(files: Record<string, string>, path: string, [width = 0, ...deeper]: number[]): string {
  const descendants = Array.from({ length: width }, (_, i) => `${10 + i}-part.story`).map((name) => ({
    path: name,
    record_blob: addNode(files, `${path}/${name}`, deeper),
  }));
  const tests = [{ file: 'a.test.js', passed_at: '2026-01-01T00:00:00Z', blob: blobId(TEST), cases: 1 }];
  files[`${path}/tests/a.test.js`] = TEST;
  return blobId((files[`${path}/test-record.yaml`] = formatRecord({ tests, descendants })));
}

function guardedProject(): string {
  const tests = Array.from({ length: 300 }, (_, i) => ({
    id: `T${i}`,
    name: `Feature ${i}`,
    description: `The page for feature ${i} shows what it should`,
    status: 'pending',
  }));
  const files = { 'tests.json': JSON.stringify({ tests }, null, 2) };
  // 10 x (1 + 9 + 90) nodes.
  for (let i = 10; i < 20; i++) addNode(files, `spx/${i}-area.capability`, [9, 10]);
  const cwd = scratchProject(files);
  execute([process.execPath, SPX, 'init', '--agent', 'claude'], { cwd });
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

export const suite: Suite = async () => {
  const cwd = guardedProject();
  const payload = (hook_event_name: string, command: string): string =>
    JSON.stringify({
      session_id: 'bench',
      cwd,
      hook_event_name,
      tool_name: 'Bash',
      tool_input: { command },
      tool_use_id: 'call',
    });
  const hook = (event: string, command: string = 'git status'): Contender =>
    spx(['hook', 'claude'], { cwd, input: payload(event, command) });
  const after = (command: string): Contender => {
    const before = hook('PreToolUse', command);
    return { ...hook('PostToolUse', command), prepare: () => before.run() };
  };
  hook('SessionStart').run();
  if (!String(hook('PreToolUse', 'rm tests.json').run()).includes('deny'))
    throw new Error('spx is not judging commands');

  const quick = await race(
    {
      bare: bareNode,
      peer: peerHook(cwd, payload('PreToolUse', 'git status')),
      before: hook('PreToolUse'),
      after: after('git status'),
    },
    ROUNDS,
  );
  const slow = await race(
    {
      bare: bareNode,
      'before `cat tests.json`': hook('PreToolUse', 'cat tests.json'),
      'after `node build.js`': after('node build.js'),
      'start of a conversation': hook('SessionStart'),
      'end of a turn': hook('Stop'),
    },
    11,
  );
  const { bare, ...others } = slow;
  return [
    ...(['before', 'after'] as const).flatMap((when): Row[] => [
      {
        work: `hook, ${when} a harmless command`,
        against: 'node -e 0',
        ms: quick[when],
        againstMs: quick.bare,
        target: 1.35,
      },
      {
        work: `hook, ${when}: time added to Node's`,
        against: `${PEER} adds`,
        ms: quick[when] - quick.bare,
        againstMs: quick.peer - quick.bare,
        target: 0.5,
      },
    ]),
    ...Object.entries(others).map(([work, ms]) => ({
      work: `hook, ${work}`,
      against: 'node -e 0',
      ms,
      againstMs: bare,
    })),
  ];
};
