import * as v from 'valibot';
import { CONFIG_FILE } from '../root';
import { closedObject, validate } from '../validate';
import { parseYaml } from '../yaml';
import { featuresSection } from './features';
import { setting } from './fields';
import { scenariosSection } from './scenarios';
import { runnerRule, testsSection, treeSection } from './tree';

/** Every key is optional, so `{}` is the default config and a project without one loads no parser. */
export const configSchema = closedObject({
  tree: setting(treeSection, 'Where the nodes are.'),
  runners: setting(
    v.array(runnerRule),
    'Which runner takes which files. The first match wins over detection.',
  ),
  tests: setting(testsSection, 'How test files are judged and reused.'),
  features: setting(featuresSection, 'The feature list and how it is verified.'),
  scenarios: setting(scenariosSection, 'Scripted suites.'),
  done: setting(
    v.picklist(['touched', 'all']),
    'touched: an agent may stop once the claims it touched hold. all: also no feature may be pending.',
  ),
});

export type Config = v.InferOutput<typeof configSchema>;

export function parseConfig(text: string): Config {
  const document = parseYaml(text, CONFIG_FILE, 'typed');
  return validate(configSchema, { ...document, value: document.value ?? {} });
}
