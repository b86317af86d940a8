/** Judges the agents' steps, puts back what the rules refuse, and completes the passes that they allow. */
import { join } from 'node:path';
import { judgeReceipt, parseReceipt, receiptFile } from '../../features/evidence/receipt';
import type { Proof } from '../../features/evidence/screenshots';
import type { Feature } from '../../features/list/model';
import { acceptPass } from '../../features/outcome';
import type { Finding } from '../../features/rules/judge';
import { groupBy } from '../../project/collections';
import { logSpan } from '../calls';
import { type Kind, kindOf, type Text } from '../protected';
import { listIn } from '../rules/list';
import type { Objection } from '../rules/objection';
import type { Site } from '../watch';
import { type Baseline, committedList, type Step } from './baseline';
import { type Scene, wasAgentAt } from './blame';
import { bringCharges, type Charge, type Charges } from './charges';
import { GitContent } from './git-content';
import { gitFolders, gitPosition } from './git-history';
import { mendFile, type Mending, mendList } from './mend';
import { keepRejected, rejectedFolder, restore } from './restore';
import { readProtected } from './survey';
import type { Trace } from './trace';

export type Evidence = (feature: Feature) => Finding<Proof>;

/** What a verdict depends on comes before it. */
const ORDER: Kind[] = ['config', 'view', 'hooks', 'scenario', 'record', 'receipt', 'list'];

/** Updates `baseline` and `traces` to match what it writes. Call it under the locks. */
export function settle(
  site: Site,
  baseline: Baseline,
  scene: Scene,
  traces: Map<string, Trace>,
  evidence: Evidence,
): { doubts: Objection[]; passed: string[] } {
  const { root } = site;
  const charges = bringCharges(baseline, scene, traces);
  for (const { file } of [...charges.certain, ...charges.doubtful]) {
    if (!traces.has(file)) traces.set(file, { ...readProtected(root, file), steps: [] });
  }
  const git = openGit(baseline, scene, charges, traces);
  if (git) baseline.forged = [...git.forged];

  const mend = (kind: Kind, file: string, steps: readonly Step[]): Mending => {
    const current = traces.get(file)?.text ?? null;
    if (kind !== 'list') return mendFile(kind, steps, current, git);
    return mendList(steps, current, git, {
      active: baseline.scope.list,
      sound: baseline.files[file]?.sound ?? null,
      committed: committedList(root, baseline, file),
      evidence(feature) {
        // Receipts are settled by now, so a new one is spx's own or came from git.
        const name = receiptFile(file, feature.id);
        const text = traces.get(name)?.text;
        const isVouchedFor =
          text && text !== baseline.files[name]?.text && judgeReceipt(feature, parseReceipt(text)).ok;
        return isVouchedFor ? { ok: true, proof: undefined } : evidence(feature);
      },
    });
  };

  const passed: string[] = [];
  const charged = groupBy(charges.certain, ({ file }) => file);
  const keptIn = rejectedFolder();
  /** From then on, spx worked with forged rules or forged evidence. */
  let misled: Charge | undefined;
  for (const kind of ORDER) {
    for (const [file, trace] of traces) {
      if (kindOf(baseline.scope, file) !== kind) continue;
      const steps = [
        ...(charged.get(file) ?? []),
        ...(misled && kind !== 'view' ? ownWritesSince(misled, trace) : []),
      ].sort((a, b) => a.at - b.at);
      const [first] = steps;
      if (!first) continue;

      const { text, objections, passes } = mend(kind, file, steps);
      if (objections.length > 0) {
        const keptAs = keepRejected(root, keptIn, file, trace, baseline.files[file]?.isLink === true);
        const wasCommitted = git?.forgedFiles.has(file) === true;
        baseline.untold.push({ conversation: first.conversation, file, objections, keptAs, wasCommitted });
        if (kind === 'config' || kind === 'view') misled ??= first;
      }
      if (text !== trace.text) restore(root, kind, file, text);
      trace.text = text;
      for (const { feature, proof } of passes.filter((pass) => stillPassed(file, text, pass.feature))) {
        const start = Date.now();
        acceptPass(root, file, feature, proof);
        const files = [join(root, receiptFile(file, feature.id))];
        logSpan(site, { conversation: first.conversation, start, files }, Date.now());
        passed.push(feature.id);
      }
    }
  }

  const doubts = [...groupBy(charges.doubtful, ({ file }) => file)].flatMap(([file, steps]) => {
    const kind = kindOf(baseline.scope, file);
    return kind ? mend(kind, file, steps).objections : [];
  });
  return { doubts, passed };
}

function ownWritesSince({ at, conversation }: Charge, { steps }: Trace): Charge[] {
  return steps.filter((step) => step.bySpx && step.at >= at).map((step) => ({ ...step, conversation }));
}

function stillPassed(file: string, text: Text, { id, fields }: Feature): boolean {
  return JSON.stringify(listIn(file, text)?.byId.get(id)?.fields) === JSON.stringify(fields);
}

/** git is asked only where an agent may have changed a file, or committed one. */
function openGit(
  baseline: Baseline,
  scene: Scene,
  { certain, doubtful, since }: Charges,
  traces: ReadonlyMap<string, Trace>,
): GitContent | undefined {
  const { root, closing, open } = scene;
  const folders = gitFolders(root);
  if (!folders || traces.size === 0) return undefined;
  const now = gitPosition(root, folders);
  const hasMoved = JSON.stringify(now) !== JSON.stringify(since);
  if (certain.length + doubtful.length === 0 && !(hasMoved && closing)) return undefined;

  const charged = groupBy(certain, ({ file }) => file);
  const honest = [...traces].map(([file, { steps }]): [string, Text[]] => {
    const [first] = charged.get(file) ?? [];
    const earlier = steps.filter(({ at }) => at < (first?.at ?? Infinity)).map(({ after }) => after);
    return [file, [first ? first.before : (baseline.files[file]?.text ?? null), ...earlier]];
  });
  const activity = {
    since: since ?? { head: undefined, reflogEnd: '', stashes: [] },
    now,
    commands: [closing, ...open].map((call) => call?.command ?? '').join('\n'),
    wasAgentAt: (time: number) => wasAgentAt(scene, time),
  };
  return new GitContent(root, folders, baseline, activity, new Map(honest));
}
