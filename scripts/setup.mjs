// Installs whatever the build and the tests need and is not there yet, then builds. Plain JavaScript,
// because it runs before anything is installed.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';

const TOOLCHAINS = 'test/toolchains';

function succeeds(command, stdio = 'ignore', cwd = '.') {
  return spawnSync(command, { shell: true, stdio, cwd }).status === 0;
}

function run(command, cwd = '.') {
  console.log(`$ ${command}${cwd === '.' ? '' : `  (in ${cwd})`}`);
  if (!succeeds(command, 'inherit', cwd)) process.exit(1);
}

function installPackages(folder) {
  const modified = (file) => statSync(join(folder, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (modified('node_modules/.package-lock.json') < modified('package-lock.json')) {
    run('npm ci --ignore-scripts --loglevel=error', folder);
  }
}

/** Prefers Debian's package where it can be installed without asking for a password. */
function installProgram(debianPackage, otherwise) {
  const hasApt = process.getuid?.() === 0 && succeeds('apt-get --version');
  run(hasApt ? `apt-get update -qq && apt-get install -y -qq ${debianPackage}` : otherwise);
}

async function installTestTools() {
  for (const name of readdirSync(TOOLCHAINS)) {
    if (existsSync(join(TOOLCHAINS, name, 'package.json'))) installPackages(join(TOOLCHAINS, name));
  }
  const venv = `${TOOLCHAINS}/.venv`;
  const pythons = [`${venv}/bin/python`, 'python3', '/usr/bin/python3'];
  if (!pythons.some((python) => succeeds(`${python} -m pytest --version`))) {
    installProgram(
      'python3-pytest python3-venv',
      `python3 -m venv ${venv} && ${venv}/bin/pip install pytest`,
    );
  }
  const { chromium } = await import('playwright-core');
  if (
    !succeeds('command -v chromium || command -v google-chrome') &&
    !existsSync(chromium.executablePath())
  ) {
    installProgram('chromium', 'npx playwright-core install chromium');
  }
  const actionlint = resolve(TOOLCHAINS, '.actionlint');
  if (!succeeds('command -v actionlint') && !existsSync(join(actionlint, 'bin/actionlint'))) {
    const fromConda = `micromamba create -y -q -p '${actionlint}' -c conda-forge actionlint shellcheck`;
    const fromSource = `GOBIN='${actionlint}/bin' go install github.com/rhysd/actionlint/cmd/actionlint@latest`;
    if (succeeds('command -v micromamba')) run(fromConda);
    else
      run(
        succeeds('command -v go') ? fromSource : 'echo "Install actionlint, which the tests use." && false',
      );
  }
  if (!succeeds('command -v jq')) installProgram('jq', 'echo "Install jq, which the tests use." && false');
}

installPackages('.');
if (!process.argv.includes('--build-only')) await installTestTools();
run('npm run --silent prepare');
