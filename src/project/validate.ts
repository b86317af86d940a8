import * as v from 'valibot';
import { SpxError } from './errors';
import { suggest } from './suggest';
import type { KeyPath, YamlDocument } from './yaml';

/** An object that refuses unknown keys, and suggests the key that was probably meant. */
export function closedObject<const Entries extends v.ObjectEntries>(
  entries: Entries,
): v.StrictObjectSchema<Entries, v.ErrorMessage<v.StrictObjectIssue>> {
  return v.strictObject(entries, (issue) => {
    if (issue.expected === 'never') {
      return `unknown key ${issue.received}. ${suggest(String(issue.input), Object.keys(entries))}`;
    }
    return issue.expected === 'Object' ? `expected keys and values, found ${issue.received}` : 'is missing';
  });
}

/** A list, or one value standing for a list of one. */
export function oneOrMore<Input, Output>(
  item: v.GenericSchema<Input, Output>,
): v.GenericSchema<Input | Input[], Output[]> {
  return v.pipe(
    v.union([v.array(item), item]),
    v.transform((value) => (Array.isArray(value) ? value : [value]) as Output[]),
  );
}

function describeKeyPath(path: KeyPath): string {
  return path.map((key, i) => (typeof key === 'number' ? `[${key}]` : i === 0 ? key : `.${key}`)).join('');
}

/** The document's value if it fits the schema. Otherwise an error with the file, line and key. */
export function validate<Schema extends v.GenericSchema>(
  schema: Schema,
  document: YamlDocument,
  hint?: string,
): v.InferOutput<Schema> {
  const result = v.safeParse(schema, document.value, {
    abortEarly: true,
    message: (issue) => `expected ${issue.expected ?? issue.type}, found ${issue.received}`,
  });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const path = (issue.path ?? []).map((item) => item.key as string | number);
  const cause = path.length > 0 ? `${describeKeyPath(path)}: ${issue.message}` : issue.message;
  throw new SpxError('SPX_INVALID', cause, { file: document.file, line: document.lineOf(path), hint });
}
