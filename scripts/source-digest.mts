import { hash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';

const files = readdirSync('src', { recursive: true, encoding: 'utf8' }).filter((file) =>
  /\.(ts|py)$/.test(file),
);
const source = files.toSorted().map((file) => readFileSync(`src/${file}`, 'utf8'));

/** Tells this build of spx from any other. */
export const SOURCE_DIGEST: string = hash('sha256', source.join()).slice(0, 16);
