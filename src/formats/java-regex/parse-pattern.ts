import { ANY_CHAR, type CharSet, charsOf, complement } from './char-set.js';
import { parseChar } from './parse-chars.js';
import { PatternReader } from './pattern-reader.js';
import type { ParsedPattern, RegexNode } from './syntax-tree.js';

const MAX_GROUP_DEPTH = 200;
const MAX_REPEAT = 2 ** 31 - 1;

/** Java's line ends include U+0085, and none lies between a CR and its LF. `(?d)` leaves only LF. */
const LINE_ENDS = {
  all: {
    chars: ['\n', '\r', '\x85', '\u2028\u2029'],
    next: '(?:\\r\\n|[\\r\\x85\\u2028\\u2029]|\\n(?<!\\r\\n))',
    previous: '(?:(?<=[\\n\\x85\\u2028\\u2029])|(?<=\\r)(?!\\n))',
  },
  unix: { chars: ['\n'], next: '\\n', previous: '(?<=\\n)' },
};

/** Parses the syntax of java.util.regex.Pattern. `flags` holds inline flag letters. */
export function parsePattern(pattern: string, flags: string): ParsedPattern {
  return new PatternParser(new PatternReader(pattern, flags)).parse();
}

class PatternParser {
  readonly #reader: PatternReader;
  readonly #groupNames = new Map<string, number>();
  #groupCount = 0;
  #depth = 0;
  #ignoresCaseThroughout = true;

  constructor(reader: PatternReader) {
    this.#reader = reader;
  }

  parse(): ParsedPattern {
    const root = this.#choice();
    if (!this.#reader.atEnd()) this.#reader.fail('a ) closes no group');
    return {
      pattern: this.#reader.pattern,
      root,
      groupCount: this.#groupCount,
      groupNames: this.#groupNames,
      ignoresCaseThroughout: this.#ignoresCaseThroughout,
    };
  }

  #choice(): RegexNode {
    const first = this.#sequence();
    const items = [first];
    while (this.#reader.take('|')) items.push(this.#sequence());
    return items.length === 1 ? first : { kind: 'choice', items };
  }

  #sequence(): RegexNode {
    const reader = this.#reader;
    const items: RegexNode[] = [];
    while (!reader.atEnd() && !reader.sees('|') && !reader.sees(')')) {
      const bareFlags = reader.match(/\(\?([a-zA-Z]*)(?:-([a-zA-Z]*))?\)/y);
      if (bareFlags) this.#setFlags(bareFlags);
      else items.push(this.#quantified(this.#atom()));
    }
    return { kind: 'sequence', items };
  }

  #setFlags([, on = '', off = '']: RegExpExecArray): void {
    const reader = this.#reader;
    const unknown = /[^idmsuxUc]/.exec(on + off);
    if (unknown) reader.fail(`(?${unknown[0]}) is no flag`);
    const unsupported = /[Uc]/.exec(on);
    if (unsupported) reader.refuse(`the flag (?${unsupported[0]})`);
    reader.flags = [...new Set(reader.flags + on)].filter((flag) => !off.includes(flag)).join('');
  }

  #quantified(body: RegexNode): RegexNode {
    const bounds = this.#bounds();
    if (!bounds) return body;
    const [min, max] = bounds;
    if (!this.#reader.take('+')) return { kind: 'repeat', min, max, lazy: this.#reader.take('?'), body };
    // Java makes each round of a possessive loop atomic, as well as the whole.
    const round: RegexNode = body.kind === 'char' ? body : { kind: 'atomic', body };
    return { kind: 'atomic', body: { kind: 'repeat', min, max, lazy: false, body: round } };
  }

  #bounds(): [min: number, max: number] | undefined {
    const reader = this.#reader;
    if (reader.take('*')) return [0, Infinity];
    if (reader.take('+')) return [1, Infinity];
    if (reader.take('?')) return [0, 1];
    if (!reader.take('{')) return undefined;
    const min = this.#count() ?? reader.fail('a { starts no repetition; write \\{ for the character');
    const max = reader.take(',') ? (this.#count() ?? Infinity) : min;
    if (!reader.take('}')) reader.fail('a { is not closed');
    if (max < min) reader.fail('a repetition is out of order');
    return [min, max];
  }

