/** The shape of a suite file. Scalars arrive as they were written, so an id of `007` or `1.10` survives. */
import * as v from 'valibot';
import { seconds, text } from '../../project/config/fields';
import { serversByName } from '../../project/config/scenarios';
import { closedObject } from '../../project/validate';
import { errorMessage } from '../../project/errors';
import { isRecord, parsePath } from '../judge/json';
import { compileRegex } from '../judge/regex';
import { fillPattern, VARIABLE_NAME } from '../judge/variables';

/** A list, or one value standing for a list of one. Unlike a union, it keeps the path of an error inside. */
function list<Output>(item: v.GenericSchema<unknown, Output>): v.GenericSchema<unknown, Output[]> {
  const [many, one] = [
    v.array(item),
    v.pipe(
      item,
      v.transform((value) => [value]),
    ),
  ];
  return v.lazy((value) => (Array.isArray(value) ? many : one));
}

/** A mapping, or plain text standing for the mapping's main key. */
function shorthand<Output>(
  key: string,
  schema: v.GenericSchema<unknown, Output>,
): v.GenericSchema<unknown, Output> {
  return v.pipe(
    v.unknown(),
    v.transform((value): unknown => (typeof value === 'string' ? { [key]: value } : value)),
    schema,
  );
}

function parsedBy(parse: (source: string) => unknown): v.RawCheckAction<string> {
  return v.rawCheck(({ dataset, addIssue }) => {
    try {
      if (dataset.typed) parse(dataset.value);
    } catch (error) {
      addIssue({ message: errorMessage(error) });
    }
  });
}

const string = v.string(({ received }) => `expected text, found ${received}. Put the text in quotes.`);
const name = v.pipe(string, v.regex(/\S/, 'must not be empty'));
const mapping = v.custom<Record<string, unknown>>(isRecord, 'expected keys and values');

/** An empty list of things to look for would hold for every response. */
function several<Output>(item: v.GenericSchema<unknown, Output>): v.GenericSchema<unknown, Output[]> {
  return v.pipe(list(item), v.nonEmpty('must not be empty'));
}

function atLeastOne<Output extends object>(
  schema: v.GenericSchema<unknown, Output>,
): v.GenericSchema<unknown, Output> {
  return v.pipe(
    schema,
    v.check((value) => Object.keys(value).some((key) => key !== 'tool'), 'names nothing to expect'),
  );
}

const textChecks = {
  contains: v.optional(several(string)),
  not_contains: v.optional(several(string)),
  // A variable's value is not known yet, and any value is escaped, so a stand-in proves the pattern.
  regex: v.optional(
    several(
      v.pipe(
        string,
        parsedBy((pattern) => compileRegex(fillPattern(pattern, () => '1'))),
      ),
    ),
  ),
  equals: v.optional(string),
  json: v.optional(
    several(
      shorthand(
        'path',
        closedObject({ path: v.pipe(name, parsedBy(parsePath)), value: v.optional(v.unknown()) }),
      ),
    ),
  ),
};

const toolOutput = atLeastOne(closedObject({ tool: v.optional(name), ...textChecks }));

const expectation = atLeastOne(
  closedObject({
    ...textChecks,
    exit_code: v.optional(
      v.pipe(string, v.regex(/^\d{1,3}$/, 'expected a whole number'), v.transform(Number)),
    ),
    tool_called: v.optional(
      several(shorthand('tool', closedObject({ tool: name, arguments: v.optional(mapping) }))),
    ),
    tool_output: v.optional(several(shorthand('contains', toolOutput))),
  }),
);

const SECONDS_PER_UNIT: Record<string, number> = { ms: 0.001, s: 1, m: 60 };
const DURATION = /^(\d*\.?\d+) ?(ms|s|m)?$/;

const duration = v.pipe(
  string,
  v.regex(DURATION, 'expected seconds, such as 30, or a time such as 500ms or 2m'),
  v.transform((written) => parseFloat(written) * (SECONDS_PER_UNIT[DURATION.exec(written)?.[2] ?? 's'] ?? 1)),
  seconds,
);

const test = closedObject({
  id: name,
  description: v.nullish(string),
  category: v.nullish(string),
  tags: v.nullish(list(string)),
  setup: v.nullish(list(string)),
  action: v.optional(name),
  run: v.optional(name),
  mcp: v.optional(closedObject({ server: v.optional(text), tool: name, arguments: v.nullish(mapping) })),
  expect: v.nullish(list(shorthand('contains', expectation))),
  save_as: v.nullish(v.pipe(string, v.regex(VARIABLE_NAME, 'expected a name without spaces, braces or $'))),
  depends_on: v.nullish(list(name)),
  timeout: v.nullish(duration),
});

const ignored = v.optional(v.unknown());

export const testList = several(test);

export const suiteFile = v.pipe(
  mapping,
  // Such keys hold YAML anchors, or stand in for comments in JSON.
  v.transform((file) => Object.fromEntries(Object.entries(file).filter(([key]) => !/^(x-|[_.$])/.test(key)))),
  closedObject({
    tests: testList,
    servers: v.nullish(serversByName),
    version: ignored,
    name: ignored,
    description: ignored,
    metadata: ignored,
    generated_by: ignored,
  }),
);

export type WrittenTest = v.InferOutput<typeof test>;
export type WrittenExpectation = v.InferOutput<typeof expectation>;
export type WrittenTextChecks = Omit<v.InferOutput<typeof toolOutput>, 'tool'>;
