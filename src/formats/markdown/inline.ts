import { ENDING_LENGTH, withoutBreaksInWords } from '../html/wording.js';

/** How a stretch of text is set. */
export interface Style {
  /** As Markdown spells it. */
  href: string;
  isStrong: boolean;
  isEmphasised: boolean;
  isDeleted: boolean;
  isCode: boolean;
}

export const PLAIN: Style = { href: '', isStrong: false, isEmphasised: false, isDeleted: false, isCode: false };

/** Spelt out, since a spread for each element of a page is slow. */
export function linked({ isStrong, isEmphasised, isDeleted, isCode }: Style, href: string): Style {
  return { href, isStrong, isEmphasised, isDeleted, isCode };
}

export function flagged(style: Style, flag: Exclude<keyof Style, 'href'>): Style {
  const copy = linked(style, style.href);
  copy[flag] = true;
  return copy;
}

interface Run {
  text: string;
  href: string;
  /** The emphasis delimiter, a backquote for code, `!` for an image, `$` for a formula, or nothing. */
  mark: string;
  imageUrl: string;
}

const WORD_CHARACTER = /[^\s\p{P}$+<=>^`|~]/u;
const LETTER_OR_DIGIT = /[\p{L}\p{N}]/u;
const MARKUP = /[\\`*[\]<~]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|&(?=[#\w]{0,40}(?:;|$))/gu;
const MAYBE_MARKUP = /[\\`*[\]<~_&]/;
/** Controls, and white space but for single spaces. */
const UNTIDY = /[^ -~\xa1-\xac\xae-\u167f\u2010-\u2027\u3001-\ufefe]| {2}/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these could drive a terminal
const INVISIBLE = /[\0-\x08\x0b\x0e-\x1f\x7f-\x9f\xad\u200b]/g;

export function withoutInvisible(text: string): string {
  return text.replace(INVISIBLE, '');
}

/**
 * One line of styled text. Styles are flattened into runs, so that any nesting of elements gives delimiters that
 * pair up, and white space always falls outside them.
 */
export class Line {
  private readonly runs: Run[] = [];
  private last: Run | undefined;
  private lastAdded = '';
  private owesSpace = false;

  get isEmpty(): boolean {
    return this.runs.length === 0;
  }

  /** Returns whether there was more than white space. */
  addText(written: string, style: Style): boolean {
    if (written === '\n' || written === ' ') {
      this.owesSpace = true;
      return false;
    }
    const spaced = UNTIDY.test(written)
      ? withoutInvisible(withoutBreaksInWords(written)).replace(/\s{2,}|[^\S ]/g, ' ')
      : written;
    const text = spaced.trim();
    this.owesSpace ||= spaced[0] === ' ';
    if (text === '') return false;
    this.add({ text, href: style.href, mark: markOf(style), imageUrl: '' });
    this.owesSpace = spaced[spaced.length - 1] === ' ';
    return true;
  }

  /** For the start of a line of code. A code span keeps it, where white space around one is lost. */
  addIndentation(text: string): void {
    if (text !== '') this.add({ text, href: '', mark: '`', imageUrl: '' });
    this.owesSpace = false;
  }

  addSpace(): void {
    this.owesSpace = true;
  }

  /** The last character so far. */
  get end(): string {
    return this.owesSpace ? ' ' : this.lastAdded.slice(-1);
  }

  /** The last few, if they are of one piece of text. */
  get ending(): string {
    return this.owesSpace ? ' ' : this.lastAdded.slice(-ENDING_LENGTH);
  }

  addFormula(tex: string, style: Style): void {
    this.add({ text: `$${tex}$`, href: style.href, mark: '$', imageUrl: '' });
    this.owesSpace = false;
  }

  addImage(imageUrl: string, alt: string, style: Style): void {
    this.add({ text: withoutInvisible(alt).replace(/\s+/g, ' ').trim(), href: style.href, mark: '!', imageUrl });
    this.owesSpace = false;
  }

  toPlainText(): string {
    return this.runs.map((run) => run.text).join('');
  }

  toMarkdown(): string {
    const { runs } = this;
    // Unescaped in a link's code, "]:" could turn the line into a link reference definition.
    for (const run of runs) if (run.href && run.mark === '`' && run.text.includes(']:')) run.mark = '';
    let markdown = '';
    let piece = '';
    let href = '';
    for (let at = 0; at < runs.length; at++) {
      const run = runs[at] as Run;
      const next = at + 1 < runs.length ? runs[at + 1] : undefined;
      if (run.href && run.href !== href) {
        markdown += piece[piece.length - 1] === '!' ? `${piece.slice(0, -1)}\\!` : piece;
        piece = '[';
      }
      href = run.href;
      markdown += piece;
      piece = markdownOfRun(run, piece, next);
      if (href && href !== next?.href) {
        markdown += `${piece}](${href}`;
        piece = ')';
      }
    }
    // Only unmarked text can start a line with a block's sign.
    return runs[0]?.href || runs[0]?.mark === '`' ? markdown + piece : escapeLineStart(markdown + piece);
  }

  private add(run: Run): void {
    const last = this.last;
    if (last && this.owesSpace) {
      const href = last.href === run.href ? run.href : '';
      const mark = last.href === run.href && last.mark === run.mark && !isWhole(run) ? run.mark : '';
      this.append({ text: ' ', href, mark, imageUrl: '' });
    }
    this.lastAdded = run.text;
    this.append(run);
  }

  private append(run: Run): void {
    const last = this.last;
    if (last && last.href === run.href && last.mark === run.mark && !isWhole(run)) last.text += run.text;
    else {
      this.runs.push(run);
      this.last = run;
    }
  }
}

/** An image or a formula, which joins no other run. */
const isWhole = ({ mark }: Run): boolean => mark === '!' || mark === '$';

/** A run of backquotes that is longer than any in the code. */
export function fenceFor(code: string, shortest: number): string {
  let length = shortest;
  for (const run of code.match(/`+/g) ?? []) length = Math.max(length, run.length + 1);
  return '`'.repeat(length);
}

function markOf(style: Style): string {
  if (style.isCode) return '`';
  if (style.isDeleted) return '~~';
  return (style.isStrong ? '**' : '') + (style.isEmphasised ? '*' : '');
}

function markdownOfRun({ text, href, mark, imageUrl }: Run, previous: string, next: Run | undefined): string {
  if (mark === '`') {
    if (!text.includes('`')) return mark + text + mark;
    const fence = fenceFor(text, 1);
    return text.startsWith('`') || text.endsWith('`') ? `${fence} ${text} ${fence}` : fence + text + fence;
  }
  if (mark === '$') return text;
  const escaped = MAYBE_MARKUP.test(text) ? text.replace(MARKUP, '\\$&') : text;
  if (mark === '!') return `![${escaped}](${imageUrl})`;
  if (mark === '') return escaped;
  const before = previous.slice(-1);
  const after = next?.href === href && next.mark !== '`' && next.mark !== '!' ? next.text.charAt(0) : '';
  // CommonMark's flanking rules: where a delimiter would be shown as text, the emphasis is given up.
  const opens = LETTER_OR_DIGIT.test(text.charAt(0)) || !WORD_CHARACTER.test(before);
  const closes = LETTER_OR_DIGIT.test(text.slice(-1)) || !WORD_CHARACTER.test(after);
  const touchesOther = before === '*' || before === '~';
  return opens && closes && !touchesOther ? mark + escaped + mark : escaped;
}

function escapeLineStart(line: string): string {
  if (line.charCodeAt(0) > 0x3e && line[0] !== '|') return line;
  return line.replace(/^(?:[#>+=|:-]|(\d{1,9})([.)])(?= |$))/, (sign, digits?: string, dot?: string) =>
    digits ? `${digits}\\${dot}` : `\\${sign}`,
  );
}
