/** Side-by-side timing. Contenders take turns, so that a busy machine slows them alike and ratios hold. */
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

export const CHECKOUT = resolve(import.meta.dirname, '../..');
export const SPX = join(CHECKOUT, 'dist/spx.cjs');

// Extra certificates add more to each Node start than most commands take, which would flatter every ratio.
const { NODE_EXTRA_CA_CERTS: _certificates, NODE_OPTIONS: _options, ...inherited } = process.env;
export const ENV: NodeJS.ProcessEnv = inherited;

export interface Contender {
  run(): unknown;
  /** Untimed, before each run. */
  prepare?(): unknown;
}

export interface Row {
  work: string;
  against: string;
  ms: number;
  againstMs: number;
  /** The highest ratio that meets the goal, where there is one. */
  target?: number;
}

/** Each file in `bench/suites/` exports one of these as `suite`. */
export type Suite = () => Promise<Row[]>;

export interface ProgramOptions {
  cwd: string;
  input?: string;
  env?: NodeJS.ProcessEnv;
  /** The exit codes that mean it did its work. Default: 0. */
  exits?: number[];
}

/** Runs a program to its end and gives its stdout. Timing one that failed would be meaningless, so that throws. */
export function execute(
  [program = '', ...args]: string[],
  { cwd, input, env, exits = [0] }: ProgramOptions,
): string {
  const result = spawnSync(program, args, {
    cwd,
    input,
    env: { ...ENV, ...env },
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (exits.includes(result.status ?? -1)) return result.stdout;
  throw new Error(`${program} ${args.join(' ')} exited ${result.status}\n${result.stdout}${result.stderr}`);
}

export function node(args: string[], options: ProgramOptions): Contender {
  return { run: () => execute([process.execPath, ...args], options) };
}

export function spx(args: string[], options: ProgramOptions): Contender {
  return node([SPX, ...args], options);
}

export const bareNode: Contender = node(['-e', '0'], { cwd: CHECKOUT });

/** The median milliseconds of each contender, after one untimed round. */
export async function race<Name extends string>(
  contenders: Record<Name, Contender>,
  rounds: number,
): Promise<Record<Name, number>> {
  const entries = Object.entries<Contender>(contenders).map(([name, contender]) => ({
    name,
    contender,
    times: [] as number[],
  }));
  for (let round = 0; round <= rounds; round++) {
    for (const { contender, times } of entries) {
      await contender.prepare?.();
      const start = performance.now();
      await contender.run();
      if (round > 0) times.push(performance.now() - start);
    }
  }
  return Object.fromEntries(entries.map(({ name, times }) => [name, median(times)])) as Record<Name, number>;
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? NaN;
}

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'spx-bench-')));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

/** A throwaway git repository with these files committed. */
export function scratchProject(files: Record<string, string>): string {
  const root = mkdtempSync(join(scratch, 'project-'));
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), text);
  }
  execFileSync('git', ['init', '--quiet'], { cwd: root });
  commitAll(root);
  return root;
}

export function commitAll(root: string): void {
  const identity = ['-c', 'user.name=bench', '-c', 'user.email=bench@example.invalid', '-c', 'gc.auto=0'];
  execFileSync('git', ['add', '--all'], { cwd: root });
  execFileSync('git', [...identity, 'commit', '--quiet', '--allow-empty', '--message', 'bench'], {
    cwd: root,
  });
}
