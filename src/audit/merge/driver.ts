/** The git merge driver: picks the rules for a file, and leaves the result where git looks for it. */
import { isUtf8 } from 'node:buffer';
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROGRESS_LOG } from '../../features/locate';
import { SpxError } from '../../project/errors';
import { writeAtomic } from '../../project/files';
import { lastName, parentPath } from '../../project/paths';
import { inTemporaryFolder } from '../../project/pipes';
import { RECORD_FILE } from '../../project/root';
import { mapVersions, type Merged, type Side, type Versions } from './sides';

export interface MergeOptions extends Record<Side | 'base', string> {
  /** The file's path in the repository. `base`, `ours` and `theirs` are git's temporary copies of it. */
  path: string;
  markerSize: number;
}

export interface MergeResult {
  /** `false` where the file now holds conflict markers. */
  ok: boolean;
  path: string;
  notes: string[];
}

interface Outcome {
  content: string | Buffer;
  isClean: boolean;
}

/** Writes the merge over `ours`, in one step and only once it is whole. */
export async function mergeFile(options: MergeOptions): Promise<MergeResult> {
  const { path, markerSize } = options;
  const finish = ({ content, isClean }: Outcome, notes: string[] = []): MergeResult => {
    writeAtomic(options.ours, content);
    return { ok: isClean, path, notes };
  };
  // diff3 stops git from weaving two additions together around the lines that they happen to share.
  if (lastName(path) === PROGRESS_LOG) return finish(mergeLines(options, ['--union', '--diff3']));

  const merged = await mergeByKey(options);
  if (!merged) return finish(mergeLines(options));
  if (merged.ours === merged.theirs) return finish({ content: merged.ours, isClean: true }, merged.notes);
  return finish({ content: markDifferences(merged, markerSize), isClean: false }, merged.notes);
}

/** `undefined` where neither side is a file of spx's, such as a `features.json` of feature flags. */
async function mergeByKey({ path, base, ours, theirs }: MergeOptions): Promise<Merged | undefined> {
  const bytes = mapVersions({ base, ours, theirs }, (file) => readFileSync(file));
  if (![bytes.ours, bytes.theirs].every((content) => isUtf8(content))) return undefined;
  const lineEnding = bytes.ours.includes('\r\n') ? '\r\n' : '\n';
  const texts = mapVersions(bytes, (content) => content.toString().replace(/\r?\n/g, lineEnding));

  if (parentPath(path).endsWith('.receipts')) return (await import('./receipt')).mergeReceipts(texts);
  if (lastName(path) === RECORD_FILE) {
    const [{ parseRecord }, { mergeRecords }] = await Promise.all([
      import('../../tree/record-file'),
      import('./record'),
    ]);
    return mergeParsed(texts, (text) => parseRecord(text, path), mergeRecords);
  }
  const [{ parseList }, { mergeLists }] = await Promise.all([
    import('../../features/list/parse'),
    import('./list'),
  ]);
  return mergeParsed(texts, (text) => parseList(text, path), mergeLists);
}

function mergeParsed<Parsed>(
  texts: Versions<string>,
  parse: (text: string) => Parsed,
  merge: (versions: Versions<Parsed>) => Merged,
): Merged | undefined {
  const faults: string[] = [];
  const read = (text: string): Parsed | undefined => {
    try {
      return parse(text);
    } catch (error) {
      if (!(error instanceof SpxError)) throw error;
      faults.push(error.message);
      return undefined;
    }
  };
  const [ours, theirs] = [read(texts.ours), read(texts.theirs)];
  if (!ours && !theirs) return undefined;
  if (!ours || !theirs) return { ...texts, notes: [`one side cannot be read: ${faults[0]}`] };
  const base = texts.base ? read(texts.base) : undefined;
  // Without the base, what one side removed would look as if the other had added it.
  if (texts.base && !base) return { ...texts, notes: [`the common version cannot be read: ${faults[0]}`] };
  return merge({ base, ours, theirs });
}

/** Against an empty base, every line that differs is a conflict, and no other is. */
function markDifferences({ ours, theirs }: Merged, markerSize: number): string | Buffer {
  return inTemporaryFolder((folder) => {
    const saved = (name: string, text: string): string => {
      writeFileSync(join(folder, name), text);
      return join(folder, name);
    };
    const files = { base: saved('base', ''), ours: saved('ours', ours), theirs: saved('theirs', theirs) };
    return mergeLines({ ...files, markerSize }, [], ['-c', 'merge.conflictStyle=merge']).content;
  });
}

function mergeLines(
  { base, ours, theirs, markerSize }: Omit<MergeOptions, 'path'>,
  flags: string[] = [],
  settings: string[] = [],
): Outcome {
  const labels = ['-L', 'ours', '-L', 'base', '-L', 'theirs'];
  const args = ['--stdout', `--marker-size=${markerSize}`, ...labels, ...flags, '--', ours, base, theirs];
  const { status, stdout, stderr, error } = spawnSync('git', [...settings, 'merge-file', ...args], {
    maxBuffer: Infinity,
  });
  // Up to 127, the status is the number of conflicts.
  if (status !== null && status <= 127) return { content: stdout, isClean: status === 0 };
  throw new SpxError('SPX_GIT', `git merge-file failed: ${error?.message ?? stderr.toString().trim()}`);
}
