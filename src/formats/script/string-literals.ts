// Finds the string literals of a script without parsing it. A full tokenizer (acorn, meriyah) reads about 5 MB a
// second, which is a tenth of what a crawl can afford, and gives up at the first syntax error.

/**
 * Receives the text between the delimiters, as `code.slice(start, end)`. A template with substitutions arrives in
 * pieces: `code[start - 1]` is `}` after a substitution, and `code[end]` is `$` before one.
 */
export type LiteralVisitor = (start: number, end: number, hasEscapes: boolean) => void;

const LINE_FEED = 0x0a;
const CARRIAGE_RETURN = 0x0d;
const SPACE = 0x20;
const DOUBLE_QUOTE = 0x22;
const DOLLAR = 0x24;
const SINGLE_QUOTE = 0x27;
const OPEN_PAREN = 0x28;
const CLOSE_PAREN = 0x29;
const STAR = 0x2a;
const SLASH = 0x2f;
const LESS_THAN = 0x3c;
const OPEN_BRACKET = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE_BRACKET = 0x5d;
const BACKTICK = 0x60;
const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;

const SIGNIFICANT = Uint8Array.from({ length: 128 }, (_, code) =>
  Number('"\'`/(){}<'.includes(String.fromCharCode(code))),
);
const WORD_CHARACTER = /[\w$\u0080-\uffff]/;
const LONGEST_KEYWORD = 'instanceof'.length;
const KEYWORD_BEFORE_OPERAND =
  /(?:^|[^\w$.])(?:return|typeof|instanceof|in|of|new|delete|void|throw|case|do|else|yield|await)$/;
const KEYWORD_BEFORE_CONDITION = /(?:^|[^\w$.])(?:if|while|for|with)$/;

/** Visits every string literal and template piece in source order, in time linear in the length of any input. */
export function scanStringLiterals(code: string, visit: LiteralVisitor): void {
  new LiteralScanner(code, visit).run();
}

class LiteralScanner {
  /** For each open `${`, how many plain braces are open inside it. */
  private readonly substitutions: number[] = [];
  private readonly openParens: number[] = [];
  /** Where the parenthesis that closed last was opened. */
  private lastGroupStart = 0;
  private lastRegexEnd = -1;
  /** The latest run of comments, and the token before it. */
  private commentEnd = -1;
  private beforeComment = -1;
  /** No regex literal closes before this index, so no slash before it needs a second search. */
  private noRegexBefore = 0;

  constructor(
    private readonly code: string,
    private readonly visit: LiteralVisitor,
  ) {}

  run(): void {
    const { code } = this;
    let at = 0;
    while (at < code.length) {
      const char = code.charCodeAt(at);
      at = char < 128 && SIGNIFICANT[char] === 1 ? this.step(char, at) : at + 1;
    }
  }

  /** Handles the token at `at` and returns the index after it. */
  private step(char: number, at: number): number {
    switch (char) {
      case DOUBLE_QUOTE:
      case SINGLE_QUOTE:
        return this.quoted(char, at + 1);
      case OPEN_PAREN:
        this.openParens.push(at);
        return at + 1;
      case CLOSE_PAREN:
        this.lastGroupStart = this.openParens.pop() ?? 0;
        return at + 1;
      case SLASH:
        return this.slash(at);
      case BACKTICK:
        return this.templatePiece(at + 1);
      case LESS_THAN:
        // Old pages hide their scripts behind this line comment (ECMA-262, B.1.1).
        return this.code.startsWith('<!--', at) ? this.comment(at, this.lineEnd(at)) : at + 1;
      default:
        return this.brace(char, at);
    }
  }

  private quoted(quote: number, start: number): number {
    const { code } = this;
    let hasEscapes = false;
    for (let at = start; at < code.length; at++) {
      const char = code.charCodeAt(at);
      if (char === quote) {
        this.visit(start, at, hasEscapes);
        return at + 1;
      }
      if (char === BACKSLASH) {
        hasEscapes = true;
        at += code.startsWith('\r\n', at + 1) ? 2 : 1;
      } else if (char === LINE_FEED || char === CARRIAGE_RETURN) {
        // Never closed, so a misreading ends with its line.
        return at;
      }
    }
    return code.length;
  }

  private templatePiece(start: number): number {
    const { code } = this;
    let hasEscapes = false;
    for (let at = start; at < code.length; at++) {
      const char = code.charCodeAt(at);
      if (char === BACKSLASH) {
        hasEscapes = true;
        at++;
      } else if (char === BACKTICK) {
        this.visit(start, at, hasEscapes);
        return at + 1;
      } else if (char === DOLLAR && code.charCodeAt(at + 1) === OPEN_BRACE) {
        this.visit(start, at, hasEscapes);
        this.substitutions.push(0);
        return at + 2;
      }
    }
    return code.length;
  }

