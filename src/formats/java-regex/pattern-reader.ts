import { invalidPattern, unsupportedPattern } from './syntax-error.js';

const ESCAPE_OR_QUOTED = /\\Q(.*?)(?:\\E|$)|\\./gs;
const SPACE_AND_COMMENTS = /(?:[ \t-\r]|#[^\n\r]*)*/y;

/** A position in a Java pattern, and the inline flags that hold there. */
export class PatternReader {
  readonly pattern: string;
  /** The letters of the flags that are on, as in `(?ix)`. */
  flags: string;
  readonly #text: string;
  #at = 0;

  constructor(pattern: string, flags: string) {
    this.pattern = pattern;
    this.flags = flags;
    // Java too rewrites \Q…\E before it parses, which is why a quantifier after \E binds one character.
    this.#text = pattern.replace(ESCAPE_OR_QUOTED, (whole, quoted?: string) =>
      quoted === undefined ? whole : Array.from(quoted, (char) => `\\x{${char.codePointAt(0)?.toString(16)}}`).join(''),
    );
  }

  has(flag: string): boolean {
    return this.flags.includes(flag);
  }

  /** Whether the syntax comes next, past any space and comments that `(?x)` allows. */
  sees(syntax: string): boolean {
    this.#skipComments();
    return this.#text.startsWith(syntax, this.#at);
  }

  take(syntax: string): boolean {
    const found = this.sees(syntax);
    if (found) this.#at += syntax.length;
    return found;
  }

  /** Consumes what a sticky RegExp matches right here. */
  match(syntax: RegExp): RegExpExecArray | null {
    syntax.lastIndex = this.#at;
    const found = syntax.exec(this.#text);
    if (found) this.#at = syntax.lastIndex;
    return found;
  }

  atEnd(): boolean {
    this.#skipComments();
    return this.#at >= this.#text.length;
  }

  nextCodePoint(): number {
    const code = this.#text.codePointAt(this.#at) ?? this.fail('it ends too early');
    this.#at += code > 0xffff ? 2 : 1;
    return code;
  }

  fail(reason: string): never {
    throw invalidPattern(this.pattern, reason);
  }

  refuse(construct: string): never {
    throw unsupportedPattern(this.pattern, construct);
  }

  #skipComments(): void {
    if (this.has('x')) this.match(SPACE_AND_COMMENTS);
  }
}
