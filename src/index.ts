export type { Config } from './project/config/schema';
export { SpxError } from './project/errors';
export { openProject, type Project } from './project/project';
