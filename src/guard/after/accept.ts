/** Ends a full look: what is on disk becomes the baseline, and the quick look is told what to watch. */
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { NOT_A_LIST } from '../../features/list/parse';
import { clearJournal, JOURNAL, readJournal } from '../../project/claims';
import type { Config } from '../../project/config/schema';
import { SpxError } from '../../project/errors';
import { writeAtomic } from '../../project/files';
import { tryGit } from '../../project/git';
import { LOCAL_STATE } from '../../project/local-state';
import { childPath } from '../../project/paths';
import { CONFIG_FILE, RECORD_FILE } from '../../project/root';
import { conflictLine } from '../../project/yaml';
import { PRIVATE, STATE_FILE } from '../../scenarios/state/path';
import { SUITE_FOLDER, suiteIn } from '../../scenarios/suite/find';
import { CALLS, CONVERSATIONS } from '../calls';
import { HOOK_FILES, isNumerous, kindOf, type Scope, type Text } from '../protected';
import { claimsIn, differingKeys } from '../rules/claim-values';
import { listIn, readAsList } from '../rules/list';
import { namesSpx, type Signatures, signatureOf, type Site, WATCH_FILE, WIDE_WATCH_FILE } from '../watch';
import { type Baseline, BASELINE_FILE, committedList } from './baseline';
import { conflictSides, forgedMark } from './git-content';
import { gitFolders, gitLogs, gitPosition } from './git-history';
import { candidateFiles, claimFolders, readProtected, scopeOf, singleFiles } from './survey';
import type { Trace } from './trace';

/** Up to this many paths of records and receipts are looked at on every call, in under 2 ms. */
const WATCHED_ALWAYS = 200;

export interface Layout {
  config: Config;
  nodes: string[];
}

export interface Outcome {
  touched: ReadonlyMap<string, Trace>;
  /** The files that were protected before this look. Any other is taken as it is found. */
  examined: ReadonlySet<string>;
  layout: Layout;
  lookedAt: number;
}

export function usesSpx(root: string, { config, nodes }: Layout): boolean {
  return (
    nodes.length > 0 ||
    [CONFIG_FILE, STATE_FILE].some((file) => existsSync(join(root, file))) ||
    suiteIn(join(root, SUITE_FOLDER)) !== undefined ||
    HOOK_FILES.some((file) => namesSpx(root, file)) ||
    scopeOf({ root, config }, (file) => isList(root, file)).list !== undefined
  );
}

/** One that is broken or in conflict when the guard first sees it is known by its committed version. */
function isList(root: string, file: string): boolean {
  const found = readAsList(file, readProtected(root, file).text);
  if (!(found instanceof SpxError)) return found !== undefined;
  return (
    found.code !== NOT_A_LIST &&
    listIn(file, tryGit(root, ['cat-file', 'blob', `HEAD:./${file}`]) ?? null) !== undefined
  );
}

export function firstBaseline(config: Config): Baseline {
  const nothing = { files: {}, forged: [], suspicions: [], untold: [], git: undefined, soundHead: undefined };
  return { ...nothing, config, scope: { listNames: [] }, lookedAt: 0 };
}

export function accept(
  site: Site,
  baseline: Baseline,
  { touched, examined, layout, lookedAt }: Outcome,
): void {
  const { root, folder } = site;
  const { config, nodes } = layout;
  const texts = new Map<string, Text>([...touched].map(([file, { text }]) => [file, text]));
  // The look's own writes are in the journal too.
  for (const [file, writes] of readJournal(root)) {
    const last = writes.at(-1);
    if (last && last.wroteAt >= lookedAt) texts.set(file, last.wrote);
  }
  const isStillThere = (file: string): boolean =>
    file === baseline.scope.list && existsSync(join(root, file));
  const scope = scopeOf({ root, config }, (file) => isStillThere(file) || isList(root, file));
  for (const file of candidateFiles(root, scope, nodes)) {
    if (!examined.has(file) && !texts.has(file)) texts.set(file, readProtected(root, file).text);
  }
  Object.assign(baseline, { config, scope, lookedAt });
  store(root, baseline, texts);
  followGit(root, baseline);

  clearJournal(root);
  for (const name of [CALLS, CONVERSATIONS]) mkdirSync(join(folder, name), { recursive: true });
  writeAtomic(join(folder, BASELINE_FILE), JSON.stringify(baseline), PRIVATE);
  writeWatch(site, baseline, nodes);
}

