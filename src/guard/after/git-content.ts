/**
 * Tells content that git brought from content that an agent wrote. A commit is no excuse in itself: what an
 * agent commits or stashes against the rules is remembered as forged, and stays so however it comes back.
 */
import { UNVERIFIED } from '../../audit/merge/record';
import { remember } from '../../project/collections';
import { sha256 } from '../../project/hash';
import { conflictLine } from '../../project/yaml';
import { kindOf, type Text } from '../protected';
import { type Claims, claimsIn, differingKeys, withLf } from '../rules/claim-values';
import type { Baseline, Step } from './baseline';
import { type GitFolders, indexWrittenAt, isOnEmptyBranch, readBlobs } from './git-history';
import { type Activity, findSources, type Sources } from './git-sources';

export function forgedMark(file: string, key: string, claims: Claims): string {
  return sha256(JSON.stringify([file, key, claims.get(key)])).slice(0, 20);
}

/** The two sides of each of these files that git left in conflict. */
export function conflictSides(root: string, files: readonly string[]): Map<string, Text[]> {
  const names = (file: string): string[] => [`:2:./${file}`, `:3:./${file}`];
  const blobs = readBlobs(root, files.flatMap(names));
  const sides = files.map((file) => [file, names(file).map((name) => blobs.get(name) ?? null)] as const);
  return new Map(sides.filter(([, texts]) => texts.some((text) => text !== null)));
}

export class GitContent {
  /** Marks of claims that the agent committed and that spx did not write. */
  readonly forged: Set<string>;
  /** The files of which it committed such claims. */
  readonly forgedFiles = new Set<string>();
  readonly #root: string;
  readonly #baseline: Baseline;
  readonly #sources: Sources;
  readonly #start: string | undefined;
  readonly #indexAt: number;
  readonly #blobs: Map<string, Text>;
  readonly #conflicts: Map<string, Text[]>;
  readonly #claims = new Map<string, Map<Text, Claims>>();

  /** `honest` gives, for each file that was touched, the versions that need no excuse. */
  constructor(
    root: string,
    folders: GitFolders,
    baseline: Baseline,
    activity: Activity,
    honest: Map<string, Text[]>,
  ) {
    this.#root = root;
    this.#baseline = baseline;
    this.#sources = findSources(root, folders, activity);
    this.#start = activity.since.head;
    this.#indexAt = indexWrittenAt(folders);
    const { brought, stashes, elder, handmade } = this.#sources;
    const files = [...honest.keys()];
    const written = handmade.flatMap(({ id, parents }) => [id, ...parents]);
    const commits = new Set([this.#start ?? [], brought, stashes, written].flat());
    this.#blobs = readBlobs(
      root,
      [...commits].flatMap((id) => files.map((file) => `${id}:./${file}`)),
    );
    this.#conflicts = conflictSides(root, files);

    this.forged = new Set(baseline.forged);
    for (const [file, versions] of honest) {
      for (const { id, parents } of handmade) {
        const text = this.#version(id, file);
        // The commit for a stash's untracked files has no parent, and lacks every tracked file.
        const earlier = parents.length > 0 ? parents.map((parent) => this.#version(parent, file)) : [null];
        if ([...earlier, ...versions].includes(text)) continue;
        const known = [...earlier, ...versions, ...this.#broughtVersions(file, elder)].map((other) =>
          this.claims(file, other),
        );
        const claims = this.claims(file, text);
        for (const key of differingKeys(claims, known[0] ?? claims)) {
          if (known.some((other) => other.get(key) === claims.get(key))) continue;
          this.forged.add(forgedMark(file, key, claims));
          this.forgedFiles.add(file);
        }
      }
    }
  }

  /** Whether git put any commit's content into the working tree. */
  get isActive(): boolean {
    return this.#sources.brought.length + this.#sources.stashes.length > 0;
  }

  claims(file: string, text: Text): Claims {
    const known = remember(this.#claims, file, () => new Map<Text, Claims>());
    return remember(known, text, () => claimsIn(kindOf(this.#baseline.scope, file), file, text));
  }

  /** Whether git wrote the file just as it is. */
  wroteWhole({ file, before, after, at }: Step): boolean {
    if (after !== null && conflictLine(after) !== undefined) return this.#conflicts.has(file);
    const { brought, stashes } = this.#sources;
    const atStart = this.#version(this.#start, file);
    const wasStashed = stashes.some((id) => this.#version(id, file) !== null);
    const isCleared = atStart === null ? wasStashed : isSame(before, atStart) && isOnEmptyBranch(this.#root);
    // git writes the index after the files, which tells its restoring a file from a script that imitates it.
    const isRestored = after === null ? isCleared : this.#indexAt >= at && isSame(after, atStart);
    const versions = this.#broughtVersions(file, after === null ? brought : [...brought, ...stashes]);
    const isBrought = !isSame(after, atStart) && versions.some((text) => isSame(after, text));
    const isSide = this.#sidesOf(file).some((text) => isSame(after, text));
    if (!isRestored && !isBrought && !isSide) return false;
    if (this.forged.size === 0) return true;
    const claims = this.claims(file, after);
    return !differingKeys(this.claims(file, before), claims).some((key) =>
      this.forged.has(forgedMark(file, key, claims)),
    );
  }

  /** Whether git brought one claim of a file that it merged. */
  broughtClaim(file: string, text: Text, key: string): boolean {
    const { brought, stashes } = this.#sources;
    const claims = this.claims(file, text);
    // The merge driver's mark for a child that both sides recorded is in no commit, and claims nothing.
    if (claims.get(key) === UNVERIFIED) return this.isActive;
    const holds = (version: Text): boolean =>
      version !== null && this.claims(file, version).get(key) === claims.get(key);
    const isNews =
      !holds(this.#version(this.#start, file)) &&
      this.#broughtVersions(file, [...brought, ...stashes]).some(holds);
    return (isNews || this.#sidesOf(file).some(holds)) && !this.forged.has(forgedMark(file, key, claims));
  }

  /** What the file would be without the agent's own change: as before, or as git then checked it out. */
  withoutAgent({ file, before }: Step): Text {
    const { landed } = this.#sources;
    if (landed === undefined || !isSame(before, this.#version(this.#start, file))) return before;
    const after = this.#version(landed, file);
    return !isSame(after, before) && this.wroteWhole({ file, before, after, at: 0 }) ? after : before;
  }

  #version(commit: string | undefined, file: string): Text {
    return this.#blobs.get(`${commit}:./${file}`) ?? null;
  }

  #broughtVersions(file: string, commits: readonly string[]): Text[] {
    return commits.map((id) => this.#version(id, file));
  }

  #sidesOf(file: string): Text[] {
    return this.#conflicts.get(file) ?? this.#baseline.files[file]?.sides ?? [];
  }
}

function isSame(a: Text, b: Text): boolean {
  return a === b || (a !== null && b !== null && withLf(a) === withLf(b));
}
