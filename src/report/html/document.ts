/** One file that needs nothing else. Users' text reaches it only as JSON, which the script sets as text. */
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { builtFile } from '../../project/package';
import { type Claims, headline } from '../claim';
import type { Report } from '../model';
import { originOf, sourcesOf } from '../origin';
import { reportMarkdown } from '../report-markdown';
import type { PageData } from './data';
import { picturesOf } from './pictures';
import { STYLES } from './styles';

export function reportHtml(report: Report, claims: Claims, root: string | undefined): string {
  const { project, features, summary } = report;
  const pictures = root !== undefined && features ? picturesOf(root, features) : [];
  const data: PageData = {
    project,
    origin: originOf(report),
    sources: sourcesOf(report),
    claims,
    pictures,
  };
  const script = `(() => {${readFileSync(builtFile('report-page.cjs'), 'utf8')}\n})();`;
  const policy = `default-src 'none'; img-src data:; style-src '${digest(STYLES)}'; script-src '${digest(script)}'`;
  // The plain text is for viewers that block scripts. It comes last, so that elsewhere it is never laid out.
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeText(`${project}: ${headline(summary)}`)}</title>
<link rel="icon" href="data:,">
<style>${STYLES}</style>
</head>
<body>
<script type="application/json" id="data">${JSON.stringify(data, withoutColours).replaceAll('<', '\\u003c')}</script>
<script>${script}</script>
<pre id="plain">${escapeText(reportMarkdown(report, claims))}</pre>
</body>
</html>
`;
}

function withoutColours(_key: string, value: unknown): unknown {
  return typeof value === 'string' && value.includes('\x1b') ? stripVTControlCharacters(value) : value;
}

function escapeText(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
}

function digest(source: string): string {
  return `sha256-${createHash('sha256').update(source).digest('base64')}`;
}
