import { builtFile } from '../../project/package';
import { isInstalled, testScriptWords } from '../manifest';
import type { Runner } from '../runner';

/** Node's options that change how test files load, and which of them take the next word as their value. */
const LOADING_OPTION =
  /^(--(import|require|loader|conditions|env-file|experimental-(?!test-cov|test-iso)|no-experimental-|expose-gc|enable-source-maps|test-force-exit|test-timeout)|-[rC]$)/;
const TAKES_VALUE =
  /^(--(import|require|loader|experimental-loader|conditions|env-file|test-timeout)|-[rC])$/;

export const runner: Runner = {
  recorder: 'preload',
  prepare({ cwd, files, rule }, root) {
    const words = testScriptWords(root, cwd, /\s--test\b/);
    const fromScript = words.filter(
      (word, at) => LOADING_OPTION.test(word) || TAKES_VALUE.test(words[at - 1] ?? ''),
    );
    const options = rule?.args ?? fromScript;
    const hasLoader = options.some((option) => /^(--import|--require|-r|--.*loader|--.*-types)/.test(option));
    const needsTsx = words.includes('tsx') || files.some((file) => /\.([cm]?ts|[jt]sx)$/.test(file));
    const tsx = needsTsx && !hasLoader && isInstalled('tsx', cwd) ? ['--import', 'tsx'] : [];
    return (job) => ({
      command: [process.execPath, builtFile('node-driver.cjs'), job.folder, ...tsx, ...options],
    });
  },
};
