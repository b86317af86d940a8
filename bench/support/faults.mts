/** Seeded faults for JavaScript and TypeScript source. */
import { parseSync, Visitor } from 'oxc-parser';

export interface Fault {
  kind: string;
  start: number;
  end: number;
  replacement: string;
}

const OPPOSITES: Record<string, string> = {
  '===': '!==',
  '!==': '===',
  '<': '>=',
  '<=': '>',
  '>': '<=',
  '>=': '<',
  '+': '-',
  '-': '+',
  '*': '/',
  '&&': '||',
  '||': '&&',
};

/** Every place in a file where a fault could go, at the top level as well as in functions. */
export function possibleFaults(file: string, text: string): Fault[] {
  const faults: Fault[] = [];
  const replace = (
    kind: string,
    { start, end }: { start: number; end: number },
    replacement: string,
  ): void => {
    faults.push({ kind, start, end, replacement });
  };
  const swapOperator = (node: {
    operator: string;
    left: { end: number };
    right: { start: number };
  }): void => {
    const [start, end, opposite] = [node.left.end, node.right.start, OPPOSITES[node.operator]];
    if (opposite)
      replace('operator', { start, end }, text.slice(start, end).replace(node.operator, opposite));
  };
  const negate = ({ test }: { test: { start: number; end: number } }): void =>
    replace('condition', test, `!(${text.slice(test.start, test.end)})`);
  new Visitor({
    BinaryExpression: swapOperator,
    LogicalExpression: swapOperator,
    IfStatement: negate,
    ConditionalExpression: negate,
    ReturnStatement({ argument }) {
      if (argument) replace('result', argument, ` void (${text.slice(argument.start, argument.end)})`);
    },
    Literal(node) {
      if (typeof node.value === 'number') replace('number', node, String(node.value + 1));
    },
    FunctionDeclaration({ body }) {
      if (body) replace('throw', { start: body.start + 1, end: body.start + 1 }, 'throw new Error();');
    },
  }).visit(parseSync(file, text).program);
  return faults;
}

/** The same seed gives the same picks on every machine. */
export function seededPicker(seed: number): <Item>(items: readonly Item[]) => Item | undefined {
  let state = seed;
  return (items) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return items[Math.floor((state / 2 ** 32) * items.length)];
  };
}
