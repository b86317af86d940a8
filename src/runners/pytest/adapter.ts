import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { SpxError } from '../../project/errors';
import { writableLocalPath } from '../../project/local-state';
import { builtFile } from '../../project/package';
import type { Runner } from '../runner';
import { findPython } from './python';

/** The driver's exit code when the interpreter has no pytest. */
const NO_PYTEST = 97;

export const runner: Runner = {
  recorder: 'driver',
  prepare({ cwd, files, rule }, root) {
    const named = rule?.python?.includes('/') ? resolve(root, rule.python) : rule?.python;
    const python = named ?? findPython(root, cwd);
    const notInstalled = (cause: string): SpxError =>
      new SpxError('SPX_NO_RUNNER', cause, {
        file: files[0],
        hint: "Install pytest into the project's virtualenv: python3 -m venv .venv && .venv/bin/pip install pytest",
      });
    if (python === undefined) throw notInstalled('needs Python, and none was found');
    const config = rule?.config === undefined ? [] : ['-c', resolve(root, rule.config)];
    const compiled = writableLocalPath(root, 'transforms', 'python');
    mkdirSync(compiled, { recursive: true });
    return (job) => ({
      command: [python, builtFile('spx_pytest.py'), compiled, job.folder, ...config],
      // Compiled files would show up in `git status`.
      env: { PYTHONDONTWRITEBYTECODE: '1' },
      readReport({ exitCode }) {
        if (exitCode === NO_PYTEST) throw notInstalled(`needs pytest, which ${python} does not have`);
        return [];
      },
    });
  },
};
