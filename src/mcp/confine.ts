/** A client may have no shell and no file tools. The server must not become either for the rest of the machine. */
import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Step } from '../features/list/model';
import { usageError } from '../project/errors';
import { isInside } from '../project/paths';
import type { Project } from '../project/project';
import { findSuite } from '../scenarios/suite/find';

/** A suite holds commands, so only the project's own may be started. */
export function requireSuiteOfProject(project: Project, suite: string): void {
  const path = realpathSync.native(resolve(project.root, findSuite(project, { suite })));
  if (!isInside(project.root, path))
    throw usageError(`${suite} is outside the project`, 'Name a suite inside it.');
}

/** A browser shows any file that it is sent to, and a page that is a file can be left by a relative address. */
export function requirePagesOfProject(
  { config }: Project,
  url: string | undefined,
  steps: readonly Step[] = [],
): void {
  const isServed = config.features?.app !== undefined || isWebAddress(url ?? '');
  const moves = steps.flatMap((step) => ('goto' in step ? step.goto : []));
  const [outside] = [
    ...(url === undefined || isWebAddress(url) || isPathOfProject(url) ? [] : [url]),
    ...moves.filter((move) => !isWebAddress(move) && !(isServed ? isRelative(move) : staysBelow(move))),
  ];
  if (outside === undefined) return;
  throw usageError(
    `${outside} is outside the project`,
    "Give an http or https URL, or a path in the project's app.",
  );
}

function isWebAddress(address: string): boolean {
  return /^(https?:\/\/|localhost:\d+(\/|$))/i.test(address) && URL.canParse(address);
}

/** A first page is looked up as a file before it is read as an address, so it must pass as both. */
function isPathOfProject(url: string): boolean {
  return staysBelow(url.replace(/^\//, '')) && !url.split(/[/\\]/).includes('..');
}

function isRelative(address: string): boolean {
  return !URL.canParse(address);
}

/** Tried against two folders, since an address could leave one and come back by its name. */
function staysBelow(address: string): boolean {
  return ['file:///a/', 'file:///b/'].every(
    (base) => URL.canParse(address, base) && new URL(address, base).href.startsWith(base),
  );
}
