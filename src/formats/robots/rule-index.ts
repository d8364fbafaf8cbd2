import { normalizeEscapes } from '../url/escapes.js';

export interface PathRule {
  allowed: boolean;
  line: number;
  /** As written, one character for each byte. */
  pattern: string;
}

interface CompiledRule extends PathRule {
  length: number;
  /** The literal text after each `*`. */
  pieces: string[];
  anchored: boolean;
}

/** The rules that share their text before the first `*`. */
interface Branch {
  prefix: string;
  /** Strongest first. */
  rules: CompiledRule[];
  /** The branch whose prefix is the longest start of this one's. */
  parent: Branch | undefined;
}

/** Finds the rule that decides a path. A binary search leads to the few rules whose prefix fits. */
export class RuleIndex {
  readonly #branches: Branch[] = [];

  constructor(rules: readonly PathRule[]) {
    const byPrefix = new Map<string, CompiledRule[]>();
    for (const rule of rules) {
      const pattern = normalizeEscapes(rule.pattern.replace(/[\x80-\xff]/g, escapeByte));
      const anchored = pattern.endsWith('$');
      const [prefix = '', ...pieces] = (anchored ? pattern.slice(0, -1) : pattern).split('*').map(escapeLiterals);
      const siblings = byPrefix.get(prefix) ?? [];
      siblings.push({ ...rule, length: pattern.length, pieces, anchored });
      byPrefix.set(prefix, siblings);
    }
    for (const [prefix, siblings] of [...byPrefix].sort(([a], [b]) => (a < b ? -1 : 1))) {
      const parent = nearestFitting(this.#branches.at(-1), prefix);
      this.#branches.push({ prefix, rules: siblings.sort(strongerFirst), parent });
    }
  }

  /** The longest rule that matches the path and query; `allow` wins a tie. */
  find(pathAndQuery: string): PathRule | undefined {
    if (this.#branches.length === 0) return undefined;
    const path = /[^\w/.?=&~-]/.test(pathAndQuery) ? escapeLiterals(normalizeEscapes(pathAndQuery)) : pathAndQuery;
    let best: CompiledRule | undefined;
    for (let branch = nearestFitting(this.#lastBranchUpTo(path), path); branch; branch = branch.parent) {
      for (const rule of branch.rules) {
        if (best && strongerFirst(best, rule) <= 0) break;
        if (matchesFrom(rule, path, branch.prefix.length)) best = rule;
      }
    }
    return best;
  }

  #lastBranchUpTo(path: string): Branch | undefined {
    let low = 0;
    let high = this.#branches.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#branches[middle]?.prefix ?? '') <= path) low = middle + 1;
      else high = middle;
    }
    return low === 0 ? undefined : this.#branches[low - 1];
  }
}

function nearestFitting(start: Branch | undefined, path: string): Branch | undefined {
  let branch = start;
  while (branch && !path.startsWith(branch.prefix)) branch = branch.parent;
  return branch;
}

function strongerFirst(a: CompiledRule, b: CompiledRule): number {
  return b.length - a.length || Number(b.allowed) - Number(a.allowed) || a.line - b.line;
}

/** Taking each piece at its first place is never wrong, so there is no backtracking. */
function matchesFrom({ pieces, anchored }: CompiledRule, path: string, start: number): boolean {
  let at = start;
  for (const piece of pieces) {
    const found = path.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  if (!anchored) return true;
  const last = pieces.at(-1);
  return last === undefined ? at === path.length : path.endsWith(last);
}

/** A rule can name `*` and `$` only by their escapes, and the URL parser escapes `'` in a query. */
function escapeLiterals(text: string): string {
  return text.replace(/[*$']/g, escapeByte);
}

function escapeByte(byte: string): string {
  return `%${byte.charCodeAt(0).toString(16).toUpperCase()}`;
}
