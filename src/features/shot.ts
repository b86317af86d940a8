import { usageError } from '../project/errors';
import type { Project } from '../project/project';
import { CONFIG_FILE } from '../project/root';
import { openBrowser } from './checks/browser';
import { noteShot } from './evidence/age';
import { codeReader } from './evidence/code';
import { saveImage } from './evidence/save-image';
import { liveEvidence } from './evidence/screenshots';
import { findFeature, loadList } from './list/load';
import { type EvidenceKind, evidenceKind, type Step } from './list/model';
import { verifyFault } from './list/verify-field';
import type { ListOption } from './locate';

export interface ShotOptions extends ListOption {
  id: string;
  /** Default: the app's own URL. */
  url?: string | undefined;
  /** Performed before the picture is taken. */
  steps?: readonly Step[] | undefined;
  fullPage?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

export interface ShotResult {
  /** The page worked, and viewing the picture would make it evidence. */
  ok: boolean;
  id: string;
  /** The kind of evidence that can pass the entry. */
  kind: EvidenceKind;
  /** Relative to the root. Absent if no page loaded. */
  screenshot?: string | undefined;
  reason?: string | undefined;
  output?: string | undefined;
}

/** Takes an entry's screenshot in a real browser. It changes no status. */
export async function shootFeature(project: Project, options: ShotOptions): Promise<ShotResult> {
  const list = loadList(project, options);
  const feature = findFeature(list, options.id);
  const { url = project.config.features?.app && '.', steps = [], fullPage } = options;
  if (url === undefined)
    throw usageError('a screenshot needs --url URL', `Or set features.app.url in ${CONFIG_FILE}.`);
  const fault = verifyFault({ url, steps });
  if (fault) throw usageError(fault.cause.replace(/^verify\./, ''), fault.hint);

  const browser = openBrowser(project, options.signal);
  const page = await browser.visit({ url, steps, fullPage }).finally(() => browser.close());
  const screenshot = saveImage(project.root, list.file, feature.id, page);
  const result = { id: feature.id, kind: evidenceKind(feature), screenshot: screenshot?.file };
  if (!page.passed) return { ok: false, ...result, reason: page.reason, output: page.output };
  if (feature.verify) return { ok: true, ...result };
  if (screenshot) noteShot(project.root, screenshot, (await codeReader(project, list.file))());
  const ifViewed = (await liveEvidence(project, list, () => true))(feature);
  return { ok: ifViewed.ok, ...result, reason: ifViewed.ok ? undefined : ifViewed.reason };
}
