/** The shape of `verify`. Checked by hand, since `list` and `next` have no time to load a schema library. */
import { suggest } from '../../project/suggest';
import { type Fields, isFields } from './model';

export interface Fault {
  cause: string;
  hint: string;
}

/** For each kind, the keys that may go with it. */
type Shapes = Record<string, string[]>;

const CHECKS: Shapes = { run: ['timeout'], node: [], scenario: [], url: ['steps', 'timeout'] };
const STEPS: Shapes = {
  goto: [],
  click: [],
  fill: ['value'],
  select: ['value'],
  press: ['in'],
  expect: ['in'],
  absent: ['in'],
  visible: [],
};
const CHECK_HINT = 'Write {"run": CMD}, {"node": PATH}, {"scenario": ID} or {"url": URL, "steps": [...]}.';
const STEP_HINT =
  'Write steps such as {"click": SELECTOR}, {"fill": SELECTOR, "value": TEXT} and {"expect": TEXT, "in": SELECTOR}.';
const MAX_SECONDS = 2_000_000;

export function verifyFault(verify: unknown): Fault | undefined {
  const fault = shapeFault('verify', verify, CHECKS, CHECK_HINT);
  if (fault) return fault;
  const { steps = [], timeout = 1 } = verify as Fields;
  if (typeof timeout !== 'number' || timeout <= 0 || timeout > MAX_SECONDS) {
    return {
      cause: 'verify.timeout must be a number of seconds',
      hint: 'Write, for example, "timeout": 60.',
    };
  }
  if (!Array.isArray(steps)) return { cause: 'verify.steps must be a list', hint: STEP_HINT };
  return steps.map((step, i) => shapeFault(`verify.steps[${i}]`, step, STEPS, STEP_HINT)).find(Boolean);
}

function shapeFault(place: string, value: unknown, shapes: Shapes, hint: string): Fault | undefined {
  if (!isFields(value)) return { cause: `${place} must be an object`, hint };
  const keys = Object.keys(value);
  const kind = keys.find((key) => Object.hasOwn(shapes, key));
  const allowed = kind === undefined ? Object.keys(shapes) : [kind, ...(shapes[kind] ?? [])];
  const stray = keys.find((key) => !allowed.includes(key));
  if (stray !== undefined) {
    const company = kind === undefined ? '' : ` beside "${kind}"`;
    return { cause: `${place} cannot have "${stray}"${company}`, hint: `${suggest(stray, allowed)} ${hint}` };
  }
  if (kind === undefined) return { cause: `${place} is empty`, hint };
  const blank = [kind, 'in'].find(
    (key) => key in value && (typeof value[key] !== 'string' || !value[key].trim()),
  );
  if (blank !== undefined) return { cause: `${place}.${blank} must be text that is not empty`, hint };
  if (allowed.includes('value') && typeof value.value !== 'string') {
    return { cause: `${place} needs a "value" that is text`, hint };
  }
  return undefined;
}
