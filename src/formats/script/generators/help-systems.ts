// The tables of contents that help authoring tools write. Their links start from the root of the help system.
import { findCandidates } from '../candidates.js';
import { namesPage } from '../link-shape.js';
import { resolvePages, resolveWebUrl } from '../resolve.js';
import { stringLiterals } from '../string-literals.js';
import { captures, openingOf, type ScriptFile, type ScriptLinks, settledLinks } from './generator.js';

const FLARE_SYSTEM = /^\s*var xmlHelpSystemData\b/;
const FLARE_TOC = /^\s*define\(\{\s*"?numchunks"?:\s*(\d{1,4}),\s*"?prefix"?:\s*['"]([^'"]+)/;
const FLARE_CHUNK = /^\s*define\(\{\s*['"][^\n]{1,500}?['"]:\s*\{\s*"?i"?:\s*\[/;
const ROBOHELP_TOC = /^\s*\(function\(\) ?\{\s*var toc = +\[/;
const ROBOHELP_BOOK = /"key":\s*"(toc\d+)"/g;
const ROBOHELP_PAGE = /"url":\s*("[^"]*")/g;

/** MadCap Flare: Data/HelpSystem.js names Data/Tocs/Name.js, which counts the chunk files that list the topics. */
export function readFlare(script: ScriptFile): ScriptLinks | null {
  const opening = openingOf(script);
  if (FLARE_SYSTEM.test(opening)) {
    const named = captures(opening, / (?:DefaultUrl|Toc)=\\?"([^"\\]+)/g);
    return linksFrom(named, '../', script);
  }
  const [, count, prefix] = FLARE_TOC.exec(opening) ?? [];
  if (count !== undefined) {
    const chunks = Array.from({ length: Number(count) }, (_, number) => `${prefix}${number}.js`);
    return linksFrom(chunks, './', script);
  }
  if (!FLARE_CHUNK.test(opening)) return null;
  const topics = stringLiterals(script.code).filter((value) => value.startsWith('/') && namesPage(value));
  return linksFrom(
    topics.map((topic) => `.${topic}`),
    '../../',
    script,
  );
}

/** Adobe RoboHelp: whxdata/toc.new.js lists topics and books, and each book has a file of its own. */
export function readRoboHelp(script: ScriptFile): ScriptLinks | null {
  const { code, url } = script;
  const opening = openingOf(script);
  if (/^\s*gXMLBuffer ?= ?"/.test(opening) && url.includes('/whxdata/')) {
    const topics = findCandidates(code).map(({ reference }) => reference);
    const books = captures(code, / src=\\"(toc\d+\.js)\\"/g).map((file) => `whxdata/${file}`);
    return linksFrom([...topics.filter(namesPage), ...books], '../', script);
  }
  if (!ROBOHELP_TOC.test(opening) || !code.includes('rh.model.publish')) return null;
  const topics = stringLiterals(captures(code, ROBOHELP_PAGE).join());
  const books = captures(code, ROBOHELP_BOOK).map((key) => `whxdata/${key}.new.js`);
  return linksFrom([...topics, ...books], '../', script);
}

function linksFrom(references: string[], folder: string, { url }: ScriptFile): ScriptLinks {
  return settledLinks(resolvePages(references, resolveWebUrl(folder, url) ?? url));
}
