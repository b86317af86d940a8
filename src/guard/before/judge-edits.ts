import { liveEvidence } from '../../features/evidence/screenshots';
import { type Baseline, committedList, loadBaseline } from '../after/baseline';
import { readProtected } from '../after/survey';
import { placeOf } from '../place';
import type { Kind, Scope, Text } from '../protected';
import { claimsIn, excusing } from '../rules/claim-values';
import { judgeFile } from '../rules/files';
import { judgeList, listIn, NO_EVIDENCE, objectionsIn } from '../rules/list';
import type { Change, Objection } from '../rules/objection';
import { handsOff } from '../rules/wording';
import type { Site } from '../watch';
import { applyEdit, type Edit } from './edit';

/** Works out what the edits would do to protected files, and judges that. */
export async function judgeEdits(site: Site, scope: Scope, edits: readonly Edit[]): Promise<Objection[]> {
  const changes = new Map<string, { kind: Kind; before: Text; after: Text | undefined }>();
  for (const edit of edits) {
    const place = placeOf(site.root, scope, edit.path);
    if (!place) continue;
    const earlier = changes.get(place.file);
    const before = earlier ? earlier.before : readProtected(site.root, place.file).text;
    const text = earlier ? earlier.after : before;
    changes.set(place.file, {
      kind: place.kind,
      before,
      after: text === undefined ? text : applyEdit(text, edit),
    });
  }

  const baseline = loadBaseline(site);
  const objections: Objection[] = [];
  for (const [file, { kind, before, after }] of changes) {
    if (after === undefined) {
      // Only these two can take a change that turns out to be allowed.
      if (kind !== 'list' && kind !== 'hooks') objections.push(handsOff(kind, file));
    } else if (kind === 'list') {
      objections.push(...(await judgeListEdit(site, baseline, scope, { file, before, after })));
    } else if (!baseline?.files[file]?.sides?.includes(after)) {
      objections.push(...judgeFile(kind, { file, before, after }));
    }
  }
  return objections;
}

async function judgeListEdit(
  { root }: Site,
  baseline: Baseline | undefined,
  scope: Scope,
  change: Change,
): Promise<Objection[]> {
  const { file } = change;
  const { sound = null, sides = [] } = baseline?.files[file] ?? {};
  const after = listIn(file, change.after);
  const judgement = judgeList(change, {
    active: scope.list,
    sound,
    committed: baseline && committedList(root, baseline, file),
    evidence: after ? await liveEvidence({ root, config: baseline?.config ?? {} }, after) : NO_EVIDENCE,
  });
  if (sides.length === 0) return objectionsIn(file, judgement);

  // A conflict may be resolved with what either side claims.
  const [claims, ...offered] = [change.after, ...sides.filter((side) => side !== null)].map((text) =>
    claimsIn('list', file, text),
  );
  return objectionsIn(
    file,
    excusing(judgement, (key) => offered.some((side) => side.get(key) === claims?.get(key))),
  );
}
