/** How a stretch of text is set. */
export interface Style {
  href: string;
  isStrong: boolean;
  isEmphasised: boolean;
  isDeleted: boolean;
  isCode: boolean;
}

export const PLAIN: Style = { href: '', isStrong: false, isEmphasised: false, isDeleted: false, isCode: false };

interface Run {
  text: string;
  href: string;
  /** The emphasis delimiter, a backquote for code, `!` for an image, or nothing. */
  mark: string;
  imageUrl: string;
}

const WORD_CHARACTER = /[^\s\p{P}$+<=>^`|~]/u;
const LETTER_OR_DIGIT = /[\p{L}\p{N}]/u;
const MARKUP = /[\\`*[\]<~]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|&(?=[#\w]{0,40}(?:;|$))/gu;
const MAYBE_MARKUP = /[\\`*[\]<~_&]/;
const UNUSUAL_SPACE = /[^\S ]| {2}/;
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
  private owesSpace = false;

  get isEmpty(): boolean {
    return this.runs.length === 0;
  }

  /** Returns whether there was more than white space. */
  addText(written: string, style: Style): boolean {
    const visible = withoutInvisible(written);
    const spaced = UNUSUAL_SPACE.test(visible) ? visible.replace(/\s+/g, ' ') : visible;
    const text = spaced.trim();
    this.owesSpace ||= spaced.startsWith(' ');
    if (text === '') return false;
    this.add({ text, href: style.href, mark: markOf(style), imageUrl: '' });
    this.owesSpace = spaced.endsWith(' ');
    return true;
  }

  addSpace(): void {
    this.owesSpace = true;
  }

  addImage(imageUrl: string, alt: string, style: Style): void {
    this.add({ text: withoutInvisible(alt).replace(/\s+/g, ' ').trim(), href: style.href, mark: '!', imageUrl });
    this.owesSpace = false;
  }

  toPlainText(): string {
    return this.runs.map((run) => run.text).join('');
  }

  toMarkdown(): string {
    const pieces: string[] = [];
    // Unescaped in a link's code, "]:" could turn the line into a link reference definition.
    const runs = this.runs.map((run) =>
      run.href && run.mark === '`' && run.text.includes(']:') ? { ...run, mark: '' } : run,
    );
    for (const [index, run] of runs.entries()) {
      const next = runs[index + 1];
      if (run.href && run.href !== runs[index - 1]?.href) {
        if (pieces.at(-1)?.endsWith('!')) pieces.push(`${pieces.pop()?.slice(0, -1)}\\!`);
        pieces.push('[');
      }
      const after = next && next.href === run.href && next.mark !== '`' && next.mark !== '!' ? next.text.charAt(0) : '';
      pieces.push(markdownOfRun(run, pieces.at(-1)?.at(-1) ?? '', after));
      if (run.href && run.href !== next?.href) pieces.push(`](${escapeUrl(run.href)})`);
    }
    return escapeLineStart(pieces.join(''));
  }

  private add(run: Run): void {
    const last = this.runs.at(-1);
    if (last && this.owesSpace) {
      const href = last.href === run.href ? run.href : '';
      const mark = last.href === run.href && last.mark === run.mark && run.mark !== '!' ? run.mark : '';
      this.append({ text: ' ', href, mark, imageUrl: '' });
    }
    this.append(run);
  }

  private append(run: Run): void {
    const last = this.runs.at(-1);
    if (last && last.href === run.href && last.mark === run.mark && run.mark !== '!') last.text += run.text;
    else this.runs.push(run);
  }
}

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

function markdownOfRun({ text, mark, imageUrl }: Run, before: string, after: string): string {
  if (mark === '`') {
    const fence = fenceFor(text, 1);
    return text.startsWith('`') || text.endsWith('`') ? `${fence} ${text} ${fence}` : fence + text + fence;
  }
  const escaped = MAYBE_MARKUP.test(text) ? text.replace(MARKUP, '\\$&') : text;
  if (mark === '!') return `![${escaped}](${escapeUrl(imageUrl)})`;
  if (mark === '') return escaped;
  // CommonMark's flanking rules: where a delimiter would be shown as text, the emphasis is given up.
  const opens = LETTER_OR_DIGIT.test(text.charAt(0)) || !WORD_CHARACTER.test(before);
  const closes = LETTER_OR_DIGIT.test(text.slice(-1)) || !WORD_CHARACTER.test(after);
  const touchesOther = before === '*' || before === '~';
  return opens && closes && !touchesOther ? mark + escaped + mark : escaped;
}

function escapeLineStart(line: string): string {
  return line.replace(/^(?:[#>+=|:-]|(\d{1,9})([.)])(?= |$))/, (sign, digits?: string, dot?: string) =>
    digits ? `${digits}\\${dot}` : `\\${sign}`,
  );
}

function escapeUrl(url: string): string {
  const encoded = url.replace(/[\s<>`|]/g, encodeURIComponent).replace(/\\|&(?=#?\w{1,40};)/g, '\\$&');
  return /^[^()]*(?:\([^()]*\)[^()]*)?$/.test(encoded) ? encoded : encoded.replace(/[()]/g, '\\$&');
}
