import { resolvePages, resolveWebUrl } from '../resolve.js';
import { stringLiterals } from '../string-literals.js';
import { openingOf, type ScriptFile, type ScriptLinks, settledLinks } from './generator.js';

const SEARCH_INDEX = /^\s*Search\.setIndex\(/;
/** Keys have no quotes before Sphinx 5. Before 1.5 there is only `filenames`, without extensions. */
const DOCUMENT_NAMES = [/[{,]\s*"?docnames"?:\s*\[(?=")/, /[{,]\s*"?filenames"?:\s*\[(?=")/];
const OPTIONS = /^\s*(?:var|const) DOCUMENTATION_OPTIONS = \{/;

export function readSphinx(script: ScriptFile): ScriptLinks | null {
  const opening = openingOf(script);
  if (SEARCH_INDEX.test(opening)) return readSearchIndex(script);
  if (!OPTIONS.test(opening)) return null;
  // Every page loads _static/documentation_options.js, while some themes reach the search page only by a form.
  const builder = /BUILDER: '(\w+)'/.exec(opening)?.[1] ?? 'html';
  if (builder.endsWith('singlehtml')) return settledLinks([]);
  const suffix = /FILE_SUFFIX: '([^']*)'/.exec(opening)?.[1] ?? '.html';
  return settledLinks(resolvePages([builder.endsWith('dirhtml') ? '../search/' : `../search${suffix}`], script.url));
}

function readSearchIndex({ code, url, pageBase }: ScriptFile): ScriptLinks {
  const names = documentNames(code).map((name) => name.replace(/[%?#:\\]/g, encodeURIComponent));
  const resolve = (path: string): string => resolveWebUrl(`./${path}`, url) ?? url;
  const asFiles = names.map((name) => resolve(`${name}.html`));
  const asFolders = names.map((name) => resolve(`${name}/`.replace(/(^|\/)index\/$/, '$1')));
  // The index does not name its builder, but dirhtml puts the search page in a folder too.
  const isDirhtml = pageBase !== undefined && /\/search\/(?:index\.html)?(?:[?#]|$)/.test(pageBase);
  return { settled: [], readings: isDirhtml ? [asFolders, asFiles] : [asFiles, asFolders] };
}

function documentNames(code: string): string[] {
  for (const key of DOCUMENT_NAMES) {
    const match = key.exec(code);
    if (match === null) continue;
    const start = match.index + match[0].length;
    return stringLiterals(code.slice(start, code.indexOf('"]', start) + 1));
  }
  return [];
}