  #count(): number | undefined {
    const digits = this.#reader.atEnd() ? null : this.#reader.match(/\d+/y);
    if (!digits) return undefined;
    return Number(digits[0]) <= MAX_REPEAT ? Number(digits[0]) : this.#reader.fail('a repetition is too large');
  }

  #atom(): RegexNode {
    const reader = this.#reader;
    const dangling = reader.match(/[*+?{]/y)?.[0];
    if (dangling) reader.fail(`${dangling} has nothing to repeat`);
    if (reader.take('(')) return this.#group();
    if (reader.take('.')) return charNode(reader.has('s') ? ANY_CHAR : complement(charsOf(...this.#lineEnds().chars)));
    if (reader.take('\\R')) return lineBreakNode();
    const source = this.#anchor();
    if (source) return { kind: 'anchor', source };
    this.#ignoresCaseThroughout &&= reader.has('i');
    return this.#backreference() ?? charNode(parseChar(reader));
  }

  #lineEnds(): typeof LINE_ENDS.all {
    return this.#reader.has('d') ? LINE_ENDS.unix : LINE_ENDS.all;
  }

  #anchor(): string | undefined {
    const reader = this.#reader;
    const { next, previous } = this.#lineEnds();
    if (reader.sees('\\b{g}')) reader.refuse('\\b{g}');
    const syntax = reader.match(/[$^]|\\[AZzbB]/y)?.[0];
    if (syntax === '^' && reader.has('m')) return `(?:^|${previous})(?!$)`;
    if (syntax === '$' && reader.has('m')) return `(?=$|${next})`;
    if (syntax === '^' || syntax === '\\A') return '^';
    if (syntax === '$' || syntax === '\\Z') return `(?=${next}?$)`;
    return syntax === '\\z' ? '$' : syntax;
  }

  #backreference(): RegexNode | undefined {
    const reader = this.#reader;
    const found = reader.match(/\\(?:([1-9])|k<(\w+)>)/y);
    if (!found) return undefined;
    const [, digit, name = ''] = found;
    let group = digit ? Number(digit) : (this.#groupNames.get(name) ?? reader.fail(`no group is named ${name}`));
    // Further digits belong to the number only while it names a group that has been opened.
    while (digit) {
      const next = [...'0123456789'].find((more) => group * 10 + Number(more) <= this.#groupCount && reader.take(more));
      if (next === undefined) break;
      group = group * 10 + Number(next);
    }
    return { kind: 'backreference', group, ignoreCase: reader.has('i') };
  }

  #group(): RegexNode {
    const reader = this.#reader;
    if (++this.#depth > MAX_GROUP_DEPTH) reader.refuse(`nesting over ${MAX_GROUP_DEPTH} deep`);
    const outerFlags = reader.flags;
    const node = reader.take('?') ? this.#specialGroup() : this.#capture();
    if (!reader.take(')')) reader.fail('a ( is not closed');
    reader.flags = outerFlags;
    this.#depth--;
    return node;
  }

  #capture(): RegexNode {
    const group = ++this.#groupCount;
    return { kind: 'capture', group, body: this.#choice() };
  }

  #specialGroup(): RegexNode {
    const reader = this.#reader;
    const look = reader.match(/(<?)([=!])/y);
    if (look) return { kind: 'look', behind: look[1] === '<', negated: look[2] === '!', body: this.#choice() };
    if (reader.match(/>/y)) return { kind: 'atomic', body: this.#choice() };
    const name = reader.match(/<([a-zA-Z][a-zA-Z0-9]*)>/y)?.[1];
    if (name) {
      if (this.#groupNames.has(name)) reader.fail(`two groups are named ${name}`);
      this.#groupNames.set(name, this.#groupCount + 1);
      return this.#capture();
    }
    this.#setFlags(reader.match(/([a-zA-Z]*)(?:-([a-zA-Z]*))?:/y) ?? reader.fail('(? starts no known kind of group'));
    return this.#choice();
  }
}

function charNode(set: CharSet): RegexNode {
  return { kind: 'char', set };
}

function lineBreakNode(): RegexNode {
  const crlf: RegexNode = { kind: 'sequence', items: [charNode(charsOf('\r')), charNode(charsOf('\n'))] };
  return { kind: 'choice', items: [crlf, charNode(charsOf('\n\r', '\x85', '\u2028\u2029'))] };
}
