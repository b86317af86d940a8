/** Only a proven claim is a pass. One that is neither proven nor failing is skipped, with the reason. */
import { capitalized, type Claim, type Claims, KINDS } from './claim';
import { type JUnitCase, junitDocument } from './junit';
import type { Report } from './model';

export function reportJUnit({ generatedAt }: Report, claims: Claims): string {
  const suites = KINDS.filter((kind) => claims[kind].length > 0).map((kind) => ({
    name: kind,
    timestamp: generatedAt,
    cases: claims[kind].flatMap((claim) => (kind === 'tests' ? nodeCases(claim) : testCase(claim, kind))),
  }));
  return junitDocument('spx', suites);
}

/** A case for each file, and one for the node where it has more to say than they do, such as that it is stale. */
function nodeCases(node: Claim): JUnitCase[] {
  const { id, verdict, fails = false, isGroup, files = [] } = node;
  const isToldByFile = files.some((file) => file.verdict === verdict && file.fails === fails);
  return [...(isGroup || isToldByFile ? [] : [node]), ...files].map((claim) => testCase(claim, id));
}

function testCase(claim: Claim, classname: string): JUnitCase {
  const { id, title, verdict, state, reasons, fails, output, durationMs } = claim;
  const failure = verdict === 'open' || verdict === 'unverified' ? 'error' : 'failure';
  const why = reasons.join('; ') || output?.split('\n')[0];
  return {
    name: title && title !== id ? `${id}: ${title}` : id,
    classname,
    outcome: verdict === 'proven' ? 'passed' : fails ? failure : 'skipped',
    message: [capitalized(state) + (why ? `: ${why}` : ''), fails && output].filter(Boolean).join('\n'),
    output: fails ? undefined : output,
    durationMs,
  };
}