  private brace(char: number, at: number): number {
    const depth = this.substitutions.pop();
    if (depth === undefined) return at + 1;
    if (char === CLOSE_BRACE && depth === 0) return this.templatePiece(at + 1);
    this.substitutions.push(char === OPEN_BRACE ? depth + 1 : depth - 1);
    return at + 1;
  }

  private slash(at: number): number {
    const next = this.code.charCodeAt(at + 1);
    if (next === SLASH) return this.comment(at, this.lineEnd(at));
    if (next === STAR) {
      const close = this.code.indexOf('*/', at + 2);
      return this.comment(at, close < 0 ? this.code.length : close + 2);
    }
    return at >= this.noRegexBefore && this.expectsOperand(at) ? this.regex(at) : at + 1;
  }

  private comment(start: number, end: number): number {
    this.beforeComment = this.tokenBefore(start);
    this.commentEnd = end;
    return end;
  }

  private regex(start: number): number {
    const { code } = this;
    let inClass = false;
    let at = start + 1;
    for (; at < code.length; at++) {
      const char = code.charCodeAt(at);
      if (char === LINE_FEED || char === CARRIAGE_RETURN) break;
      if (char === BACKSLASH) at++;
      else if (char === OPEN_BRACKET) inClass = true;
      else if (char === CLOSE_BRACKET) inClass = false;
      else if (char === SLASH && !inClass) {
        this.lastRegexEnd = at;
        return at + 1;
      }
    }
    this.noRegexBefore = at;
    return start + 1;
  }

  /** A slash starts a regex where an operand is due, and divides elsewhere. The previous token tells which. */
  private expectsOperand(at: number): boolean {
    const previous = this.tokenBefore(at);
    if (previous < 0) return true;
    const char = this.code.charAt(previous);
    if (char === ')') return this.endsWord(this.tokenBefore(this.lastGroupStart), KEYWORD_BEFORE_CONDITION);
    if (char === '+' || char === '-') return this.code[previous - 1] !== char;
    if (WORD_CHARACTER.test(char)) return this.endsWord(previous, KEYWORD_BEFORE_OPERAND);
    return previous !== this.lastRegexEnd && !']"\'`'.includes(char);
  }

  private endsWord(last: number, keywords: RegExp): boolean {
    return keywords.test(this.code.slice(Math.max(0, last - LONGEST_KEYWORD), last + 1));
  }

  /** The index of the last character of the token before `at`, or -1. */
  private tokenBefore(at: number): number {
    let index = at - 1;
    while (index >= 0 && index + 1 !== this.commentEnd && this.code.charCodeAt(index) <= SPACE) index--;
    return index + 1 === this.commentEnd ? this.beforeComment : index;
  }

  private lineEnd(from: number): number {
    const { code } = this;
    let at = from;
    while (at < code.length && code.charCodeAt(at) !== LINE_FEED && code.charCodeAt(at) !== CARRIAGE_RETURN) at++;
    return at;
  }
}

const ESCAPE =
  /\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|u\{([\da-fA-F]{1,6})\}|([0-3][0-7]{0,2}|[4-7][0-7]?)|(\r\n|[\s\S]))/g;
/** Escapes that stand for something other than their own letter. An escaped line break stands for nothing. */
const SPECIAL_ESCAPES = new Map([
  ...Object.entries({ b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' }),
  ...['\n', '\r', '\r\n', '\u2028', '\u2029'].map((lineBreak): [string, string] => [lineBreak, '']),
]);

/** The value that the text of a literal stands for. */
export function unescapeLiteral(text: string): string {
  return text.replace(ESCAPE, (_, byte?: string, unit?: string, point?: string, octal?: string, other?: string) => {
    if (other !== undefined) return SPECIAL_ESCAPES.get(other) ?? other;
    const value = octal === undefined ? Number.parseInt(byte ?? unit ?? point ?? '', 16) : Number.parseInt(octal, 8);
    return value <= 0x10ffff ? String.fromCodePoint(value) : '\ufffd';
  });
}

/** The values of all literals of a script, for the readers of generated files. */
export function stringLiterals(code: string): string[] {
  const values: string[] = [];
  scanStringLiterals(code, (start, end, hasEscapes) => {
    const text = code.slice(start, end);
    values.push(hasEscapes ? unescapeLiteral(text) : text);
  });
  return values;
}
