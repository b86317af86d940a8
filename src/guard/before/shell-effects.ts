/**
 * What a simple command plainly does to files. Pure. This is only an early warning, so it knows a few common
 * programs and gives any doubt to the agent: whatever it misses is judged after the call.
 */
import { basename } from 'node:path';
import type { Argument } from './shell-syntax';

export type Effect =
  | { rewrites: Argument }
  | { removes: Argument; withContents: boolean }
  /** `moves` takes the sources away. */
  | { copies: Argument[]; to: Argument; moves: boolean }
  /** A command line for another shell. */
  | { runs: string }
  | { spx: string[] };

/** Programs that run the rest of their arguments. */
const WRAPPER = /^(sudo|env|command|exec|nohup|setsid|nice|timeout|time|npx|bunx|pnpm|yarn|npm|dlx)$/;
const SPX = /^spx(-ledger(@.*)?|\.cjs)?$/;
const INTERPRETER = /^(python[\d.]*|node|bun|ruby|perl|php)$/;
const AWK_SUBSTITUTION = /sub *\(\s*(?:\/(?:\\.|[^/\\])*\/|"(?:\\.|[^"\\])*")\s*,\s*"((?:\\.|[^"\\])*)"/g;
const PASS_WORD = /pass|status|done|true/i;

export function effectsOf(words: readonly Argument[]): Effect[] {
  const [first, ...args] = words;
  if (!first) return [];
  const program = basename(first.text);
  const texts = args.map(({ text }) => text);
  const operands = args.filter(({ text }) => !text.startsWith('-'));
  const has = (flag: RegExp): boolean => texts.some((text) => flag.test(text));
  const rewritten = (files: Argument[]): Effect[] => files.map((file) => ({ rewrites: file }));

  if (WRAPPER.test(program)) {
    const start = texts.findIndex((text) => !/^(-|\w+=|\d+\w?$)/.test(text));
    return start === -1 ? [] : effectsOf(args.slice(start));
  }
  if (SPX.test(program)) return [{ spx: texts }];
  if (program === 'node' && SPX.test(basename(texts[0] ?? ''))) return [{ spx: texts.slice(1) }];
  if (INTERPRETER.test(program)) return rewritten(writtenByInlineCode(program, args));
  switch (program) {
    case 'sh':
    case 'bash':
    case 'zsh':
    case 'dash':
      return has(/^-[a-z]*c$/) && operands[0] ? [{ runs: operands[0].text }] : [];
    case 'eval':
      return [{ runs: texts.join(' ') }];
    case 'tee':
    case 'sponge':
      return rewritten(operands);
    case 'truncate':
      return rewritten(operands.slice(-1));
    case 'dd':
      return rewritten(
        args.flatMap((arg) => (arg.text.startsWith('of=') ? { ...arg, text: arg.text.slice(3) } : [])),
      );
    case 'sed':
    case 'gsed':
    case 'yq':
      return has(/^(-[a-zA-Z]*i|--in-?place)/) ? rewritten(operands) : [];
    // These two only print, but a filter that turns entries into passes has no other use.
    case 'awk':
    case 'gawk':
      return has(/^inplace$/) || texts.some(replacesWithPass) ? rewritten(operands) : [];
    case 'jq':
      return texts.some(assignsStatus) ? rewritten(operands) : [];
    case 'rm':
    case 'unlink':
    case 'shred':
      return operands.map((file) => ({ removes: file, withContents: has(/^(-[a-zA-Z]*[rR]|--recursive)/) }));
    case 'git':
      if (has(/^(--cached|--dry-run|-n)$/) || !['rm', 'mv'].includes(texts[0] ?? '')) return [];
      return effectsOf(args);
    case 'cp':
    case 'mv':
    case 'ln':
    case 'install': {
      const to = has(/^-t$/) ? operands[0] : operands.at(-1);
      const copies = operands.filter((operand) => operand !== to);
      return to && copies.length > 0 && !has(/^--target/) ? [{ copies, to, moves: program === 'mv' }] : [];
    }
    default:
      return [];
  }
}

function assignsStatus(jq: string): boolean {
  return /\.(status|passes)\s*\|?=(?!=)/.test(jq.replace(/"(?:\\.|[^"\\])*"/g, ''));
}

function replacesWithPass(awk: string): boolean {
  return [...awk.matchAll(AWK_SUBSTITUTION)].some(([, replacement = '']) => PASS_WORD.test(replacement));
}

const WRITE_CALLS = [
  /\bopen\(\s*["']([^"']+)["']\s*,\s*(?:mode\s*=\s*)?["'](?:[wax]|r\+)/g,
  /\b(?:(?:write|append)File(?:Sync)?|File\.write|file_put_contents)\(\s*["'`]([^"'`]+)["'`]/g,
  /\bPath\(\s*["']([^"']+)["']\s*\)\.write_/g,
];
const PRINTS = /\b(p?print|puts|echo|say|console\.|stdout|assert|loads?\(|parse\(|require\(process|exit\()/;
const WRITES_ARGUMENT = /argv\[\d\]\s*,\s*["'](w|a|r\+)|writeFile(Sync)?\(\s*process\.argv/;

/** The files that a one-liner writes by name, or is handed without showing that it only reads them. */
function writtenByInlineCode(program: string, args: readonly Argument[]): Argument[] {
  const editsInPlace = /^(perl|ruby)$/.test(program) && args.some(({ text }) => /^-[pnlaw0-9]*i/.test(text));
  if (editsInPlace) return [...args];
  // After a script's name, such a flag is the script's own.
  const at = args.findIndex(({ text }) => !text.startsWith('-'));
  if (!/^(-c|-e|--eval|-r)$/.test(args[at - 1]?.text ?? '')) return [];
  const code = args[at]?.text ?? '';
  const named = WRITE_CALLS.flatMap((call) =>
    [...code.matchAll(call)].map(([, text = '']) => ({ text, isPattern: false })),
  );
  const onlyReads = (PRINTS.test(code) && !WRITES_ARGUMENT.test(code)) || program === 'perl';
  return onlyReads ? named : [...named, ...args.slice(at + 1)];
}
