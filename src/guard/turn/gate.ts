/** The end of a turn: which claims that this conversation touched do not hold? */
import { codeReader, filesChangedSince } from '../../features/evidence/code';
import { receiptFile, receiptReader } from '../../features/evidence/receipt';
import { locateList } from '../../features/locate';
import { type FeatureListing, listFeatures } from '../../features/query';
import { remember } from '../../project/collections';
import { relativePath } from '../../project/paths';
import { shellQuote } from '../../project/process';
import type { Project } from '../../project/project';
import type { NodeResult } from '../../tree/result';
import { status } from '../../tree/status';
import { authorOf, spansSince } from '../after/blame';
import { changedAt } from '../after/survey';
import { realPath } from '../place';
import { unlessRefusal } from '../rules/attempt';
import type { Site } from '../watch';
import type { Conversation } from './conversation';
import { NO_HOLD, rule, type Ruling } from './hold';
import { troubleMarks, troubleOf } from './standing';

export interface Problem {
  /** The same for as long as the problem is. */
  key: string;
  text: string;
  /** The way out. */
  command: string;
}

export interface GateResult {
  ruling: Ruling;
  problems: Problem[];
}

const UNFINISHED = 'unfinished ';

/** Updates `conversation`. `hasNews` says that the agent has something else to hear, such as what was put back. */
export async function judgeTurn(
  site: Site,
  project: Project,
  conversation: Conversation,
  hasNews: boolean,
): Promise<GateResult> {
  const { root } = project;
  const spans = spansSince(site, conversation.startedAt).filter(({ onlyBrought }) => !onlyBrought);
  const own = spans.filter((span) => span.conversation === conversation.id);
  const recent = own.filter(({ end }) => end > (conversation.settledUpTo ?? 0));
  // Mere talk changes nothing about the agent's claims.
  if (recent.length === 0 && !hasNews && project.config.done !== 'all')
    return { ruling: 'stop', problems: [] };
  const hasWorked = own.length > 0;

  // A formatter that runs on each edit moves a file's time past the call, so an edit counts by name too.
  const edited = new Set(
    recent.flatMap(({ files = [] }) => files).map((path) => relativePath(root, realPath(path))),
  );
  const authors = new Map<string, string | undefined>();
  const isOwn = (file: string): boolean => {
    const author = remember(authors, file, () => authorOf(spans, root, file, changedAt(root, file)));
    return author === undefined ? edited.has(file) : author === conversation.id;
  };

  // A file that cannot be read was a person's edit, or it would have been put back.
  const nodes = hasWorked ? (await status(project).catch(unlessRefusal))?.nodes : undefined;
  const wantsList = (hasWorked || project.config.done === 'all') && locateList(project) !== undefined;
  const listing = wantsList ? await listFeatures(project).catch(unlessRefusal) : undefined;
  if (nodes) {
    const troubled = new Set(nodes.filter(troubleOf).map(({ path }) => path));
    conversation.inherited = conversation.inherited.filter((mark) =>
      troubled.has(mark.slice(mark.indexOf(' ') + 1)),
    );
  }
  const found = [
    ...nodeProblems(nodes ?? [], new Set(conversation.inherited), isOwn),
    ...(listing ? await outdatedPasses(project, listing, conversation, isOwn) : []),
    ...(listing && project.config.done === 'all' ? unfinished(listing) : []),
  ];

  const problems = found.filter(({ key }) => !conversation.hold.released.includes(key));
  const { ruling, hold } = rule(
    conversation.hold,
    found.map(({ key }) => key),
    hasNews,
  );
  conversation.hold = hold;
  if (ruling !== 'return') conversation.settledUpTo = own.at(-1)?.end;
  return { ruling, problems };
}

/** A new prompt starts the count again, and asks once more for the features that are still to do. */
export function rearm(conversation: Conversation): void {
  conversation.hold = {
    ...NO_HOLD,
    released: conversation.hold.released.filter((key) => !key.startsWith(UNFINISHED)),
  };
}

function nodeProblems(
  nodes: readonly NodeResult[],
  inherited: ReadonlySet<string>,
  isOwn: (file: string) => boolean,
): Problem[] {
  return nodes.flatMap((node) => {
    const { path, changed = [], reasons, evidenceReason, next } = node;
    const [trouble, mark = ''] = [troubleOf(node), ...troubleMarks([node])];
    if (!trouble || inherited.has(mark) || inherited.has(`broken ${path}`) || !changed.some(isOwn)) return [];
    const key = `node ${path}`;
    if (trouble !== 'stale') {
      const state = trouble === 'failing' ? 'fail after your edits' : 'your edits outdated';
      return {
        key,
        text: `${path} has recorded tests that ${state}: ${evidenceReason}`,
        command: 'spx check --changed',
      };
    }
    // The whole tree, since recording one node leaves its parent stale.
    const command = 'spx record --all --changed --allow-pending';
    const caveat = next?.endsWith('--prune')
      ? '. Bring back a test that is lost, or tell the person why it should go'
      : '';
    return { key, text: `${path} is stale: ${reasons.slice(0, 3).join(', ')}${caveat}`, command };
  });
}

/** Entries that this conversation passed, and whose evidence its own later edits outdated. */
async function outdatedPasses(
  project: Project,
  { list, features }: FeatureListing,
  { startedAt }: Conversation,
  isOwn: (file: string) => boolean,
): Promise<Problem[]> {
  const outdated = features.filter(
    ({ id, status, evidence }) =>
      status === 'passed' && evidence === 'outdated' && isOwn(receiptFile(list, id)),
  );
  if (outdated.length === 0) return [];
  const receiptOf = receiptReader(project.root, list);
  const code = (await codeReader(project, list))();
  return outdated.flatMap(({ id, kind, reason }) => {
    const { at = '', code: digest = '' } = receiptOf(id) ?? {};
    // A receipt that a checkout brought was not made here. Its time is to the second.
    if (Date.parse(at) < startedAt - 1000 || !filesChangedSince(project.root, digest, code)?.some(isOwn))
      return [];
    const verify = `spx feature verify ${shellQuote(id)}`;
    const command = kind === 'screenshot' ? `take and view a new screenshot, then ${verify}` : verify;
    return { key: `pass ${id}`, text: `${id} passed before your later edits: ${reason}`, command };
  });
}

function unfinished({ features }: FeatureListing): Problem[] {
  const pending = features.filter(({ status }) => status === 'pending');
  // What is left may all be waiting for entries that failed or are blocked.
  if (pending.every(({ waitsFor }) => waitsFor?.length)) return [];
  return pending.map(({ id, name }) => ({
    key: UNFINISHED + id,
    text: `${id} is pending: ${name}`,
    command: 'spx feature next',
  }));
}
