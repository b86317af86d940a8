/** Which of the commands that `npm test` runs before the runner make what the tests load. Linters and the like do not. */
import { basename, dirname, resolve } from 'node:path';
import { parseLeniently, textsIn } from '../inputs/json-configs';
import { readText, withoutBom } from '../project/files';
import type { Step } from './script-steps';

const BUILD_WORD =
  /(?<![a-z])(pre|post|re)?(build|compile|transpile|bundle|generate|codegen|prepare|prepack)(?![a-z])/i;
const BUILDER =
  /^(tsup|tsdown|tshy|unbuild|bunchee|pkgroll|microbundle|rollup|rolldown|webpack|esbuild|babel|swc|make|gulp)$/;
const CHECKER =
  /lint|^(prettier|biome|oxfmt|dprint|xo|standard|knip|attw|tsd|cspell|size-limit|mocha|ava|tap|playwright|cypress)$/;
/** These clear old output away, or put assets beside the new. */
const FILE_TOOL = /^(rm|rimraf|del|del-cli|premove|cp|cpy|ncp|copyfiles|mkdirp?|mv|ln|chmod|shx)$/;
/** Words that only start the program that matters. */
const LAUNCHER = /^(npx|pnpx|bunx|npm|pnpm|yarn|bun|run|exec|(cross-)?env|-.*|\w+=.*)$/s;

type Call = Step['calls'][number];

export function buildSteps(given: Step[]): Step[] {
  const steps = given.map(withTurboBuild);
  const building = new Set(steps.filter(({ calls, cwd }) => calls.some((call) => builds(call, cwd))));
  const movesFiles = ({ calls }: Step): boolean =>
    calls.some((call) => FILE_TOOL.test(programOf(call))) &&
    calls.every((call) => FILE_TOOL.test(programOf(call)) || /^(test|\[|true|echo)$/.test(programOf(call)));
  return building.size > 0 ? steps.filter((step) => building.has(step) || movesFiles(step)) : [];
}

function programOf({ words }: Call): string {
  return basename(words.find((word) => !LAUNCHER.test(word)) ?? '');
}

function builds(call: Call, cwd: string): boolean {
  const [program, { words, scripts }] = [programOf(call), call];
  if (CHECKER.test(program) || words.includes('--watch')) return false;
  // A build may only copy files. That a file tool names a folder `build` says nothing.
  if (FILE_TOOL.test(program)) return scripts.some((name) => BUILD_WORD.test(name));
  if (/^ts(c|go)$/.test(program)) return emits(words, cwd);
  const names = words.filter((word) => !word.startsWith('-')).map((word) => basename(word));
  return BUILDER.test(program) || [...scripts, ...names].some((name) => BUILD_WORD.test(name));
}

/** `tsc` is as often there only to check types. */
function emits(words: string[], cwd: string): boolean {
  const flag = words.findIndex((word) => /^--noEmit$/i.test(word));
  if (flag !== -1) return words[flag + 1] === 'false';
  const given = words.find((_, at) => /^(-p|--project)$/.test(words[at - 1] ?? '')) ?? '.';
  return !saysNoEmit(resolve(cwd, given, given.endsWith('.json') ? '' : 'tsconfig.json'), 5);
}

function saysNoEmit(path: string, depth: number): boolean {
  const config = readJson(path);
  const { noEmit } = (config.compilerOptions ?? {}) as { noEmit?: unknown };
  if (noEmit !== undefined || depth === 0) return noEmit === true;
  const saysSo = (link: string): boolean =>
    [link, `${link}.json`, `${link}/tsconfig.json`].some(
      (form) => form.endsWith('.json') && saysNoEmit(resolve(dirname(path), form), depth - 1),
    );
  const references = textsIn(config.references);
  return references.length > 0 ? references.every(saysSo) : textsIn(config.extends).some(saysSo);
}

/** `turbo run test` builds first where its config says so. */
function withTurboBuild(step: Step): Step {
  if (!step.calls.some((call) => programOf(call) === 'turbo' && call.words.includes('test'))) return step;
  const { tasks } = readJson(`${step.cwd}/turbo.json`) as { tasks?: { test?: { dependsOn?: unknown } } };
  if (!textsIn(tasks?.test?.dependsOn).some((task) => /^\^?build$/.test(task))) return step;
  const words = ['turbo', 'run', 'build'];
  return { ...step, line: words.join(' '), calls: [{ words, scripts: [] }] };
}

function readJson(path: string): Record<string, unknown> {
  return parseLeniently(withoutBom(readText(path) ?? ''));
}
