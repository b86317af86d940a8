export type { Config } from './project/config/schema';
export { SpxError } from './project/errors';
export { openProject, type Project } from './project/project';
export * from './tree/index';
export * as features from './features/index';
export * as scenarios from './scenarios/index';
export * from './guard/index';
export * from './audit/index';
export * as reports from './report/index';
