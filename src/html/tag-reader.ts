import * as ascii from './ascii.js';
import { type ElementKind, elementKinds, UNKNOWN_ELEMENT } from './elements.js';
import * as trie from './name-trie.js';

const { isSpace, wordHas, wordsOf } = ascii;
const { buildNameTrie, END_OF_NAME, START_OF_NAME, UNKNOWN_NAME } = trie;

/** The attributes that the scanner looks at. Each number is a bit in a mask, so they stay under 31. */
export const ATTRIBUTE = {
  href: 1,
  src: 2,
  rel: 3,
  type: 4,
  alt: 5,
  name: 6,
  property: 7,
  'http-equiv': 8,
  content: 9,
  lang: 10,
  'xml:lang': 11,
  'xlink:href': 12,
  data: 13,
  poster: 14,
  srcset: 15,
  style: 16,
  shadowrootmode: 17,
  encoding: 18,
  color: 19,
  face: 20,
  size: 21,
  'on*': 22,
} as const;

export type Attribute = (typeof ATTRIBUTE)[keyof typeof ATTRIBUTE];

const HANDLER = ATTRIBUTE['on*'];
const DOUBLE_QUOTE = 0x22;
const SINGLE_QUOTE = 0x27;
const SLASH = 0x2f;
const EQUALS = 0x3d;
const GREATER_THAN = 0x3e;

/** Reads one tag at a time by the HTML tokenizer's rules. Values are kept as places in the page, not as strings. */
export class TagReader {
  element: ElementKind = UNKNOWN_ELEMENT;
  nameStart = 0;
  nameEnd = 0;
  isSelfClosing = false;
  /** The start and end of each `on...` value in turn. It is up to date only if the tag has one. */
  handlers: number[] = [];

  /** The page being read, for reading four bytes at once. */
  words = wordsOf(Buffer.alloc(0));

  private present = 0;
  private readonly spans = new Int32Array(64);
  private readonly elements = buildNameTrie(elementKinds(), UNKNOWN_ELEMENT, '\t\n\f\r />');
  private readonly attributes = buildNameTrie<number>(new Map(Object.entries(ATTRIBUTE)), 0, '\t\n\f\r />=');

  has(attribute: Attribute): boolean {
    return (this.present & (1 << attribute)) !== 0;
  }

  hasKnownAttributes(): boolean {
    return this.present !== 0;
  }

  valueStart(attribute: Attribute): number {
    return this.spans[attribute * 2] as number;
  }

  valueEnd(attribute: Attribute): number {
    return this.spans[attribute * 2 + 1] as number;
  }

  /** Reads from the first letter of the name. Returns the place after `>`, or -1 if the page ends first. */
  read(page: Buffer, nameStart: number): number {
    const { steps, values } = this.elements;
    const end = page.length;
    let state = START_OF_NAME;
    let byte = 0;
    let at = nameStart;
    for (; at < end; at++) {
      byte = page[at] as number;
      const next = steps[(state << 8) | byte] as number;
      if (next === END_OF_NAME) break;
      state = next;
    }
    this.element = values[state] as ElementKind;
    this.nameStart = nameStart;
    this.nameEnd = at;
    this.present = 0;
    this.isSelfClosing = false;
    return byte === GREATER_THAN ? at + 1 : this.readAttributes(page, at);
  }

  private readAttributes(page: Buffer, from: number): number {
    const { steps, values } = this.attributes;
    const end = page.length;
    let at = from;
    while (at < end) {
      const first = page[at++] as number;
      if (first === GREATER_THAN) return at;
      if (isSpace(first)) continue;
      if (first === SLASH) {
        this.isSelfClosing = at < end && page[at] === GREATER_THAN;
        continue;
      }
      let state = first === EQUALS ? UNKNOWN_NAME : (steps[(START_OF_NAME << 8) | first] as number);
      for (; at < end; at++) {
        const next = steps[(state << 8) | (page[at] as number)] as number;
        if (next === END_OF_NAME) break;
        state = next;
      }
      at = this.readValue(page, at, values[state] as number);
    }
    return -1;
  }

  private readValue(page: Buffer, afterName: number, attribute: number): number {
    const end = page.length;
    let at = afterName;
    while (at < end && isSpace(page[at] as number)) at++;
    let start = at;
    let quotes = 0;
    if (at < end && page[at] === EQUALS) {
      at++;
      while (at < end && isSpace(page[at] as number)) at++;
      const quote = at < end ? (page[at] as number) : 0;
      if (quote === DOUBLE_QUOTE || quote === SINGLE_QUOTE) {
        quotes = 1;
        start = at + 1;
        const { words } = this;
        at = start;
        while (at + 4 <= end && !wordHas(words.getInt32(at, true), quote)) at += 4;
        while (at < end && page[at] !== quote) at++;
      } else {
        start = at;
        while (at < end && page[at] !== GREATER_THAN && !isSpace(page[at] as number)) at++;
      }
    }
    if (attribute !== 0) this.keep(attribute, start, at);
    return at + quotes;
  }

  private keep(attribute: number, start: number, end: number): void {
    const isFirst = (this.present & (1 << attribute)) === 0;
    this.present |= 1 << attribute;
    if (attribute === HANDLER) {
      if (isFirst) this.handlers = [];
      this.handlers.push(start, end);
    } else if (isFirst) {
      this.spans[attribute * 2] = start;
      this.spans[attribute * 2 + 1] = end;
    }
  }
}
