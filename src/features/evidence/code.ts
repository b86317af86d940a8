/** "The code" that a feature's evidence was made from: the project's files, less claims, logs and pictures of it. */
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { unlessMissing, writeAtomic } from '../../project/files';
import { globMatcher } from '../../project/glob';
import { sha256 } from '../../project/hash';
import { localPath, writableLocalPath } from '../../project/local-state';
import type { Project } from '../../project/project';
import { besideListOrAtRoot, PROGRESS_LOG, receiptsFolder, SCREENSHOTS } from '../locate';
import { collectFiles, type FileIds, TOOL_FOLDERS } from './code-files';
import { dropOutputs } from './outputs';

export interface Code {
  /** Worked out on first use: loading the hash function is a fair part of a quick command's time. */
  readonly digest: string;
  files: FileIds;
}

/** Paths that say nothing about how the product behaves. Each pattern starts at a folder boundary. */
const NOT_CODE = new RegExp(
  `(?:^|/)(?:${[
    `(?:${TOOL_FOLDERS.join('|').replaceAll('.', '\\.')})(?:/|$)`,
    /\.(?:claude|codex|gemini)\/(?:test-|settings|hooks\.json|config\.toml|worktrees(?:\/|$))/.source,
    /(?:test-record\.yaml|nohup\.out|\.DS_Store|\.gitignore|\.gitattributes|\.[^/]+\.tmp)$/.source,
    /spx-(?:report|shard)[^/]*\.(?:html|xml|md|json)$/.source,
  ].join('|')})|\\.log$`,
);
const LISTINGS_KEPT = 8;

/** Gives a function that reads the code as it is at each call. */
export async function codeReader({ root, config }: Project, listFile: string): Promise<() => Code> {
  const isExcluded = await globMatcher(config.features?.not_code);
  const companions = [SCREENSHOTS, PROGRESS_LOG, 'progress.txt'].flatMap((name) =>
    besideListOrAtRoot(listFile, name),
  );
  const claims = [listFile, receiptsFolder(listFile), ...companions];
  const prefixes = claims.map((path) => `${path}/`);
  const isClaim = (file: string): boolean =>
    claims.includes(file) || prefixes.some((path) => file.startsWith(path));

  return () => {
    const files: FileIds = new Map();
    const listFolder = posix.dirname(listFile);
    let sawListFolder = listFolder === '.';
    const wanted = (file: string): boolean => {
      sawListFolder ||= file.startsWith(`${listFolder}/`);
      return !isClaim(file) && !NOT_CODE.test(file) && !isExcluded(file);
    };
    collectFiles(root, '.', wanted, files);
    // A generated app is often ignored by the repository that generates it.
    if (!sawListFolder && !listFolder.startsWith('..')) collectFiles(root, listFolder, wanted, files);
    dropOutputs(root, files);
    return codeOf(files);
  };
}

function codeOf(files: FileIds): Code {
  let digest: string | undefined;
  return {
    files,
    get digest() {
      return (digest ??= sha256(listingOf(files)));
    },
  };
}

/** The code with the content of some files unknown. Evidence made from it is never fresh, even if an edit is undone. */
export function withUnknown(code: Code, files: readonly string[]): Code {
  if (files.length === 0) return code;
  return codeOf(new Map([...code.files, ...files.map((file) => [file, 'unknown'] as const)]));
}

function listingOf(files: FileIds): string {
  return [...files.keys()]
    .sort()
    .map((file) => `${file}\0${files.get(file)}`)
    .join('\0');
}

/**
 * The code that evidence made between two readings stands for. New files are the check's own output, but an
 * edited one may not be what it saw: the evidence is then outdated from the start.
 */
export function codeSeen(before: Code, after: Code): { code: Code; altered: string[] } {
  const { altered } = changedFiles(before.files, after.files);
  return { code: altered.length > 0 ? before : after, altered };
}

/** The files that differ: edited or deleted ones first, then new ones. */
function changedFiles(earlier: FileIds, later: FileIds): { altered: string[]; added: string[] } {
  return {
    altered: [...earlier.keys()].filter((file) => earlier.get(file) !== later.get(file)),
    added: [...later.keys()].filter((file) => !earlier.has(file)),
  };
}

/** Keeps the listing behind a digest on this machine, so that outdated evidence can name what changed. */
export function rememberCode(root: string, { digest, files }: Code): void {
  const folder = writableLocalPath(root, 'features', 'code');
  const known = unlessMissing(() => readdirSync(folder)) ?? [];
  if (known.includes(digest)) return;
  writeAtomic(join(folder, digest), listingOf(files));
  const timeOf = (name: string): number =>
    statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const oldest = known.sort((a, b) => timeOf(b) - timeOf(a)).slice(LISTINGS_KEPT - 1);
  for (const name of oldest) rmSync(join(folder, name), { force: true });
}

/** The files that changed since the code had this digest. `undefined` if this machine does not know. */
export function filesChangedSince(root: string, digest: string, now: Code): string[] | undefined {
  const path = localPath(root, 'features', 'code', digest);
  const listing = /^[\da-f]{64}$/.test(digest) ? unlessMissing(() => readFileSync(path, 'utf8')) : undefined;
  if (listing === undefined) return undefined;
  const parts = listing.split('\0');
  const earlier: FileIds = new Map();
  for (let i = 1; i < parts.length; i += 2) earlier.set(parts[i - 1] as string, parts[i] as string);
  return Object.values(changedFiles(earlier, now.files)).flat();
}

/** What changed since the code had this digest, or `undefined` if nothing did. */
export function describeChange(root: string, digest: string, now: Code): string | undefined {
  const [first, ...more] =
    filesChangedSince(root, digest, now) ?? (digest === now.digest ? [] : ['the code']);
  return first && `${first}${more.length > 0 ? ` and ${more.length} more` : ''} changed`;
}
