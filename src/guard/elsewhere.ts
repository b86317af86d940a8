/** The other checkouts that a command reaches into. Each has its own claims, and judges the call by itself. */
import { resolve } from 'node:path';
import { gitFolder } from '../project/guard-folder';
import { ask } from './jobs';
import { nearestExisting } from './place';
import { mentionsProtected } from './protected';
import { type Site, siteAt } from './watch';

const ENTERED = /(?<=(?:\bcd|\bpushd| -C) +["']?)[^\s"';&|()<>]+/g;
const PATH = /[^\s"';&|()<>=]+/g;

/** Only worktrees of the same repository and projects that are guarded already: a scratch copy is the agent's own. */
export function sitesReached(home: Site, cwd: string, command: string, folder: string = cwd): Site[] {
  const listNames = home.watch?.scope.listNames ?? [];
  const named = mentionsProtected(listNames, command)
    ? (command.match(PATH) ?? []).filter((word) => word.includes('/') && mentionsProtected(listNames, word))
    : [];
  const sites = new Map<string, Site>();
  for (const word of new Set(['.', ...(command.match(ENTERED) ?? []), ...named])) {
    const path = resolve(folder, word);
    if (path === cwd) continue;
    // A word need not be a path that can be looked at.
    const site = ask(() => siteAt(nearestExisting(path)));
    if (site && site.root !== home.root && (site.watch || isSameRepository(home, site)))
      sites.set(site.root, site);
  }
  return [...sites.values()];
}

function isSameRepository(...sites: [Site, Site]): boolean {
  const [a, b] = sites.map(({ root }) => gitFolder(root)?.replace(/\/worktrees\/[^/]+$/, ''));
  return a !== undefined && a === b;
}
