export type { Host } from './protected';
export { doctor, type DoctorResult, type HostHealth } from './setup/doctor';
export { init, type SetupOptions, uninstall } from './setup/parts';
