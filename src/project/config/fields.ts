import * as v from 'valibot';
import { oneOrMore } from '../validate';

/** An optional config key. The description goes into the JSON Schema, where editors show it. */
export function setting<Input, Output>(
  schema: v.GenericSchema<Input, Output>,
  description: string,
): v.OptionalSchema<v.GenericSchema<Input, Output>, undefined> {
  return v.pipe(v.optional(schema), v.description(description));
}

export const text = v.pipe(v.string(), v.nonEmpty('must not be empty'));
export const texts = oneOrMore(text);
export const seconds = v.pipe(v.number(), v.gtValue(0), v.maxValue(2_000_000));
