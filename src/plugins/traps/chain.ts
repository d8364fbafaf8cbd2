// What the trap detectors share: the chain state that travels with links, and one thread's bounded memory.

import { LRUCache } from 'lru-cache';
import { fingerprintOf } from '../../formats/url/fingerprint.js';
import type { FoundLink, Page } from '../contract.js';

/** A link to the page's own origin. */
export interface Step {
  link: FoundLink;
  url: string;
}

/** Under this many characters, pages are too bare for their likeness to prove much. */
export const TINY_TEXT = 200;
/** More links of one kind than previous, next and their like. */
export const WIDE = 4;
/** Enough for the year, month, week and day views of a calendar. */
const REMEMBERED_HASHES = 4;
const REMEMBERED_FACTS = 100_000;

/** The pages that led to this one. It is stored as the note `trap`: `distance/sameness`, then the content hashes. */
export class Chain {
  /** How far the page is from the last one that brought something new. */
  readonly distance: number;
  /** How far it is from the last one with a new content hash, over pages that differed only in details. */
  readonly sameness: number;
  private readonly hashes: string[];

  constructor(page: Page) {
    const { trap } = page.notes;
    const [counts = '', ...hashes] = typeof trap === 'string' ? trap.split(' ') : [];
    const [distance, sameness] = counts.split('/');
    this.distance = Number(distance) || 0;
    this.sameness = Number(sameness) || 0;
    this.hashes = hashes;
  }

  /** Whether several of its pages each said something else. */
  get hadContent(): boolean {
    return this.hashes.length === REMEMBERED_HASHES;
  }

  has(hash: string): boolean {
    return this.hashes.includes(hash);
  }

  extend(link: FoundLink, hash: string, distance: number, sameness = 0): void {
    const hashes = [hash, ...this.hashes.filter((other) => other !== hash)].slice(0, REMEMBERED_HASHES);
    const counts = [distance, sameness].map((count) => Math.round(count * 100) / 100);
    link.notes = { ...link.notes, trap: `${counts.join('/')} ${hashes.join(' ')}` };
  }
}

/** Numbers by name. Forgetting one, as a new thread does, costs requests but never a page. */
export class TrapMemory {
  private readonly facts = new LRUCache<number, number>({ max: REMEMBERED_FACTS });

  get(name: string): number | undefined {
    return this.facts.get(fingerprintOf(name));
  }

  set(name: string, value: number): void {
    this.facts.set(fingerprintOf(name), value);
  }

  /** Remembers the name, and says whether it is new. */
  add(name: string): boolean {
    const key = fingerprintOf(name);
    const isNew = this.facts.get(key) === undefined;
    if (isNew) this.facts.set(key, 1);
    return isNew;
  }

  count(name: string): number {
    const count = (this.get(name) ?? 0) + 1;
    this.set(name, count);
    return count;
  }

  /** Counts the pages of a family in a row: stale ones upwards from 1, fresh ones downwards from -1. */
  countRun(family: string, isStale: boolean): number {
    const before = this.runOf(family);
    const run = isStale ? Math.max(before, 0) + 1 : Math.min(before, 0) - 1;
    this.set(`run ${family}`, run);
    return run;
  }

  runOf(family: string): number {
    return this.get(`run ${family}`) ?? 0;
  }
}

export function cut(link: FoundLink, pattern: string): void {
  link.skip ??= { reason: 'trap', detail: pattern };
}

/** Where the page leads besides these steps. A link to the page itself, or that carries its address, is no news. */
export function otherHrefs(page: Page, steps: readonly Step[]): string[] {
  const taken = new Set(steps.map(({ link }) => link));
  const isOwn = ({ href }: FoundLink): boolean => href.includes('?') && page.url.endsWith(href);
  const others = page.links.filter((link) => !taken.has(link) && link.kind !== 'script' && !link.guess && !isOwn(link));
  return others.map(({ href }) => href.replace(/=(?:\/|%2f|https?(?::|%3a)).*|#.*/is, ''));
}

export const textOf = ({ document }: Page): string => `${document.title}\n${document.text}`;
