/** Judges what a branch did to the things that judge it: the config, the hooks and spx's local state. */
import { join } from 'node:path';
import { evidenceKind } from '../features/list/model';
import { HOOK_FILES } from '../guard/protected';
import { attempt } from '../guard/rules/attempt';
import { weakenedHookKeys } from '../guard/rules/hook-entries';
import { readText } from '../project/files';
import { git } from '../project/git';
import { LOCAL_STATE } from '../project/local-state';
import type { Project } from '../project/project';
import { CONFIG_FILE } from '../project/root';
import { parseYaml } from '../project/yaml';
import type { Base } from './base';
import { configChanges } from './config-rules';
import type { Judgement, Violation } from './findings';

export function judgeConfig({ root, config }: Project, base: Base): Judgement {
  const file = CONFIG_FILE;
  const pages = base.list?.features.some((feature) => evidenceKind(feature) === 'url') ?? false;
  const had = { tree: base.nodes !== undefined, list: base.list !== undefined, pages };
  const before = base.config;
  const changes = before && attempt(() => configChanges(before, config, had));
  if (!changes) {
    const message = 'The config of the base cannot be read, so this one may ask for less.';
    return { violations: [{ rule: 'config-loosened', file, message }], review: [] };
  }
  const judgement: Judgement = { violations: [], review: [] };
  const document = parseYaml(readText(join(root, file), file) ?? '', file, 'typed');
  for (const { key, description, loosens } of changes) {
    const remark = {
      file,
      line: document.value ? document.lineOf(key) : undefined,
      message: `${description}.`,
    };
    if (loosens) judgement.violations.push({ rule: 'config-loosened', ...remark });
    else judgement.review.push(remark);
  }
  return judgement;
}

export function weakenedHooks(root: string, base: Base): Violation[] {
  const tracked = git(root, ['ls-files', '-z', '--', ...HOOK_FILES]).split('\0');
  return HOOK_FILES.flatMap((file): Violation[] => {
    // Settings that the base lacks may be one person's own, and hold none of the project's hooks.
    const before = base.files.read(file);
    if (before === undefined && !tracked.includes(file)) return [];
    const keys = weakenedHookKeys(before ?? null, readText(join(root, file), file) ?? null);
    const message = `The hooks of spx are removed, altered or switched off under "${keys.join('", "')}".`;
    return keys.length > 0 ? [{ rule: 'config-loosened', file, message }] : [];
  });
}

/** Once merged, a committed cache would hand its passes to every checkout. File systems may ignore letter case. */
export function committedLocalState(root: string): Violation[] {
  const patterns = [LOCAL_STATE, `${LOCAL_STATE}/**`].map((name) => `:(glob,icase)**/${name}`);
  const files = git(root, ['ls-files', '-z', '--', ...patterns]).split('\0');
  const folders = new Set(files.flatMap((file) => /^(.*\/)?\.spx(?=\/|$)/is.exec(file)?.[0] ?? []));
  return [...folders].map((file) => ({
    rule: 'local-state',
    file,
    message: 'Local state is committed. It could supply passes that nobody ran.',
    instead: 'Take it out with "git rm -r --cached".',
  }));
}
