/** What a launch would start: this Node, nothing at all, or something that cannot be followed. */
import { closeSync, openSync, readSync } from 'node:fs';
import { basename, delimiter, dirname, resolve } from 'node:path';
import { which } from '../../project/which';
import { realPathOf } from './paths';

export interface Program {
  kind: 'node' | 'absent' | 'other';
  /** The paths that decide this. */
  tried: string[];
  /** It was looked for on PATH. */
  isSearched?: boolean;
}

const OTHER: Program = { kind: 'other', tried: [] };
const NODE_SCRIPT = '#!/usr/bin/env node\n';

export function identifyProgram(name: string, cwd: string, searchPath: string | undefined): Program {
  if (name === process.execPath) return { kind: 'node', tried: [] };
  const isSearched = !name.includes('/');
  const folders = isSearched ? searchPath?.split(delimiter) : [dirname(name)];
  if (!folders) return OTHER;
  const candidates = folders.map((folder) => resolve(cwd, folder, basename(name)));
  const found = candidates.find((path) => which(basename(path), dirname(path)));
  if (found === undefined) return { kind: 'absent', tried: candidates, isSearched };
  if (isThisNode(found)) return { kind: 'node', tried: [] };
  if (!isNodeScript(found) || !isThisNode(which('node', searchPath ?? ''))) return OTHER;
  return { kind: 'node', tried: candidates.slice(0, candidates.indexOf(found) + 1), isSearched };
}

function isThisNode(path: string | undefined): boolean {
  return path !== undefined && realPathOf(path) === realPathOf(process.execPath);
}

function isNodeScript(path: string): boolean {
  const [descriptor, start] = [openSync(path, 'r'), Buffer.alloc(NODE_SCRIPT.length)];
  try {
    readSync(descriptor, start);
    return start.toString() === NODE_SCRIPT;
  } finally {
    closeSync(descriptor);
  }
}
