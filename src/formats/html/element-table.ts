import { decodeReferences } from './references.js';

/** assembly/html/tree/kinds.ts says which elements are of each kind. From `button` on they are blocks. */
export const KIND = {
  inline: 0,
  code: 1,
  anchor: 2,
  void: 3,
  root: 4,
  superscript: 5,
  subscript: 6,
  rubyText: 7,
  definition: 8,
  label: 9,
  noscript: 10,
  foreign: 11,
  math: 12,
  player: 13,
  custom: 14,
  button: 15,
  select: 16,
  option: 17,
  tableSection: 18,
  tableRow: 19,
  cell: 20,
  paragraph: 21,
  heading1: 22,
  heading2: 23,
  heading3: 24,
  heading4: 25,
  heading5: 26,
  heading6: 27,
  item: 28,
  term: 29,
  description: 30,
  preformatted: 31,
  quote: 32,
  figure: 33,
  caption: 34,
  summary: 35,
  section: 36,
  block: 37,
  list: 38,
  terms: 39,
  table: 40,
  form: 41,
  article: 42,
  main: 43,
  header: 44,
  footer: 45,
  aside: 46,
  nav: 47,
  dialog: 48,
} as const;

/** A mark is the value of an attribute: an id or anchor name, or an address. */
export const MARK = { id: 0, permalink: 1, pageLink: 2, fileLink: 3, media: 4 } as const;

const ROW_WORDS = 14;
const MARK_WORDS = 4;

export const isHeading = (kind: number): boolean => kind >= KIND.heading1 && kind <= KIND.heading6;

/**
 * A page's elements as rows of numbers, in document order, so that a parent comes before its children. Row 0 is the
 * whole page. Inline elements have a row only if their attributes give hints, and so have the plain blocks inside a list's entry.
 */
export class ElementTable {
  readonly length: number;
  readonly markCount: number;
  private ids: Set<string> | undefined;

  constructor(
    private readonly rows: Int32Array,
    private readonly marks: Int32Array,
    /** The markup, as UTF-8. */
    readonly page: Buffer,
    readonly isXhtml: boolean,
  ) {
    this.length = rows.length / ROW_WORDS;
    this.markCount = marks.length / MARK_WORDS;
  }

  kind(row: number): number {
    return this.rows[row * ROW_WORDS] as number;
  }

  /** Bits of `HINT`. */
  hints(row: number): number {
    return this.rows[row * ROW_WORDS + 1] as number;
  }

  /** The root is its own parent. */
  parent(row: number): number {
    return this.rows[row * ROW_WORDS + 2] as number;
  }

  /** The first row that is not inside it: its next sibling, if it has one. */
  next(row: number): number {
    return this.rows[row * ROW_WORDS + 3] as number;
  }

  /** In bytes of `page`, with its tags. */
  markupStart(row: number): number {
    return this.rows[row * ROW_WORDS + 4] as number;
  }

  markupEnd(row: number): number {
    return this.rows[row * ROW_WORDS + 5] as number;
  }

  /** The start of its markup, for what the rows do not tell. */
  markupHead(row: number, mostBytes: number, encoding: 'latin1' | 'utf8' = 'latin1'): string {
    const start = this.markupStart(row);
    return this.page.toString(encoding, start, Math.min(this.markupEnd(row), start + mostBytes));
  }

  /** An index into the scan's text. */
  textStart(row: number): number {
    return this.rows[row * ROW_WORDS + 6] as number;
  }

  textEnd(row: number): number {
    return this.rows[row * ROW_WORDS + 7] as number;
  }

  /** The bytes of its text, which weigh scripts more evenly than characters do. */
  size(row: number): number {
    return this.rows[row * ROW_WORDS + 8] as number;
  }

  /** Those of them in links to other pages. */
  linkSize(row: number): number {
    return this.rows[row * ROW_WORDS + 9] as number;
  }

  /** Those in links to places on this page. */
  localLinkSize(row: number): number {
    return this.rows[row * ROW_WORDS + 10] as number;
  }

  links(row: number): number {
    return this.rows[row * ROW_WORDS + 11] as number;
  }

  /** The first mark at or after its start, which is its own id if it has one. */
  firstMark(row: number): number {
    return this.rows[row * ROW_WORDS + 12] as number;
  }

  /** A hash of its class, and of a container's id. */
  nameHash(row: number): number {
    return this.rows[row * ROW_WORDS + 13] as number;
  }

  markType(mark: number): number {
    return this.marks[mark * MARK_WORDS] as number;
  }

  /** In bytes of `page`. */
  markStart(mark: number): number {
    return this.marks[mark * MARK_WORDS + 1] as number;
  }

  /** Where its element starts in the scan's text. */
  markTextAt(mark: number): number {
    return this.marks[mark * MARK_WORDS + 3] as number;
  }

  /** The first mark at or after a byte of `page`, or `markCount`. */
  firstMarkFrom(byte: number): number {
    let low = 0;
    for (let high = this.markCount; low < high; ) {
      const middle = (low + high) >> 1;
      if (this.markStart(middle) < byte) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  hasId(id: string): boolean {
    if (!this.ids) {
      this.ids = new Set();
      for (let mark = 0; mark < this.markCount; mark++)
        if (this.markType(mark) === MARK.id) this.ids.add(this.markValue(mark));
    }
    return this.ids.has(id);
  }

  markValue(mark: number): string {
    const value = this.page.toString('utf8', this.markStart(mark), this.marks[mark * MARK_WORDS + 2]);
    return value.includes('&') ? decodeReferences(value, true) : value;
  }
}
