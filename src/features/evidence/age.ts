/** Whether a screenshot is older than the code: by content where spx took it, otherwise by the files' dates. */
import { readFileSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { unlessMissing, writeAtomic } from '../../project/files';
import { sha256 } from '../../project/hash';
import { localPath, writableLocalPath } from '../../project/local-state';
import { type Code, describeChange, rememberCode } from './code';
import type { Screenshot } from './receipt';

/** When a file was last written. A date in the future counts as the moment that it was set. */
export function writtenAt(stats: Stats | undefined): number {
  return stats ? Math.min(stats.mtimeMs, stats.ctimeMs) : 0;
}

/** Notes the code that a screenshot, just saved, was taken of. */
export function noteShot(root: string, shot: Screenshot, code: Code): void {
  rememberCode(root, code);
  const note = [shot.sha256, code.digest, dateOf(root, shot.file)].join(' ');
  writeAtomic(writableLocalPath(root, 'features', 'shots', sha256(shot.file)), note);
}

/** Gives a function that says what changed after a screenshot was taken, or `undefined` if nothing did. */
export function changeFinder(root: string, code: Code): (shot: Screenshot) => string | undefined {
  let newest: { file: string; at: number } | undefined;
  return (shot) => {
    const takenAt = dateOf(root, shot.file);
    const note = unlessMissing(() =>
      readFileSync(localPath(root, 'features', 'shots', sha256(shot.file)), 'utf8'),
    );
    const [hash, digest = '', notedAt] = note?.split(' ') ?? [];
    if (hash === shot.sha256 && digest === code.digest) return undefined;
    // With another date, some other program took it again and got the same bytes.
    if (hash === shot.sha256 && Number(notedAt) === takenAt) return describeChange(root, digest, code);
    newest ??= [...code.files.keys()]
      .map((file) => ({ file, at: dateOf(root, file) }))
      .reduce((a, b) => (b.at > a.at ? b : a), { file: '', at: 0 });
    return newest.at > takenAt ? `${newest.file} changed` : undefined;
  };
}

export function dateOf(root: string, file: string): number {
  return writtenAt(unlessMissing(() => statSync(join(root, file))));
}
