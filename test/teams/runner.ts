/** A stand-in for GitHub's runner. It runs the action's own shell steps, and keeps caches and artifacts in folders. */
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { CHECKOUT, scratchFolder } from '../support/repo';

export const ACTION = load(readFileSync(join(CHECKOUT, 'action.yml'), 'utf8'));

export const PULL_REQUEST = {
  GITHUB_EVENT_NAME: 'pull_request',
  GITHUB_REF: 'refs/pull/1/merge',
  GITHUB_BASE_REF: 'main',
};
export const push = (branch) => ({ GITHUB_EVENT_NAME: 'push', GITHUB_REF: `refs/heads/${branch}` });

/** What GitHub keeps between jobs. Its cache has no scopes, so only the action's own rules protect it. */
export const createService = () => ({ caches: new Map(), artifacts: new Map() });

function keep(path) {
  const copy = scratchFolder();
  cpSync(path, copy, { recursive: true });
  return copy;
}

const BUILT_IN = {
  'actions/cache/save': ({ key, path }, { caches }) => existsSync(path) && caches.set(key, keep(path)),
  'actions/cache/restore'({ 'restore-keys': prefix, path }, { caches }) {
    const [, saved] = [...caches].findLast(([key]) => key.startsWith(prefix)) ?? [];
    if (saved) cpSync(saved, path, { recursive: true });
  },
  'actions/upload-artifact': ({ name, path }, { artifacts }) => artifacts.set(name, keep(path)),
  'actions/download-artifact'({ pattern, path }, { artifacts }) {
    for (const [name, saved] of artifacts)
      if (name.startsWith(pattern.replace('*', ''))) cpSync(saved, path, { recursive: true });
  },
};

export async function runAction(repo, service, event, given = {}, actionPath = CHECKOUT) {
  const temp = scratchFolder();
  const files = { GITHUB_OUTPUT: join(temp, 'output'), GITHUB_STEP_SUMMARY: join(temp, 'summary') };
  for (const file of Object.values(files)) writeFileSync(file, '');
  const runner = {
    RUNNER_TEMP: temp,
    RUNNER_OS: 'Linux',
    RUNNER_ARCH: 'X64',
    GITHUB_ACTION_PATH: actionPath,
  };
  const context = new Map([
    ...Object.entries(ACTION.inputs).map(([name, input]) => [`inputs.${name}`, given[name] ?? input.default]),
    ['github.event.repository.default_branch', 'main'],
    ['github.sha', repo.git('rev-parse', 'HEAD').trim()],
  ]);
  const expand = (text) => String(text).replace(/\${{ (\S+) }}/g, (_, name) => context.get(name) ?? '');
  const expandAll = (values = {}) =>
    Object.fromEntries(Object.entries(values).map(([key, value]) => [key, expand(value)]));
  const holds = (term) => {
    const [, name, operator, value] = /^(\S+) ([!=])= '(.*)'$/.exec(term);
    return ((context.get(name) ?? '') === value) === (operator === '=');
  };

  const job = { ok: true, log: '', summary: '' };
  for (const step of ACTION.runs.steps) {
    const terms = step.if?.replace(/^\${{ | }}$/g, '').split(' && ') ?? [];
    const runsAfterFailure = terms[0] === '!cancelled()' && terms.shift();
    if (!(job.ok || runsAfterFailure) || !terms.every(holds)) continue;
    if (step.uses) {
      BUILT_IN[step.uses.split('@')[0]](expandAll(step.with), service);
      continue;
    }
    const options = {
      cwd: expand(step['working-directory']),
      env: { ...runner, ...files, ...event, ...expandAll(step.env) },
    };
    const { code, output } = await repo.start(
      'bash',
      ['--noprofile', '--norc', '-eo', 'pipefail', '-c', expand(step.run)],
      options,
    ).done;
    job.ok &&= code === 0;
    job.log += output;
    for (const [, name, value] of step.id
      ? readFileSync(files.GITHUB_OUTPUT, 'utf8').matchAll(/^(.+?)=(.*)$/gm)
      : [])
      context.set(`steps.${step.id}.outputs.${name}`, value);
  }
  return { ...job, summary: readFileSync(files.GITHUB_STEP_SUMMARY, 'utf8') };
}
