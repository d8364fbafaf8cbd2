// Rich Text Format 1.9.1. The library splits it into tokens; its own readers are for the bodies of mail.
import { Readable } from 'node:stream';
import { Tokenize } from 'rtf-stream-parser';
import { DraglineError } from '../../../model/errors.js';
import type { ContentBuilder } from '../content.js';
import { fieldTarget } from '../ooxml-text.js';
import { isRaisedBy, type Position, positionOf } from '../raised-text.js';
import { decodeCodePage } from './code-pages.js';

interface Token {
  /** A group's start, a group's end, a control word, or text. */
  type: 0 | 1 | 2 | 3;
  word?: string;
  param?: number;
  data?: Buffer;
}

interface Group {
  /** Where its text goes: into the content, nowhere, or into a value. */
  destination: 'content' | 'none' | 'ansi' | 'fonts' | 'styles' | { text: string };
  codePage: number | undefined;
  /** Characters after a `\u` that stand in for it. */
  fallbackLength: number;
  /** Hidden or deleted. */
  isHidden: boolean;
  position: Position;
  /** By a distance, which is a setting apart from its position. */
  isRaised?: boolean;
  onEnd?: (() => void) | undefined;
}

const MAX_DEPTH = 512;
/** In half-points. */
const USUAL_RISE = 6;
const ON_BASELINE = { position: 'baseline', isRaised: false } as const;
const CHUNK = 1 << 16;
const SKIPPED = new Set(
  'colortbl pict objdata nonshppict info sp shprslt xe tc pntxta pntxtb nonesttables revtbl filetbl'.split(' '),
);
const OWN_PARAGRAPH = /^(?:header[lrf]?|footer[lrf]?|shptxt)$/;
const NOTE = /^(?:footnote|annotation)$/;
const PARAGRAPH_END = /^(?:par|\n|\r)$/;
const TABLE_WORD = /^(?:intbl|(?:nest)?(?:cell|row))$/;
const PROPERTIES = new Map(
  Object.entries({
    title: 'title',
    author: 'author',
    subject: 'subject',
    keywords: 'keywords',
    doccomm: 'description',
  }),
);
const CHARACTERS = new Map(
  Object.entries({
    ...{ line: '\n', sect: '\n', page: '\n' },
    ...{ tab: ' ', '~': ' ', emspace: ' ', enspace: ' ', _: '-', emdash: '—', endash: '–' },
    ...{ lquote: '‘', rquote: '’', ldblquote: '“', rdblquote: '”', bullet: '•', '\\': '\\', '{': '{', '}': '}' },
  }),
);
/** By `\fcharset`. */
const CODE_PAGES: Record<number, number> = {
  ...{ 77: 10000, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258 },
  ...{ 177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250 },
};

class RtfReader {
  readonly outer: Group[] = [];
  private group: Group = {
    destination: 'content',
    codePage: undefined,
    fallbackLength: 1,
    isHidden: false,
    position: 'baseline',
  };
  private readonly fonts = new Map<number, number | undefined>();
  /** By the number of a heading's style. */
  private readonly levels = new Map<number, number>();
  private font = 0;
  private defaultFont = 0;
  private codePage = 1252;
  /** One character may take several tokens. */
  private bytes: Buffer[] = [];
  private toSkip = 0;
  private isAfterStar = false;
  private instruction = { text: '' };

  constructor(private readonly content: ContentBuilder) {}

  take({ type, word = '', param, data }: Token): void {
    if (data && (type === 3 || word === "'")) {
      this.bytes.push(data.subarray(this.toSkip));
      this.toSkip = Math.max(0, this.toSkip - data.length);
      return;
    }
    if (this.bytes.length > 0) {
      const codePage = this.group.codePage ?? this.fonts.get(this.defaultFont) ?? this.codePage;
      this.write(decodeCodePage(Buffer.concat(this.bytes.splice(0)), codePage));
    }
    this.toSkip = 0;
    if (type === 0) {
      if (this.outer.push(this.group) > MAX_DEPTH) throw new DraglineError(`it nests deeper than ${MAX_DEPTH} levels`);
      this.group = { ...this.group, onEnd: undefined };
    } else if (type === 1) {
      this.group.onEnd?.();
      this.group = this.outer.pop() ?? this.group;
      // What follows the document's last brace is no part of it.
      if (this.outer.length === 0) this.group.destination = 'none';
    } else if (!this.startsDestination(word)) this.control(word, param);
    this.isAfterStar = word === '*';
  }

  private write(text: string): void {
    const { destination, isHidden, isRaised } = this.group;
    const position = isRaised && this.group.position === 'baseline' ? 'shifted' : this.group.position;
    if (typeof destination === 'object') destination.text += text;
    else if (destination === 'content' && !isHidden) this.content.write(text, text === '\n' ? 'baseline' : position);
  }

