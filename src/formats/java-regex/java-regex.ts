import { findEngineDifferences } from './engine-differences.js';
import { parsePattern } from './parse-pattern.js';
import { parseSubstitution, type Substitution } from './substitution.js';
import { unsupportedPattern } from './syntax-error.js';
import { nodesIn, type ParsedPattern, type RegexNode } from './syntax-tree.js';
import { translate, withoutLeadingRun } from './translate.js';

export { RegexSyntaxError } from './syntax-error.js';

export interface JavaRegexOptions {
  /** As a leading `(?i)`: ASCII letters only. */
  ignoreCase?: boolean;
  /** As a leading `(?m)`. */
  multiline?: boolean;
  /** The pattern must match the whole text, not just be found in it. */
  whole?: boolean;
}

/** Translates a java.util.regex pattern to a native RegExp. Throws a RegexSyntaxError rather than guess. */
export function compileJavaRegex(pattern: string, options: JavaRegexOptions = {}): JavaRegex {
  const flags = (options.ignoreCase ? 'i' : '') + (options.multiline ? 'm' : '');
  return new JavaRegex(parsePattern(pattern, flags), options.whole ?? false);
}

export class JavaRegex {
  readonly groupCount: number;
  readonly #parsed: ParsedPattern;
  readonly #unstableGroups: ReadonlySet<number>;
  readonly #groupNumbers: readonly number[];
  readonly #matcher: RegExp;
  /** Says only whether there is a match, which can be far quicker than finding where it starts. */
  readonly #detector: RegExp;
  #lastSubstitution: { text: string; parts: Substitution } | undefined;

  constructor(parsed: ParsedPattern, whole: boolean) {
    const { unstableGroups, guardedReferences, needsCaseFlag } = findEngineDifferences(parsed);
    const root = whole ? anchored(parsed.root) : parsed.root;
    const referenced = nodesIn(root).flatMap((node) => (node.kind === 'backreference' ? [node.group] : []));
    const full = translate(root, guardedReferences);
    const trimmed = translate(withoutLeadingRun(root, new Set(referenced)), guardedReferences);
    const flags = needsCaseFlag ? 'giu' : 'gu';
    this.groupCount = parsed.groupCount;
    this.#parsed = parsed;
    this.#unstableGroups = unstableGroups;
    this.#groupNumbers = full.groupNumbers;
    this.#matcher = nativeRegExp(full.source, flags, parsed.pattern);
    this.#detector =
      trimmed.source === full.source ? this.#matcher : nativeRegExp(trimmed.source, flags, parsed.pattern);
  }

  test(text: string): boolean {
    this.#detector.lastIndex = 0;
    return this.#detector.test(text);
  }

  /** Throws a RegexSyntaxError for a bad substitution, whether or not the text matches. */
  replaceAll(text: string, substitution: string): string {
    const parts = this.#partsOf(substitution);
    let result = '';
    let copiedTo = 0;
    for (let match = this.#find(text, 0); match; match = this.#find(text, nextStart(match))) {
      result += text.slice(copiedTo, match.index);
      for (const part of parts) result += typeof part === 'string' ? part : (match[part] ?? '');
      copiedTo = match.index + match[0].length;
    }
    return result + text.slice(copiedTo);
  }

  /** Each match as its groups, by Java's numbers; 0 is the whole match. */
  *matchAll(text: string): Iterable<(string | undefined)[]> {
    for (let match = this.#find(text, 0); match; match = this.#find(text, nextStart(match))) {
      const captures = match;
      yield this.#groupNumbers.map((number) => captures[number]);
    }
  }

  #find(text: string, from: number): RegExpExecArray | null {
    if (this.#detector !== this.#matcher) {
      this.#detector.lastIndex = from;
      if (!this.#detector.test(text)) return null;
    }
    this.#matcher.lastIndex = from;
    return this.#matcher.exec(text);
  }

  /** The substitution, with JavaScript's group numbers. */
  #partsOf(text: string): Substitution {
    if (this.#lastSubstitution?.text !== text) {
      const parts = parseSubstitution(text, this.#parsed, this.#unstableGroups).map((part) =>
        typeof part === 'string' ? part : (this.#groupNumbers[part] ?? 0),
      );
      this.#lastSubstitution = { text, parts };
    }
    return this.#lastSubstitution.parts;
  }
}

function anchored(root: RegexNode): RegexNode {
  return { kind: 'sequence', items: [{ kind: 'anchor', source: '^' }, root, { kind: 'anchor', source: '$' }] };
}

function nextStart({ 0: matched, index, input }: RegExpExecArray): number {
  return index + (matched.length || ((input.codePointAt(index) ?? 0) > 0xffff ? 2 : 1));
}

function nativeRegExp(source: string, flags: string, pattern: string): RegExp {
  try {
    const regExp = new RegExp(source, flags);
    // V8 compiles at first use, and only then reports that a pattern is too large.
    regExp.test('');
    return regExp;
  } catch {
    throw unsupportedPattern(pattern, 'a pattern of this size');
  }
}
