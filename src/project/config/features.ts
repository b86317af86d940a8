import { closedObject } from '../validate';
import { setting, text } from './fields';

export const featuresSection = closedObject({
  list: setting(text, 'The feature list, where it is not in one of the usual places.'),
});
