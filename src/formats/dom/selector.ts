import { messageOf, UsageError } from '../../model/errors.js';
import type { Element, ParentNode } from './parse.js';
import {
  type Chain,
  type Combinator,
  type Filter,
  has,
  isAnyOf,
  isNoneOf,
  matchAny,
  scopeOf,
} from './selector-filters.js';
import {
  byAttribute,
  byAttributePrefix,
  byClass,
  byId,
  byPseudoClass,
  byTag,
  type Operator,
} from './simple-selectors.js';

export interface Selector {
  /** The matching elements in document order, the root included. `baseUrl` serves `[abs:name]`. */
  select(root: ParentNode, baseUrl?: string): Element[];
}

const MAX_NESTING = 32;
const NAME = /(?:[\w\u0080-\uffff-]|\\(?:[\da-f]{1,6}\s?|.))+/isy;
const SELECTOR_FUNCTIONS = new Map([
  ['has', has],
  ['not', isNoneOf],
  ['is', isAnyOf],
  ['where', isAnyOf],
]);

/** Compiles a selector in jsoup's syntax, which CSS parsers misread. Throws a UsageError that quotes it. */
export function compileSelector(source: string): Selector {
  let chains: Chain[];
  try {
    chains = new SelectorParser(source).parse();
  } catch (error) {
    throw new UsageError(`Invalid selector "${source.replace(/\s/g, ' ')}": ${messageOf(error)}`);
  }
  return {
    select(root, baseUrl) {
      const scope = scopeOf(root, baseUrl);
      const mask = matchAny(chains, scope);
      return scope.nodes.filter((_, i) => mask[i]) as Element[];
    },
  };
}

/** CSS escapes: `\:` or `\3a `. */
function unescaped(text: string): string {
  return text.replace(/\\(?:([\da-f]{1,6})\s?|(.))/gis, (_, hex: string | undefined, character: string) =>
    hex ? String.fromCodePoint(Math.min(Number.parseInt(hex, 16), 0x10ffff)) : character,
  );
}

class SelectorParser {
  private position = 0;

  constructor(private readonly source: string) {}

  parse(): Chain[] {
    const chains = this.list(0);
    if (this.position < this.source.length) throw this.expected('a selector');
    return chains;
  }

  private list(nesting: number): Chain[] {
    if (nesting > MAX_NESTING) throw new SyntaxError(`it nests deeper than ${MAX_NESTING} levels`);
    const chains = [this.chain(nesting)];
    while (this.take(/,/y)) chains.push(this.chain(nesting));
    return chains;
  }

  private chain(nesting: number): Chain {
    const chain: Chain = [];
    do {
      const gap = this.take(/\s*(?:[>+~]\s*)?/y) ?? '';
      if (gap === '' && chain.length > 0) throw this.expected('a combinator');
      const combinator = (gap.trim() || (chain.length > 0 ? ' ' : null)) as Combinator | null;
      chain.push({ combinator, filters: this.compound(nesting) });
    } while (this.take(/\s*(?=[,)]|$)/y) === null);
    return chain;
  }

  private compound(nesting: number): Filter[] {
    const first = this.take(/\*/y) ?? this.take(NAME);
    const filters: Filter[] = [];
    if (first !== null) {
      const second = this.take(/\|/y) && (this.take(/\*/y) ?? this.name());
      filters.push(second ? byTag(unescaped(first), second) : byTag(null, unescaped(first)));
    }
    for (let sign = this.take(/[#.[:]/y); sign; sign = this.take(/[#.[:]/y)) {
      if (sign === '#') filters.push(byId(this.name()));
      else if (sign === '.') filters.push(byClass(this.name()));
      else filters.push(sign === '[' ? this.attribute() : this.pseudoClass(nesting));
    }
    if (filters.length === 0) throw this.expected('a selector');
    return filters;
  }

  private attribute(): Filter {
    const prefix = this.take(/\s*\^[^\]=]*\]/y);
    if (prefix) return byAttributePrefix(prefix.trim().slice(1, -1).trim());
    const written = this.take(/\s*(?:\\.|(?![!^$*~|]=)[^\s\]=])+\s*/y)?.trim();
    if (!written) throw this.expected('an attribute name');
    const name = unescaped(written);
    if (this.take(/\]/y)) return name === '*' ? byAttributePrefix('') : byAttribute(name);
    const operator = this.take(/[!^$*~|]?=/y) as Operator | null;
    if (!operator) throw this.expected('an operator or "]"');
    // CSS's `i` flag is allowed, and changes nothing: values always ignore case.
    const quoted = this.take(/\s*(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')(?=\s*i?\s*\])/y)?.trim();
    const rest = this.enclosed('[', ']', operator === '~=').trim();
    if (!quoted && /^["']/.test(rest) && operator !== '~=') throw new SyntaxError(`the quotes of ${rest} do not match`);
    const operand = quoted?.slice(1, -1) ?? rest;
    return byAttribute(name, operator, operator === '~=' ? operand : operand.replace(/\\(["'[\]\\])/g, '$1'));
  }

  private pseudoClass(nesting: number): Filter {
    const name = this.name();
    const combine = SELECTOR_FUNCTIONS.get(name.toLowerCase());
    const opened = this.take(/\(/y);
    if (!combine) return byPseudoClass(name, opened && this.enclosed('(', ')', /^matches/i.test(name)));
    if (!opened) throw this.expected('"("');
    const chains = this.list(nesting + 1);
    if (!this.take(/\)/y)) throw this.expected('")"');
    return combine(chains);
  }

  /** The text up to the bracket that closes the one just read. Escaped ones, and those in a regex class, do not count. */
  private enclosed(open: string, close: string, isRegex: boolean): string {
    const start = this.position;
    const token = isRegex ? /\\.|\[(?:\\.|[^[\]\\])+\]|./sy : /\\.|./sy;
    for (let depth = 1; depth > 0; ) {
      const next = this.take(token);
      if (next === null) throw this.expected(`"${close}"`);
      if (next === open) depth++;
      if (next === close) depth--;
    }
    return this.source.slice(start, this.position - 1);
  }

  private name(): string {
    const name = this.take(NAME);
    if (name === null) throw this.expected('a name');
    return unescaped(name);
  }

  private take(stickyPattern: RegExp): string | null {
    stickyPattern.lastIndex = this.position;
    const text = stickyPattern.exec(this.source)?.[0] ?? null;
    this.position += text?.length ?? 0;
    return text;
  }

  private expected(what: string): SyntaxError {
    const place = this.position < this.source.length ? `character ${this.position + 1}` : 'the end';
    return new SyntaxError(`expected ${what} at ${place}`);
  }
}
