/** How a recorder gets into a new process, and how it then hides from the code there. */
import { builtFile } from '../../project/package';
import { type Settings, SETTINGS_KEY } from './events';

export const PRELOAD: string = builtFile('preload.cjs');
const PRELOAD_OPTION = `--require ${JSON.stringify(PRELOAD)}`;

/** The environment for a Node process that is to be recorded. */
export function withRecorder(env: NodeJS.ProcessEnv, settings: Settings): NodeJS.ProcessEnv {
  const NODE_OPTIONS =
    env.NODE_OPTIONS === undefined ? PRELOAD_OPTION : `${PRELOAD_OPTION} ${env.NODE_OPTIONS}`;
  return { ...env, NODE_OPTIONS, [SETTINGS_KEY]: JSON.stringify(settings) };
}

/** Takes the settings out of this process, leaving its environment and options as they would be without spx. */
export function takeSettings(): Settings | undefined {
  const { env, execArgv } = process;
  const text = env[SETTINGS_KEY];
  delete env[SETTINGS_KEY];
  if (env.NODE_OPTIONS === PRELOAD_OPTION) delete env.NODE_OPTIONS;
  else if (env.NODE_OPTIONS?.startsWith(PRELOAD_OPTION))
    env.NODE_OPTIONS = env.NODE_OPTIONS.slice(PRELOAD_OPTION.length + 1);
  if (execArgv[1] === PRELOAD) execArgv.splice(0, 2);
  if (text !== undefined) return JSON.parse(text) as Settings;
  return process.getBuiltinModule('node:worker_threads').getEnvironmentData(SETTINGS_KEY) as
    | Settings
    | undefined;
}
