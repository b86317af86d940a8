import { closedObject } from '../validate';
import { setting, text } from './fields';

export const scenariosSection = closedObject({
  suite: setting(text, 'The default suite. Default: tests/functional/tests.yaml or .json.'),
});
