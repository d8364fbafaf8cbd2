// Finds a query's words in stored text. The index keeps no text, and a server may have answered.
import { isPartKey, wordOfKey } from './language/keys.js';
import { type Language, languageOf, stemmerCodeOf } from './language/languages.js';
import type { Occurrence } from './language/passages.js';
import { isPlainWord, phraseOf, type QueryWord } from './language/phrase.js';
import { rolesOf } from './language/question.js';
import { isWordToken, keyOfToken, Tokenizer } from './language/tokenizer.js';
import { isUnspaced } from './language/words.js';
import { clausesOf, type Query } from './query.js';

export interface Mention extends Occurrence {
  /** In UTF-16 code units. */
  start: number;
  end: number;
}

const OTHER_FORM = 0.8;
const PART = 0.4;
const MAX_MENTIONS = 20_000;

/** Shared, since most of a site's words come again in the next hit. */
let shared: Tokenizer | undefined;

interface WantedWord extends QueryWord {
  /** Those of its other forms. */
  starts: string[];
}

function weightOf(key: string, word: WantedWord, language: Language | undefined): number {
  const isPart = isPartKey(key);
  if (isPart && word.match !== 'parts') return 0;
  const { folded, spelling } = wordOfKey(key);
  if (word.match === 'prefix') return folded.startsWith(word.folded) ? 1 : 0;
  if (folded === word.folded) return isPart ? PART : 1;
  if (!language || !word.starts.some((start) => folded.startsWith(start))) return 0;
  if (language.stem(spelling) !== language.stem(word.spelling)) return 0;
  return OTHER_FORM * (isPart ? PART : 1);
}

/** For the pages of one language. */
export class MentionFinder {
  /** For each clause: whether it says what is wanted, unlike a stop word. */
  readonly isEssential: boolean[];
  private readonly phrases: { clause: number; words: WantedWord[] }[];
  private readonly language: Language | undefined;
  private readonly initials: Set<number>;

  constructor(query: Query, tag: string) {
    const clauses = clausesOf(query);
    const roles = rolesOf(clauses, [tag]);
    const kept = clauses.filter((_, i) => roles[i] !== 'ignored');
    this.isEssential = roles.filter((role) => role !== 'ignored').map((role) => role === 'essential');
    this.language = languageOf(stemmerCodeOf(tag));
    const wanted = (word: QueryWord): WantedWord => ({
      ...word,
      starts: (isPlainWord(word) && this.language?.starts(word.spelling)) || [],
    });
    this.phrases = kept.flatMap((terms, clause) =>
      terms.map((term) => ({ clause, words: phraseOf(term).map(wanted) })),
    );
    const starts = this.phrases.flatMap(({ words }) => words.flatMap(({ folded, starts }) => [folded, ...starts]));
    this.initials = new Set(starts.map((start) => start.charCodeAt(0)));
  }

  /** In order. `positionAt` holds until the next call. */
  find(text: string): { mentions: Mention[]; positionAt(offset: number): number } {
    if (!shared || shared.isStretched) shared = new Tokenizer();
    const tokenizer = shared;
    tokenizer.clear();
    tokenizer.read(text);
    const { wordCount } = tokenizer;
    const weights = this.weightsByPosition(tokenizer);
    const mentions: Mention[] = [];
    for (const { clause, words } of this.phrases) {
      const [first, ...others] = words.map((word) => weights.get(word) as Map<number, number>);
      const last = words.at(-1)?.folded ?? '';
      // A pair of unspaced characters ends where the next word does.
      const overhang = isUnspaced(last) && [...last].length > 1 ? 1 : 0;
      for (const [position, own] of first ?? []) {
        const weight = others.reduce(
          (least, next, i) => least && Math.min(least, next.get(position + i + 1) ?? 0),
          own,
        );
        if (weight === 0 || mentions.length >= MAX_MENTIONS) continue;
        const wordEnd = tokenizer.endOf(Math.min(wordCount - 1, position + others.length + overhang));
        const end = wordEnd + (/[+#_]+$/.exec(last)?.[0].length ?? 0);
        mentions.push({
          clause,
          start: tokenizer.startOf(position),
          end,
          position,
          length: words.length + overhang,
          weight,
        });
      }
    }
    return {
      mentions: mentions.sort((a, b) => a.start - b.start),
      positionAt: (offset) => tokenizer.positionAt(offset),
    };
  }

  private weightsByPosition(tokenizer: Tokenizer): Map<WantedWord, Map<number, number>> {
    const { keyCount, tokens } = tokenizer;
    const weights = new Map(
      this.phrases.flatMap(({ words }) => words.map((word) => [word, new Map<number, number>()])),
    );
    const isMiss = new Uint8Array(keyCount);
    const hits = new Map<number, [Map<number, number>, number][]>();
    for (let i = 0, position = -1; i < tokens.length; i++) {
      const token = tokens[i] as number;
      if (isWordToken(token)) position++;
      const number = keyOfToken(token);
      if (isMiss[number]) continue;
      let found = hits.get(number);
      if (!found) {
        found = [];
        for (const [word, byPosition] of this.initials.has(tokenizer.initialOf(number)) ? weights : []) {
          const weight = weightOf(tokenizer.keyOf(number), word, this.language);
          if (weight > 0) found.push([byPosition, weight]);
        }
        if (found.length > 0) hits.set(number, found);
        else isMiss[number] = 1;
      }
      for (const [byPosition, weight] of found)
        byPosition.set(position, Math.max(weight, byPosition.get(position) ?? 0));
    }
    return weights;
  }
}
