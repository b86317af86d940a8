/** The full look: judges every change to a protected file since the last one, whoever made it. */
import { FEATURES_LOCK } from '../../features/locate';
import { readJournal } from '../../project/claims';
import type { Config } from '../../project/config/schema';
import { withLock } from '../../project/lock';
import { CONFIG_FILE } from '../../project/root';
import { SCENARIOS_LOCK } from '../../scenarios/state/path';
import { RECORDS_LOCK } from '../../tree/record-format';
import { type Call, openCalls } from '../calls';
import { attempt } from '../rules/attempt';
import { listIn, NO_EVIDENCE } from '../rules/list';
import type { Objection } from '../rules/objection';
import type { Occasion } from '../look';
import { signatureOf, type Site } from '../watch';
import { accept, firstBaseline, type Layout, usesSpx } from './accept';
import { type Baseline, loadBaseline, type PutBack } from './baseline';
import { spansSince } from './blame';
import { reclaimLocalState } from './restore';
import { type Evidence, settle } from './settle';
import { candidateFiles, findNodes, readProtected } from './survey';
import { traceChanges } from './trace';

export interface Review {
  /** What was put back of this conversation's doing, now or since it was last told. */
  putBack: PutBack[];
  /** At the end of a turn: changes that the rules refuse, and that may be the agent's or a person's. */
  doubts: Objection[];
  /** The entries whose pass was accepted. */
  passed: string[];
  config: Config;
}

const LOCKS = ['guard', FEATURES_LOCK, RECORDS_LOCK, SCENARIOS_LOCK];

/** `undefined` in a project that does not use spx, where nothing is written. Updates `site.watch`. */
export async function review(
  site: Site,
  occasion: Occasion & { ended: Call[] },
): Promise<Review | undefined> {
  const { root } = site;
  // What has to be awaited is fetched first, since work under a lock is synchronous.
  const seen = loadBaseline(site);
  if (occasion.closing) reclaimLocalState(root, occasion.closing.start);
  const known = seen && { config: seen.config, nodes: await findNodes(root, seen.config) };
  const configText = readProtected(root, CONFIG_FILE).text;
  const isSameConfig = configText === (seen?.files[CONFIG_FILE]?.text ?? null);
  const latest =
    known && isSameConfig
      ? known
      : ((await layoutFor(root, configText)) ?? known ?? { config: {}, nodes: await findNodes(root, {}) });
  if (!seen && !usesSpx(root, latest)) return undefined;
  const evidence = seen ? await evidenceFor(root, seen) : NO_EVIDENCE;

  return withLocks(root, LOCKS, () => {
    const lookedAt = Date.now();
    const baseline = loadBaseline(site);
    if (!baseline) {
      accept(site, firstBaseline(latest.config), {
        touched: new Map(),
        examined: new Set(),
        layout: latest,
        lookedAt,
      });
      return { putBack: [], doubts: [], passed: [], config: latest.config };
    }

    const { closing, conversation, endsTurnFrom, reports } = occasion;
    const open = openCalls(site).filter(({ id }) => id !== closing?.id);
    const spans = spansSince(site, Math.min(baseline.lookedAt, endsTurnFrom ?? Infinity));
    const scene = { ...occasion, root, open, spans };
    const examined = new Set([
      ...Object.keys(baseline.files),
      ...candidateFiles(root, baseline.scope, (known ?? latest).nodes),
    ]);
    const touched = traceChanges(root, baseline, examined, readJournal(root));
    const { doubts, passed } = settle(site, baseline, scene, touched, evidence);

    const isTold = (item: PutBack): boolean => reports === true && item.conversation === conversation;
    const putBack = baseline.untold.filter(isTold);
    baseline.untold = baseline.untold.filter((item) => !isTold(item));
    const configNow = touched.has(CONFIG_FILE)
      ? touched.get(CONFIG_FILE)?.text
      : (baseline.files[CONFIG_FILE]?.text ?? null);
    const layout = configNow === configText ? latest : (known ?? latest);
    accept(site, baseline, { touched, examined, layout, lookedAt });
    return { putBack, doubts, passed, config: layout.config };
  });
}

/** `undefined` for a config that cannot be read, which leaves the last good one in force. */
async function layoutFor(root: string, configText: string | null): Promise<Layout | undefined> {
  if (configText === null) return { config: {}, nodes: await findNodes(root, {}) };
  const { parseConfig } = await import('../../project/config/schema');
  const config = attempt(() => parseConfig(configText));
  return config && { config, nodes: await findNodes(root, config) };
}

async function evidenceFor(root: string, { scope, files, suspicions, config }: Baseline): Promise<Evidence> {
  const file = scope.list ?? scope.listNames.find((name) => signatureOf(root, name) !== '');
  if (file === undefined || (suspicions.length === 0 && signatureOf(root, file) === files[file]?.signature)) {
    return NO_EVIDENCE;
  }
  const list = listIn(file, readProtected(root, file).text);
  if (!list) return NO_EVIDENCE;
  return (await import('../../features/evidence/screenshots')).liveEvidence({ root, config }, list);
}

function withLocks<T>(root: string, [name, ...rest]: readonly string[], work: () => T): T {
  return name === undefined ? work() : withLock(root, name, () => withLocks(root, rest, work));
}
