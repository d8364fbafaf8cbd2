import { resolvePages, resolveWebUrl } from '../resolve.js';
import { stringLiterals } from '../string-literals.js';
import { captures, openingOf, type ScriptFile, type ScriptLinks, settledLinks } from './generator.js';

const SEARCH_INDEX = /^(?:var __index = )?\{\s*"config":\s*\{[^\]]{0,200}"lang":/;
const LOCATION = /"location":\s*("[^"]*")/g;
const SEARCH_LOADER = /joinUrl\(base_url, ?["']search\/worker\.js["']\)/;

/** search/main.js leads to search/search_index.json, whose locations start from the folder above. */
export function readMkDocs(script: ScriptFile): ScriptLinks | null {
  const opening = openingOf(script);
  if (SEARCH_LOADER.test(opening)) return settledLinks(resolvePages(['search_index.json'], script.url));
  if (!SEARCH_INDEX.test(opening)) return null;
  const locations = stringLiterals(captures(script.code, LOCATION).join());
  return settledLinks(resolvePages(locations, resolveWebUrl('../', script.url) ?? script.url));
}