  private startsDestination(word: string): boolean {
    const { group, content } = this;
    const property = PROPERTIES.get(word);
    if (property && group.destination !== 'ansi') {
      const value = { text: '' };
      group.destination = value;
      group.onEnd = () => content.property(property, value.text);
    } else if (word === 'field') {
      const mark = content.mark();
      group.onEnd = () => content.linkSince(fieldTarget(this.instruction.text), mark);
    } else if (word === 'fldinst') {
      this.instruction = { text: '' };
      group.destination = this.instruction;
    } else if (NOTE.test(word)) {
      // It may stand in the group that raises its mark.
      Object.assign(group, ON_BASELINE);
      group.onEnd ??= content.startNote();
    } else if (OWN_PARAGRAPH.test(word)) {
      this.write('\n');
      group.onEnd = () => this.write('\n');
    } else if (word === 'fonttbl') group.destination = 'fonts';
    else if (word === 'stylesheet') group.destination = 'styles';
    // `\upr` holds a text twice, the second time in Unicode, in `\ud`.
    else if (word === 'upr') group.destination = 'ansi';
    else if (word === 'ud') group.destination = this.outer.at(-2)?.destination ?? 'none';
    else if (SKIPPED.has(word) || (this.isAfterStar && word !== 'shpinst')) group.destination = 'none';
    else return false;
    return true;
  }

  private style(id: number): void {
    const { group, levels } = this;
    if (group.destination === 'content') this.content.heading(levels.get(id) ?? 0);
    if (group.destination !== 'styles') return;
    const name = { text: '' };
    group.destination = name;
    group.onEnd = () => levels.set(id, Number(/^\s*heading (\d)/i.exec(name.text)?.[1]));
  }

  private endParagraph(): void {
    const { destination, isHidden } = this.group;
    if (destination === 'content' && !isHidden) this.content.flow.endParagraph();
    else this.write('\n');
  }

  /** No word starts a row: its definition may come before its cells, after them, or both. */
  private table(word: string): void {
    const { flow } = this.content;
    // The end of an inner row stands among its properties, which hold no text.
    if (this.group.destination !== 'content' && word !== 'nestrow') return;
    const depth = word.startsWith('nest') ? 2 : 1;
    while (flow.openRows < depth) flow.startRow();
    if (word === 'intbl') return;
    while (flow.openRows > depth) flow.endRow();
    if (word.endsWith('cell')) flow.endCells();
    else flow.endRow();
  }

  private control(word: string, param: number | undefined): void {
    const { group } = this;
    if (word === 'u') {
      this.write(String.fromCharCode(param ?? 0));
      this.toSkip = group.fallbackLength;
    } else if (word === 'uc') group.fallbackLength = Math.max(0, param ?? 1);
    else if (word === 'ansicpg') this.codePage = param ?? 1252;
    else if (word === 'mac') this.codePage = 10000;
    else if (word === 'deff') this.defaultFont = param ?? 0;
    else if (word === 'f' && group.destination === 'fonts') this.font = param ?? 0;
    else if (word === 'f') group.codePage = this.fonts.get(param ?? 0) ?? this.codePage;
    else if (word === 'fcharset') this.fonts.set(this.font, CODE_PAGES[param ?? 0]);
    else if (word === 'v' || word === 'deleted') group.isHidden = param !== 0;
    else if (word === 'plain') Object.assign(group, { isHidden: false, codePage: undefined }, ON_BASELINE);
    else if (word === 'super' || word === 'sub') group.position = param === 0 ? 'baseline' : positionOf(word);
    else if (word === 'up' || word === 'dn') group.isRaised = word === 'up' && isRaisedBy(param ?? USUAL_RISE);
    else if (word === 'nosupersub') group.position = 'baseline';
    else if (TABLE_WORD.test(word)) this.table(word);
    else if (PARAGRAPH_END.test(word)) this.endParagraph();
    else if (word === 's') this.style(param ?? 0);
    else if (word === 'outlinelevel' && group.destination === 'content') this.content.heading((param ?? 0) + 1);
    else this.write(CHARACTERS.get(word) ?? '');
  }
}

export async function readRtf(bytes: Buffer, content: ContentBuilder): Promise<void> {
  const reader = new RtfReader(content);
  const tokens = new Tokenize();
  const chunks = Array.from({ length: Math.ceil(bytes.length / CHUNK) }, (_, i) =>
    bytes.subarray(i * CHUNK, (i + 1) * CHUNK),
  );
  for await (const token of Readable.from(chunks).pipe(tokens)) reader.take(token);
  if (reader.outer.length > 0) throw new DraglineError('it is cut short');
}
