/** Loaded with `--require` into every Node process and thread of a test run. */
import { takeSettings } from '../inputs/recorder/handover';
import { startRecorder } from '../inputs/recorder/recorder';
import { watchJest } from './jest/inside';
import { watchNodeTest } from './node/inside';
import { watchVitest } from './vitest/inside';

const settings = takeSettings();

/** For spx's own drivers, which run in the runner's first process. */
export const log: ReturnType<typeof startRecorder> | undefined = settings && startRecorder(settings);

if (log && settings?.runner === 'vitest') watchVitest(log);
if (log && settings?.runner === 'jest') watchJest(log);
if (log && settings?.runner === 'node') watchNodeTest(log);
