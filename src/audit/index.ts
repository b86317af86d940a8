export { audit, type AuditOptions, type AuditResult } from './audit';
export type { AuditFinding, Remark, Rule } from './findings';
export { installMergeDriver, uninstallMergeDriver } from './merge/install';
