/** Screenshot evidence: a real picture of this entry alone, no older than the code, that somebody looked at. */
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { unlessMissing } from '../../project/files';
import { sha256 } from '../../project/hash';
import { LIMITS } from '../../project/limits';
import { shellQuote } from '../../project/process';
import type { Project } from '../../project/project';
import { fileStem } from '../list/ids';
import type { Feature, FeatureList } from '../list/model';
import { besideListOrAtRoot, SCREENSHOTS } from '../locate';
import type { Finding } from '../rules/judge';
import { changeFinder, dateOf, writtenAt } from './age';
import { type Code, codeReader } from './code';
import { imageFault } from './image';
import { receiptFile, receiptReader, type Screenshot, screenshotFile } from './receipt';
import { wasViewed } from './views';

/** What a pass rests on. `acceptPass` turns it into a receipt. */
export interface Proof {
  code: Code;
  screenshot?: Screenshot | undefined;
}

interface Shot {
  file: string;
  owner: string;
  size: number;
  writtenAt: number;
}

/**
 * The `evidence` for `judgeChange` on this machine, now: a viewed screenshot for an entry without `verify`,
 * and nothing for one with it. `list` is the list after the change. Make a new one for each judgement.
 */
export async function liveEvidence(
  project: Project,
  list: FeatureList,
  viewed: (sha256: string) => boolean = (hash) => wasViewed(project.root, hash),
): Promise<(feature: Feature) => Finding<Proof>> {
  const { root } = project;
  const code = once(await codeReader(project, list.file));
  const shots = once(() => findShots(root, list));
  const changeAfter = once(() => changeFinder(root, code()));
  const receipts = once(() => {
    const receiptOf = receiptReader(root, list.file);
    return list.features.flatMap(({ id }) => receiptOf(id) ?? []);
  });

  /** Another entry that has these bytes. Whoever passed with them first keeps them. */
  const rivalFor = ({ owner, size }: Shot, bytes: Buffer, hash: string): string | undefined => {
    const holders = receipts().filter(({ screenshot }) => screenshot?.sha256 === hash);
    if (holders.some(({ id, kind }) => id === owner && kind === 'screenshot')) return undefined;
    const isCopy = (other: Shot): boolean =>
      other.owner !== owner && other.size === size && bytes.equals(readFileSync(join(root, other.file)));
    return holders.find(({ id }) => id !== owner)?.id ?? shots().find(isCopy)?.owner;
  };

  const judgeShot = (shot: Shot): Finding<Proof> => {
    const { file, owner } = shot;
    const retake = (fault: string): Finding<Proof> => ({
      ok: false,
      reason: `${file} ${fault}`,
      instead: howToShoot(owner),
    });
    if (shot.size > LIMITS.fileBytes) return retake('is too large');
    const bytes = readFileSync(join(root, file));
    const hash = sha256(bytes);
    const fault = imageFault(bytes);
    if (fault) return retake(fault);
    const rival = rivalFor(shot, bytes, hash);
    if (rival !== undefined) return retake(`is the same image as the screenshot of ${rival}`);
    const screenshot = { file, sha256: hash };
    const change = changeAfter()(screenshot);
    if (change) return retake(`is older than the code: ${change} after it was taken`);
    const hasFailed = receipts().some(({ id, outcome }) => id === owner && outcome === 'failed');
    if (hasFailed && dateOf(root, receiptFile(list.file, owner)) > shot.writtenAt) {
      return retake('was taken before the entry was marked as failed');
    }
    if (viewed(hash)) return { ok: true, proof: { code: code(), screenshot } };
    const instead = `View ${file} with your image tool. If it shows the feature working, try again.`;
    return { ok: false, reason: `${file} has not been viewed in its present form`, instead };
  };

  return ({ id, verify }) => {
    if (verify) {
      const instead = `Run "spx feature verify ${shellQuote(id)}", which performs the check and sets the status.`;
      return { ok: false, reason: 'it has a "verify", and nothing else is evidence for it', instead };
    }
    let newest: Finding<Proof> | undefined;
    for (const shot of shots().filter(({ owner }) => owner === id)) {
      const finding = judgeShot(shot);
      if (finding.ok) return finding;
      newest ??= finding;
    }
    const reason = `there is no screenshot ${screenshotFile(list.file, id)}`;
    return newest ?? { ok: false, reason, instead: howToShoot(id) };
  };
}

function howToShoot(id: string): string {
  return `Run "spx feature shot ${shellQuote(id)} --url URL" on a page that shows this feature, view the image, then try again.`;
}

/** Newest first. `T1-2.png` is a shot of `T1`, unless there is an entry `T1-2`. */
function findShots(root: string, list: FeatureList): Shot[] {
  const idOfStem = new Map(list.features.map(({ id }) => [fileStem(id), id]));
  const ownerOf = (stem: string): string | undefined =>
    idOfStem.get(stem) ?? (stem.includes('-') ? ownerOf(stem.slice(0, stem.lastIndexOf('-'))) : undefined);
  const shots = besideListOrAtRoot(list.file, SCREENSHOTS).flatMap((folder) =>
    (unlessMissing(() => readdirSync(join(root, folder))) ?? []).flatMap((name) => {
      const file = `${folder}/${name}`;
      const owner = /\.png$/i.test(name) ? ownerOf(name.slice(0, -'.png'.length)) : undefined;
      const stats = owner === undefined ? undefined : unlessMissing(() => statSync(join(root, file)));
      if (owner === undefined || !stats?.isFile()) return [];
      return { file, owner, size: stats.size, writtenAt: writtenAt(stats) };
    }),
  );
  return shots.sort((a, b) => b.writtenAt - a.writtenAt);
}

function once<T>(compute: () => T): () => T {
  let value: T | undefined;
  return () => (value ??= compute());
}