function store(root: string, baseline: Baseline, texts: ReadonlyMap<string, Text>): void {
  const { files, scope } = baseline;
  const forged = new Set(baseline.forged);
  const inConflict = [...texts].filter(([, text]) => text !== null && conflictLine(text) !== undefined);
  const sides = conflictSides(
    root,
    inConflict.map(([file]) => file),
  );
  for (const [file, text] of texts) {
    const earlier = files[file];
    const kind = kindOf(scope, file);
    if (forged.size > 0) {
      // A claim that was once forged and has now been made in earnest is no longer held against anyone.
      const claims = claimsIn(kind, file, text);
      for (const key of [
        ...claims.keys(),
        ...differingKeys(claims, claimsIn(kind, file, earlier?.text ?? null)),
      ]) {
        forged.delete(forgedMark(file, key, claims));
      }
    }
    delete files[file];
    if (text === null) continue;
    const { text: onDisk, signature, isLink } = readProtected(root, file);
    const isBroken = kind === 'list' && !listIn(file, text);
    files[file] = {
      text,
      // Someone has written again during the look, which the next one must see.
      signature: onDisk === text ? signature : 'unseen',
      isLink: isLink || undefined,
      sound: isBroken ? (earlier?.sound ?? earlier?.text) : undefined,
      sides: sides.get(file) ?? (isBroken ? earlier?.sides : undefined),
    };
  }
  for (const file of Object.keys(files)) if (!kindOf(scope, file)) delete files[file];
  baseline.forged = [...forged];
}

function followGit(root: string, baseline: Baseline): void {
  const folders = gitFolders(root);
  baseline.git = folders && gitPosition(root, folders);
  const { list } = baseline.scope;
  const soundHead = baseline.git?.head;
  if (list !== undefined && baseline.forged.length > 0) {
    const committed = claimsIn('list', list, committedList(root, { ...baseline, soundHead }, list) ?? null);
    const differing = differingKeys(committed, claimsIn('list', list, baseline.files[list]?.text ?? null));
    if (differing.some((key) => baseline.forged.includes(forgedMark(list, key, committed)))) return;
  }
  baseline.soundHead = soundHead;
}

function writeWatch(site: Site, baseline: Baseline, nodes: readonly string[]): void {
  const { root, folder } = site;
  const { scope, files, suspicions, untold } = baseline;
  const folders = gitFolders(root);
  const asTheyAre = (paths: readonly string[]): Signatures =>
    paths.map((path) => [path, signatureOf(root, path)]);
  const asAccepted = (names: readonly string[]): Signatures =>
    names.map((file) => [file, files[file]?.signature ?? '']);

  const signatures = [
    ...asAccepted(singleFiles(scope)),
    ...asTheyAre([`${LOCAL_STATE}/${JOURNAL}`, ...claimFolders(scope), ...(folders ? gitLogs(folders) : [])]),
  ];
  const present = Object.keys(files).filter((file) => isNumerous(kindOf(scope, file)));
  const [places, absent] = placesForRecords(scope, nodes, (file) => file in files);
  const numerous = [...asAccepted([...present, ...absent]), ...asTheyAre(places)];
  const hasWide = numerous.length > WATCHED_ALWAYS;
  if (hasWide) writeAtomic(join(folder, WIDE_WATCH_FILE), JSON.stringify({ signatures: numerous }));
  const awaited = [
    ...suspicions.flatMap(({ calls }) => calls),
    ...untold.map(({ conversation }) => conversation),
  ];
  site.watch = { scope, signatures: hasWide ? signatures : [...signatures, ...numerous], hasWide, awaited };
  writeAtomic(join(folder, WATCH_FILE), JSON.stringify(site.watch));
}

/**
 * What shows a new record. In a spec tree the folders do, and a new node too. Source folders change with
 * most edits, so there it is the paths where no record is yet.
 */
function placesForRecords(
  { tree }: Scope,
  nodes: readonly string[],
  exists: (file: string) => boolean,
): [folders: string[], absent: string[]] {
  if (tree?.isSpec) return [[tree.folder, ...nodes], []];
  return [[], nodes.map((node) => childPath(node, RECORD_FILE)).filter((file) => !exists(file))];
}
