import { isCodeStyle } from '../html/hints.js';
import { type Element, isElement, LISTING_TAGS, type Node } from '../tree/element.js';
import { type Traits, traitsOf } from './class-names.js';
import { fenceFor, withoutInvisible } from './inline.js';
import { isUnread, isUnselectableNumber } from './unread.js';

const NO_LANGUAGE = /^(?:default|none|text|plain(?:text)?|sourcecode)$/;
/** Highlighters put this many wrappers around a listing, a table of line numbers included. */
const MAX_WRAPPERS = 7;

type Version = 'both' | 'old' | 'new';
type Sign = ' ' | '+' | '-';

/** What `diff` itself writes. A tag or an added entry of a list only looks like it. */
const OWN_SIGNS = { '+': /^(?:\+|[>!](?: |$))/, '-': /^(?:-|[<!](?: |$))/ };

export function isListing(element: Element, traits: Traits): boolean {
  if (LISTING_TAGS.has(element.tag) || (traits.isCodeBlock && /^(?:div|blockquote)$/.test(element.tag))) return true;
  if (element.tag === 'table') return element.listings === 0 && (hasLineNumbers(element) || isPatch(element));
  if (traits.isFragment) return element.elements.some((child) => traitsOf(child).isLine);
  if (!isBox(element) || element.listings + element.headings + element.tables > 0) return false;
  return isCodeStyle(element.attribute('style') ?? '') || hasOnlyLines(element);
}

const isBox = ({ tag }: Element): boolean => tag === 'div' || tag === 'main';

/** The listings of gitweb and coverage.py have no name of their own. */
function hasOnlyLines({ children }: Element): boolean {
  const isLine = (node: Element): boolean =>
    isNumberedLine(node) ||
    (node.tag === 'div' && node.className === 'pre' && !node.find(({ tag }) => tag === 'a' || tag === 'p'));
  const fits = (node: Node): boolean => (isElement(node) ? isLine(node) : node.trim() === '');
  return children.every(fits) && children.filter(isElement).length > 1;
}

/** coverage.py's, from which the extractor has taken the number. */
function isNumberedLine({ tag, children: [number, code] }: Element): boolean {
  const hasParts = tag === 'p' && isElement(number) && isElement(code);
  return hasParts && number.className === 'n' && number.characters === 0 && code.className === 't';
}

/** cgit's, which is one cell of lines. Other tables of that name set two versions side by side. */
const isPatch = (table: Element): boolean =>
  table.className === 'diff' && table.find(({ tag, className }) => tag === 'div' && className === 'hunk') !== undefined;

/** A table that sets line numbers beside code: a row for each line, or one row of two listings. */
export function hasLineNumbers(table: Element): boolean {
  if (table.tables > 0) return false;
  const cell = table.find(({ tag }) => tag === 'td');
  if (!cell || cell.characters * 2 > table.characters || !/^[\d\s]*$/.test(cell.text)) return false;
  if (traitsOf(cell).isLineNumber || isNumberColumn(cell)) return true;
  // The extractor empties a cell of numbers.
  const [, code, third] = cell.parent?.elements ?? [];
  if (cell.characters > 0 || !code || third) return false;
  return traitsOf(code).isCodeCell || (code.listings === 1 && table.listings === 1);
}

/** An indented line of code that has other columns beside it, as in a blame. */
export function isLineInCell(element: Element): boolean {
  const cell = element.tag === 'code' ? element.parent : undefined;
  return cell?.tag === 'td' && traitsOf(cell).isCodeCell && /^[ \t]/.test(element.text);
}

/** The first of two cells of code, which counts up by one. */
export function isNumberColumn(cell: Element): boolean {
  const cells = cell.listings === 1 && cell.parent?.listings === 2 ? cell.parent.elements : [];
  if (cells.length !== 2 || cells[0] !== cell || cells[1]?.listings !== 1) return false;
  if (cell.parent?.parent?.listings !== 2) return false;
  const numbers = cell.text.trim().split(/\s+/);
  return numbers.every((number, at) => /^\d+$/.test(number) && Number(number) === Number(numbers[0]) + at);
}

/** White space that lays out the markup of a table or of lines, and is no part of the code in it. */
function isBetweenTags(text: string, parent: Element): boolean {
  if (parent.tag === 'div') return text === '\n' && parent.children.length > 1 && traitsOf(parent).isLine;
  if (parent.tag !== 'td') return /^t(?:able|body|r)$/.test(parent.tag);
  return text.trim() === '' && parent.children.length <= 3 && parent.elements[0]?.tag === 'code';
}

/** Collects each line as it was and as it is, since some listings mark what was added and removed by style alone. */
class ListingReader {
  private readonly lines: [old: string, now: string][] = [];
  private old = '';
  private now = '';
  private isMarked = false;

  constructor(private readonly listing: Element) {}

