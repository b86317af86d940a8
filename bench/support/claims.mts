/** The files of projects that have claims already. They are written directly, as the runs would take minutes. */
import { blobId } from '../../src/project/hash';
import { formatRecord } from '../../src/tree/record-format';

export const TEST = "require('node:test')('passes', () => {});\n";
/** In a tree of any size. */
export const FIRST_STORY = 'spx/0-area.capability/0-part.feature/0-case.story';

/** Capabilities of 100 nodes: nine features of ten stories each. Every node has a test and is recorded. */
export function recordedTree(nodes: number): Record<string, string> {
  const files: Record<string, string> = {};
  const tests = [{ file: 'a.test.js', passed_at: '2026-01-01T00:00:00Z', blob: blobId(TEST), cases: 1 }];
  const addNode = (path: string, [children = [], ...deeper]: string[][]): string => {
    const descendants = children.map((name) => ({
      path: name,
      record_blob: addNode(`${path}/${name}`, deeper),
    }));
    files[`${path}/tests/a.test.js`] = TEST;
    return blobId((files[`${path}/test-record.yaml`] = formatRecord({ tests, descendants })));
  };
  for (const capability of numbered(nodes / 100, 'area.capability'))
    addNode(`spx/${capability}`, [numbered(9, 'part.feature'), numbered(10, 'case.story')]);
  return files;
}

function numbered(length: number, name: string): string[] {
  return Array.from({ length }, (_, i) => `${i}-${name}`);
}

/** `fieldsOf` adds to an entry, or overrides its fields. */
export function featureList(length: number, fieldsOf: (index: number) => object = () => ({})): string {
  const tests = Array.from({ length }, (_, i) => ({
    id: `T${i}`,
    name: `Feature ${i}`,
    description: `The page for feature ${i} shows what it should`,
    status: 'pending',
    ...fieldsOf(i),
  }));
  return JSON.stringify({ tests }, null, 2);
}

export function actionSuite(length: number): string {
  const tests = Array.from(
    { length },
    (_, i) => `- { id: t${i}, action: Add record ${i}, expect: Created }\n`,
  );
  return tests.join('');
}
