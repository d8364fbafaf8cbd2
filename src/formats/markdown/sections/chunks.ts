// Cuts a long section at the largest seams that will do: blocks, then lines, sentences, words and characters.
import { type Block, joinBlocks } from '../flow.js';

/** What each part of a cut listing or table starts and ends with, so that it is still one. */
interface Frame {
  head: string;
  tail: string;
}

const FENCE = /^([\s>]*(?:(?:[-*+]|\d+[.)]) +)*)(`{3,}(?=[^`]*$)|~{3,}|\$\$$)/;
const DELIMITER_ROW = /^[\s>]*\|?(?: *:?-+:? *\|)+(?: *:?-+:? *)?$/;
/** Each finds pieces that end with the white space after them. The second keeps links, code and formulas whole. */
const SEAMS = [
  /.+?(?:[.!?]\s+(?=\p{Lu})|[。！？]|$)/gsu,
  /(?:!?\[[^\]]{0,300}\]\(\S{0,2000}\)|`[^`]{1,300}`|\$\S[^$]{0,300}\$|\S){1,5000}\s*|\s+/gu,
  /\S+\s*|\s+/gu,
  /\P{M}\p{M}{0,8}|./gsu,
  /./gsu,
];

/** None is longer than `maxChars`, in UTF-16 units, which are never fewer than the characters. */
export function chunksOf(blocks: Block[], maxChars: number): string[] {
  const whole = joinBlocks(blocks);
  if (whole.length <= maxChars) return [whole];
  const packer = new Packer(maxChars);
  for (const { markdown } of blocks) packer.addBlock(markdown);
  return packer.finish();
}

class Packer {
  private readonly chunks: string[] = [];
  private text = '';
  private frame: Frame | undefined;
  /** What stands before the next piece, unless that starts a chunk. */
  private gap = '';

  constructor(private readonly maxChars: number) {}

  addBlock(markdown: string): void {
    this.gap = '\n\n';
    if (this.add(markdown)) return;
    const lines = markdown.split('\n');
    for (let at = 0; at < lines.length; ) {
      const end = endOfListing(lines, at) ?? endOfTable(lines, at) ?? at + 1;
      this.addLines(lines.slice(at, end));
      at = end;
    }
  }

  finish(): string[] {
    this.cut();
    return this.chunks;
  }

  /** One line, or a whole listing or table. */
  private addLines(lines: string[]): void {
    if (this.add(lines.join('\n'))) {
      this.gap = '\n';
      return;
    }
    const [first = '', second] = lines;
    const isListing = lines.length > 2 && FENCE.test(first) && FENCE.test(lines.at(-1) ?? '');
    const isTable = lines.length > 2 && !FENCE.test(first);
    const listing = { head: `${first}\n`, tail: `\n${lines.at(-1)}` };
    const frame = isListing ? listing : isTable ? { head: `${first}\n${second}\n`, tail: '' } : undefined;
    // A frame that would take up most of every chunk is written once.
    const isFramed = frame !== undefined && frame.head.length + frame.tail.length <= this.maxChars / 2;
    for (const line of !isFramed ? lines : isListing ? lines.slice(1, -1) : lines.slice(2)) {
      if (!isFramed) this.addPieces(line, 0);
      else if (isListing) this.addPieces(line, 0, frame);
      // A row that fits only without the header goes without it.
      else if (!this.add(line, frame)) this.addRowAlone(line, frame);
      this.gap = '\n';
    }
  }

  private addRowAlone(row: string, frame: Frame): void {
    if (this.frame !== frame && !this.chunks.at(-1)?.includes(frame.head)) this.add(frame.head.trimEnd());
    this.cut();
    this.addPieces(row, 0);
    this.cut();
  }

  private addPieces(text: string, level: number, frame?: Frame): void {
    if (this.add(text, frame)) return;
    const seam = SEAMS[level];
    // With a limit of 1, half of a surrogate pair would be no character.
    if (!seam) this.add(text, frame, true);
    else for (const [piece] of text.matchAll(seam)) this.addPieces(piece, level + 1, frame);
  }

  /** Returns false for what no chunk has room for. */
  private add(piece: string, frame?: Frame, isForced = false): boolean {
    const { head = '', tail = '' } = frame ?? {};
    if (head.length + piece.length + tail.length > this.maxChars && !isForced) return false;
    const joint = frame === this.frame ? this.gap : (this.frame?.tail ?? '') + this.gap + head;
    if (this.text.length + joint.length + piece.length + tail.length > this.maxChars) this.cut();
    this.text += (this.text === '' ? head : joint) + piece;
    this.frame = frame;
    this.gap = '';
    return true;
  }

  private cut(): void {
    const text = (this.text + (this.frame?.tail ?? '')).trimEnd();
    if (text !== '') this.chunks.push(text);
    this.text = '';
    this.frame = undefined;
  }
}

function endOfListing(lines: string[], start: number): number | undefined {
  const fence = FENCE.exec(lines[start] ?? '')?.[2];
  if (!fence) return undefined;
  for (let at = start + 1; at < lines.length; at++) {
    const line = lines[at]?.replace(/^[\s>]*/, '').trimEnd() ?? '';
    if (line.startsWith(fence) && /^(.)\1*$/.test(line)) return at + 1;
  }
  return lines.length;
}

function endOfTable(lines: string[], start: number): number | undefined {
  if (!DELIMITER_ROW.test(lines[start + 1] ?? '')) return undefined;
  let end = start + 2;
  while (lines[end]?.includes('|')) end++;
  return end;
}
