/**
 * A module is known by its real path, whatever links a resolver followed to reach it. So each link that leads
 * to a module, or to a folder above it, is taken to have been on the way.
 */
import { realpathSync } from 'node:fs';
import { groupBy } from '../project/collections';
import { unlessMissing } from '../project/files';
import type { Listing } from '../project/listing';
import { childPath, foldersUpwards, parentPath } from '../project/paths';
import type { Input } from './input';
import type { Snapshot } from './snapshot';

/** Gives the links that lead to an absolute path, each as it was when they were found. */
export type LinksTo = (path: string) => Input[];

/** Looks in each folder that holds the project's files, and among the packages installed there. */
export function findLinks(snapshot: Snapshot): LinksTo {
  const { listing } = snapshot;
  const folders = new Set([...new Set(listing.projectFiles().map(parentPath))].flatMap(foldersUpwards));
  const links = [...folders]
    .flatMap((folder) => linksIn(listing, folder))
    .filter((link) => listing.stat(link));
  const byTarget = groupBy(
    links.map((link) => snapshot.input('path', link)),
    ([, link]) => unlessMissing(() => realpathSync.native(listing.absolute(link))),
  );
  return (path) => foldersUpwards(path).flatMap((above) => byTarget.get(above) ?? []);
}

function linksIn(listing: Listing, folder: string): string[] {
  return (listing.entries(folder) ?? []).flatMap(([name, type]) => {
    const path = childPath(folder, name);
    if (/(^|\/)node_modules(\/@[^/]+)?$/.test(path)) return linksIn(listing, path);
    return type === 'link' ? [path] : [];
  });
}
