import * as z from 'zod';
import type { Project } from '../project/project';
import type { Line } from '../report/lines';

export interface Call {
  project: Project;
  /** Aborts when the client cancels the call or goes away. */
  signal: AbortSignal;
  onProgress: (progress: { done: number; total?: number }) => void;
}

export interface Answer {
  /** The result's `ok`. A claim that does not hold is an answer, not an error. */
  ok: boolean;
  lines: Line[];
  /** A PNG. */
  image?: Buffer | undefined;
}

export interface Tool {
  title: string;
  description: string;
  /** It runs nothing and changes no claim, so a client need not ask before calling it. */
  readOnly: boolean;
  input: z.ZodObject;
  run(input: Record<string, unknown>, call: Call): Promise<Answer>;
}

interface Definition<Shape extends z.ZodRawShape> extends Omit<Tool, 'input' | 'run'> {
  input: Shape;
  run(input: z.output<z.ZodObject<Shape>>, call: Call): Promise<Answer>;
}

/** An argument that a tool does not declare, such as `prune`, is refused and not passed over. */
export function defineTool<Shape extends z.ZodRawShape>(tool: Definition<Shape>): Tool {
  return { ...tool, input: z.strictObject(tool.input) } as Tool;
}

export function answer<Result extends { ok: boolean }>(
  result: Result,
  render: (result: Result) => Line[],
): Answer {
  return { ok: result.ok, lines: render(result) };
}