  read(): string[] {
    this.readChildren(this.listing, 'both');
    this.endLine();
    const lines = this.lines.flatMap(([old, now]): [sign: Sign, line: string][] => {
      if (old === now) return [[' ', now]];
      const versions: [Sign, string][] = [
        ['-', old],
        ['+', now],
      ];
      return versions.filter(([, line]) => line.trim() !== '');
    });
    const hasOwnSigns = !this.isMarked || lines.every(([sign, line]) => sign === ' ' || OWN_SIGNS[sign].test(line));
    return lines.map(([sign, line]) => (hasOwnSigns || line === '' ? line : sign + line));
  }

  private readChildren(parent: Element, version: Version): void {
    const isOuterBox = parent === this.listing && isBox(parent);
    const isFragment = isOuterBox && traitsOf(parent).isFragment;
    const isMadeOfLines = isFragment || (isOuterBox && hasOnlyLines(parent));
    const title = parent === this.listing && titleOf(parent);
    let lineStart = -1;
    for (const node of parent.children) {
      if (!isElement(node)) {
        if (!isMadeOfLines && !isBetweenTags(node, parent)) this.add(node, version);
        continue;
      }
      const traits = traitsOf(node);
      if ((isFragment && !traits.isLine) || node === title) continue;
      if (traits.isLine || node.tag === 'tr') {
        // Lines that are blocks by style alone have nothing between them.
        if (lineStart === this.lines.length) this.endLine();
        lineStart = this.lines.length;
      }
      this.readElement(node, traits, version);
    }
  }

  private readElement(element: Element, traits: Traits, outer: Version): void {
    const { tag } = element;
    if (tag === 'br') this.endLine();
    if (isUnread(element, traits) || isUnselectableNumber(element)) return;
    const version = tag === 'ins' || traits.sign === '+' ? 'new' : tag === 'del' || traits.sign === '-' ? 'old' : outer;
    this.isMarked ||= version !== 'both';
    this.readChildren(element, version);
    if (element.isBlock && tag !== 'td' && this.old + this.now !== '') this.endLine();
  }

  private add(text: string, version: Version): void {
    const parts = /[\r\n]/.test(text) ? text.split(/\r\n?|\n/) : [text];
    for (const [at, part] of parts.entries()) {
      if (at > 0) this.endLine();
      if (version !== 'new') this.old += part;
      if (version !== 'old') this.now += part;
    }
  }

  private endLine(): void {
    this.lines.push([this.old, this.now]);
    this.old = this.now = '';
  }
}

/** Some highlighters put a listing's title inside its `pre`, before the code. */
export function titleOf({ children: [first, second] }: Element): Element | undefined {
  const isTitle = isElement(first) && first.isBlock && /caption|title|filename/i.test(first.className);
  return isTitle && isElement(second) && second.tag === 'code' ? first : undefined;
}

/** The text of a listing, with its white space. */
export function codeOf(listing: Element): string {
  // A no-break space at the end of a line only gives an empty one its height.
  const lines = new ListingReader(listing).read().map((line) => (line.endsWith('\u00a0') ? line.slice(0, -1) : line));
  const code = withoutInvisible(lines.join('\n')).replaceAll('\u00a0', ' ').trimEnd();
  return code.slice(code.lastIndexOf('\n', code.search(/\S/)) + 1);
}

export function fenced(code: string, listing: Element): string {
  const fence = fenceFor(code, 3);
  return `${fence}${languageOf(listing)}\n${code}\n${fence}`;
}

function* wrappersOf(listing: Element): Generator<Element> {
  let wrapper = listing.parent;
  for (let count = 0; wrapper && wrapper.headings === 0 && count < MAX_WRAPPERS; count++, wrapper = wrapper.parent) {
    if (wrapper.listings <= 2) yield wrapper;
  }
}

/** Highlighters name the language on the `code` element, the `pre`, or a wrapper. */
function languageOf(listing: Element): string {
  for (const element of [
    listing.children.find((node) => isElement(node) && node.tag === 'code'),
    listing,
    ...wrappersOf(listing),
  ]) {
    if (!isElement(element)) continue;
    const named = element.attribute('data-language') ?? element.attribute('data-lang') ?? traitsOf(element).language;
    const language = named?.toLowerCase();
    if (language && /^[\w+#-]{1,30}$/.test(language) && !NO_LANGUAGE.test(language)) return language;
  }
  return '';
}

/** The badge on a listing's box, which says no more than its fence does. */
export function isLanguageLabel(element: Element, traits: Traits): boolean {
  const { parent } = element;
  const box = parent?.listings === 1 ? parent : parent?.parent;
  if (box?.listings !== 1 || element.characters > 60 || element.listings > 0) return false;
  if (!/^(?:div|span|figcaption)$/.test(element.tag)) return false;
  if (box.headings > 0 || box.children.length > 12 || !/^(?:div|figure)$/.test(box.tag)) return false;
  if (parent?.tag === 'p' || (parent?.children.length ?? 0) > 12) return false;
  if (traits.isLanguageLabel) return true;
  const listing = box.find(({ tag }) => LISTING_TAGS.has(tag));
  const label = element.text.trim().toLowerCase();
  return listing !== undefined && label !== '' && label === languageOf(listing);
}
