import { namesPage } from '../link-shape.js';
import { resolvePages } from '../resolve.js';
import { stringLiterals } from '../string-literals.js';
import { openingOf, type ScriptFile, type ScriptLinks, settledLinks } from './generator.js';

/** navtreeindexN.js, menudata.js and search/all_N.js: lists of pages, relative to the script. */
const PAGE_LIST = /^var (?:NAVTREEINDEX\d+ =\s*\{|menudata=\{children:|searchData=\s*\[)/m;
const TREE_START = /^var (\w+) =\s*\[\s*\[ "/m;
/** What follows the label in `[ "Label", "page.html", "child_script" ]`. Children may also be null or a list. */
const TREE_ROW = /", (?:"([^"\n]*)"|null), (?:"([^"\n]+)" \]|null|\[)/g;
const TREE_INDEX = /^var NAVTREEINDEX =\s*\[([^\]]*)/m;
const SEARCH_LETTERS = /^var indexSectionsWithContent =\s*\{\s*0: "([^\n]*)"/m;
/** With CREATE_SUBDIRS a child script lies two hashed folders below the root that its links start from. */
const HASHED_FOLDERS = /\/d[\da-f]\/d[\da-f]{2}\/[^/]*$/;

export function readDoxygen(script: ScriptFile): ScriptLinks | null {
  const opening = openingOf(script);
  if (PAGE_LIST.test(opening)) {
    return settledLinks(resolvePages(stringLiterals(script.code).filter(isPageReference).map(unmarked), script.url));
  }
  const letters = SEARCH_LETTERS.exec(opening)?.[1];
  if (letters !== undefined) return settledLinks(resolvePages(searchFiles(letters), script.url));
  const variable = TREE_START.exec(opening)?.[1];
  return variable !== undefined && isTreeVariable(variable, script.url) ? readTree(script) : null;
}

/** A child script keeps its rows in a variable with the name of its file. */
function isTreeVariable(variable: string, url: string): boolean {
  const fileName = /([^/]*)\.js$/.exec(new URL(url).pathname.slice(-256))?.[1]?.replaceAll('-', '_');
  return variable === 'NAVTREE' || variable === fileName || variable === `_${fileName}`;
}

function readTree({ code, url }: ScriptFile): ScriptLinks | null {
  const references: string[] = [];
  for (const [, page, childScript] of code.matchAll(TREE_ROW)) {
    // The same rows with a target frame in third place belong to a hand-written menu.
    if (childScript !== undefined && /^_(?:top|self|blank|parent)$/.test(childScript)) return null;
    if (page !== undefined) references.push(unmarked(page));
    if (childScript !== undefined) references.push(`${childScript}.js`);
  }
  if (references.length === 0) return null;
  const indexFiles = stringLiterals(TREE_INDEX.exec(code)?.[1] ?? '').map((_, number) => `navtreeindex${number}.js`);
  return settledLinks(resolvePages([...references, ...indexFiles], url.replace(HASHED_FOLDERS, '/')));
}

/** Section 0, "all", has one file for each initial letter. The other sections only repeat its entries. */
function searchFiles(letters: string): string[] {
  return Array.from(letters.replace(/\\(.)/g, '$1'), (_, number) => `all_${number.toString(16)}.js`);
}

/** These files also hold labels, and a label may end in a file name. */
function isPageReference(value: string): boolean {
  return value.includes('.') && !value.includes(' ') && namesPage(value);
}

/** A leading `^` marks a link that leaves the documentation. */
function unmarked(reference: string): string {
  return reference.startsWith('^') ? reference.slice(1) : reference;
}
