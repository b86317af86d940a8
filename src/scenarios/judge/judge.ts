import type { Expectation, Scenario } from '../suite/model';
import { clip, excerpt } from './excerpt';
import { RegexFailure } from './regex';
import { maskerFor } from './secrets';
import { type Capture, checkText, type Context, type Finding, type Subject } from './text';
import { checkTools, type ToolCall } from './tools';
import { createVariables, lookupFor, missingVariables, type Variables } from './variables';

/** The state file is read at every step, so it keeps only this many characters of a response. */
const RESPONSE_KEPT = 4000;

/** What came of performing a test. */
export interface Observation extends Subject {
  /** Of a command. An MCP tool's error counts as 1. */
  exitCode?: number | undefined;
  /** `undefined` where nobody could see the calls. */
  toolCalls?: ToolCall[] | undefined;
  /** Why there is no proper response. The test then fails, whatever the text says. */
  error?: string | undefined;
  /** Added to the reasons if the test fails. */
  remark?: string | undefined;
}

export interface Verdict {
  /** One line for each reason. None means that the test passed. */
  failures: string[];
  /** Shortened, with secrets masked. */
  response: string;
  /** The value for `save_as`. */
  captured?: string | undefined;
}

export function judge(test: Scenario, observation: Observation, variables: Variables): Verdict {
  const findings = findingsFor(test, observation, variables);
  const captures = findings.flatMap((finding) => finding.captures ?? []);
  const first = (source: Capture['from']): string | undefined =>
    captures.find(({ from }) => from === source)?.value;
  const captured = first('named group') ?? first('group') ?? first('json');
  // What a failing test captured is not saved, but it is no less secret.
  const fresh = test.saveAs !== undefined && captured !== undefined ? { [test.saveAs]: captured } : {};
  const mask = maskerFor(variables, createVariables(fresh));
  const failures = findings.flatMap(({ failure }) => failure?.(mask) ?? []);
  if (failures.length > 0 && observation.remark) failures.push(observation.remark);
  return { failures, response: clip(mask(observation.text), RESPONSE_KEPT), captured };
}

function findingsFor(test: Scenario, observation: Observation, variables: Variables): Finding[] {
  const missing = missingVariables(test, variables);
  if (missing.length > 0) {
    return missing.map((name) => ({
      failure: () => `the variable \${${name}} is missing: the test that should have saved it did not`,
    }));
  }
  const { error, text, exitCode, toolCalls } = observation;
  if (error !== undefined) {
    return [
      { failure: (mask) => clip(mask(error), 1000) + (text.trim() && `. Output: ${excerpt(mask(text))}`) },
    ];
  }
  const expects = (kind: Expectation['kind']): boolean =>
    test.expect.some((written) => written.kind === kind);
  if (test.task.kind === 'action' && !text.trim() && !toolCalls?.length && !expects('equals')) {
    return [{ failure: () => 'the response is empty' }];
  }
  const implied: Expectation[] = exitCode && !expects('exit_code') ? [{ kind: 'exit_code', code: 0 }] : [];
  const context = { lookup: lookupFor(test, variables), saveAs: test.saveAs };
  const findings: Finding[] = [];
  try {
    for (const expectation of [...implied, ...test.expect])
      findings.push(check(expectation, test, observation, context));
  } catch (thrown) {
    // Stopping at the first runaway pattern bounds how long the state stays locked.
    if (!(thrown instanceof RegexFailure)) throw thrown;
    findings.push({ failure: (mask) => clip(mask(thrown.message), 1000) });
  }
  return findings;
}

function check(
  expectation: Expectation,
  test: Scenario,
  observation: Observation,
  context: Context,
): Finding {
  if (expectation.kind === 'tool_called' || expectation.kind === 'tool_output') {
    return checkTools(expectation, observation.toolCalls, context);
  }
  if (expectation.kind !== 'exit_code') return checkText(expectation, observation, context);

  const { exitCode, text } = observation;
  if (exitCode === expectation.code) return {};
  const wanted = `expected exit code ${expectation.code}`;
  if (exitCode === undefined)
    return { failure: () => `${wanted}, but an agent's reply has none. Use run for a command` };
  const mismatch =
    test.task.kind === 'mcp' && expectation.code === 0
      ? 'the tool returned an error'
      : `${wanted}, got ${exitCode}`;
  return { failure: (mask) => mismatch + (text.trim() && `: ${excerpt(mask(text))}`) };
}
