import { resolvePages } from '../resolve.js';
import { openingOf, type ScriptFile, type ScriptLinks, settledLinks } from './generator.js';

const INDEX_START = /^(package|module|type|member|tag)SearchIndex = \[/;
const LOADER = /createElem\(doc, tag, 'package-search-index\.js'\)/;
const ENTRY = /\{(?:"m":"([^"]*)",)?"l":"([^"]*)"(?:,"u(?:rl)?":"([^"]*)")?\}/g;

/**
 * Only the index of packages is read. Each package's summary page links to its types, so the other indexes, which run
 * to megabytes, would add no page.
 */
export function readJavadoc(script: ScriptFile): ScriptLinks | null {
  const opening = openingOf(script);
  if (LOADER.test(opening)) return settledLinks(resolvePages(['package-search-index.js'], script.url));
  const kind = INDEX_START.exec(opening)?.[1];
  if (kind === undefined) return null;
  if (kind !== 'package') return settledLinks([]);
  const pages = Array.from(script.code.matchAll(ENTRY), ([, module, name = '', page]) => {
    return page ?? `${module ? `${module}/` : ''}${name.replaceAll('.', '/')}/package-summary.html`;
  });
  return settledLinks(resolvePages(pages, script.url));
}
