// Reads where words and phrases stand in the pages of one shard.
import { ByteReader } from '../shard/bytes.js';
import type { Shard } from '../shard/shard.js';
import type { Budget } from './budget.js';
import type { Phrase, PlannedWord } from './plan.js';
import type { Form } from './vocabulary.js';

/** By page. Each form counts with its weight. */
export interface Presence {
  frequencies: Float32Array;
  /** Up to `FULL`, for a name that the word makes up alone. */
  prominences: Uint8Array;
}

/** Passing over a position takes this share of the time of reading it. */
const SKIPPED = 1 / 10;
const STEPS_FOR_A_LIST = 60;

interface PositionSink {
  /** `weight` is that of the form, in hundredths. */
  add(page: number, position: number, weight: number): void;
}

/** In no order. */
export class Occurrences implements PositionSink {
  count = 0;
  /** For each: the page, the position and the weight. */
  numbers: Int32Array;

  constructor(expected = 4) {
    this.numbers = new Int32Array(3 * expected);
  }

  add(page: number, position: number, weight: number): void {
    const at = 3 * this.count++;
    if (at + 3 > this.numbers.length) {
      const larger = new Int32Array(2 * (at + 3));
      larger.set(this.numbers);
      this.numbers = larger;
    }
    this.numbers[at] = page;
    this.numbers[at + 1] = position;
    this.numbers[at + 2] = weight;
  }

  /** 1 for each page that has any. */
  pages(pageCount: number): Uint8Array {
    const pages = new Uint8Array(pageCount);
    for (let at = 0; at < 3 * this.count; at += 3) pages[this.numbers[at] as number] = 1;
    return pages;
  }

  frequencies(pageCount: number): Float32Array {
    const [frequencies, { numbers, count }] = [new Float32Array(pageCount), this];
    for (let at = 0; at < 3 * count; at += 3)
      (frequencies[numbers[at] as number] as number) += (numbers[at + 2] as number) / 100;
    return frequencies;
  }

  move(by: number): void {
    for (let at = 1; at < 3 * this.count; at += 3) (this.numbers[at] as number) += by;
  }

  /** Keeps those that have a mark this many positions on. */
  keepMarked({ starts, weights }: Marks, offset: number): void {
    const { numbers, count } = this;
    this.count = 0;
    for (let at = 0; at < 3 * count; at += 3) {
      const page = numbers[at] as number;
      const position = numbers[at + 1] as number;
      const weight = weights[(starts[page] as number) + position + offset] as number;
      if (weight > 0) this.add(page, position, Math.min(weight, numbers[at + 2] as number));
    }
  }
}

/** Some pages laid end to end, `margin` apart, with a word's weight at each of its positions. */
class Marks implements PositionSink {
  readonly starts: Int32Array;
  readonly weights: Uint8Array;

  constructor(wanted: Uint8Array, lengths: Int32Array, margin: number) {
    this.starts = new Int32Array(wanted.length);
    let end = margin;
    for (let page = 0; page < wanted.length; page++) {
      this.starts[page] = end;
      if (wanted[page]) end += (lengths[page] as number) + margin;
    }
    this.weights = new Uint8Array(end);
  }

  add(page: number, position: number, weight: number): void {
    this.weights[(this.starts[page] as number) + position] = weight;
  }
}

/** Leaves in `candidates` the pages that have the word too. Returns how often they have it. */
function narrow(candidates: Uint8Array, prominences: Uint8Array, word: Presence): number {
  let count = 0;
  for (let page = 0; page < candidates.length; page++) {
    if (word.frequencies[page] === 0) candidates[page] = 0;
    if (candidates[page] === 0) continue;
    prominences[page] = Math.min(prominences[page] as number, word.prominences[page] as number);
    count += word.frequencies[page] as number;
  }
  return count;
}

/** For each language of the shard, 1 if the form holds in it. */
const languagesOf = ({ list, languages }: Form): number[] =>
  list.shard.header.languages.map((code) => (!languages || languages.has(code) ? 1 : 0));

function addPostings(form: Form, postings: ByteReader, { frequencies, prominences }: Presence): void {
  const { list, weight } = form;
  const [holdsIn, { languageOfPage }] = [languagesOf(form), list.shard.header];
  const rootOfWeight = Math.sqrt(weight);
  for (let left = list.pageCount, page = 0; left > 0; left--) {
    page += postings.number();
    const head = postings.number();
    const prominence = head & 1 ? postings.number() * rootOfWeight : 0;
    if (holdsIn[languageOfPage[page] as number] === 0) continue;
    // Filters have no positions.
    (frequencies[page] as number) += weight * (head >> 1 || 1);
    if (prominence > (prominences[page] as number)) prominences[page] = prominence;
  }
}

/** Returns the steps that it took. */
function addPositions(form: Form, bytes: Buffer, wanted: Uint8Array, found: PositionSink): number {
  const { list } = form;
  const [postings, positions] = [new ByteReader(bytes), new ByteReader(bytes, list.positionsAt - list.postingsAt)];
  const [holdsIn, { languageOfPage }] = [languagesOf(form), list.shard.header];
  const weight = Math.round(100 * form.weight);
  let unread = 0;
  let steps = list.pageCount;
  for (let left = list.pageCount, page = 0; left > 0; left--) {
    page += postings.number();
    const head = postings.number();
    if (head & 1) postings.at++;
    if (wanted[page] === 0 || holdsIn[languageOfPage[page] as number] === 0) {
      unread += head >> 1;
      continue;
    }
    positions.skipNumbers(unread);
    steps += SKIPPED * unread + (head >> 1);
    unread = 0;
    for (let count = head >> 1, position = 0; count > 0; count--) {
      position += positions.number();
      found.add(page, position, weight);
    }
  }
  return steps;
}

export class PostingsReader {
  constructor(
    private readonly shard: Shard,
    private readonly budget: Budget,
  ) {}

  /** A phrase of several words is looked for only in the `wanted` pages. Null if no page has it. */
  async presence(phrase: Phrase, wanted: Uint8Array): Promise<Presence | null> {
    const { shard } = this;
    if (phrase.some((word) => !word.inShard.has(shard))) return null;
    if (phrase.length === 1) return this.presenceOfWord(phrase[0] as PlannedWord);
    const candidates = wanted.slice();
    const prominences = new Uint8Array(shard.pageCount).fill(0xff);
    const counts: number[] = [];
    for (const word of [...new Set(phrase)].sort((a, b) => a.bytes - b.bytes)) {
      counts.push(narrow(candidates, prominences, await this.presenceOfWord(word)));
      if (counts.includes(0)) return null;
    }
    const found = await this.occurrences(phrase, candidates, Math.ceil(counts[0] ?? 0));
    return { frequencies: found.frequencies(shard.pageCount), prominences };
  }

  /** Where the phrase starts in the `wanted` pages. Its rarest word is `expected` there about so often. */
  async occurrences(phrase: Phrase, wanted: Uint8Array, expected?: number): Promise<Occurrences> {
    const { pageCount, header } = this.shard;
    const words = [...new Set(phrase)].sort((a, b) => a.bytes - b.bytes);
    const found = new Occurrences(expected);
    const [rarest] = words;
    if (!rarest) return found;
    const first = phrase.indexOf(rarest);
    await this.readPositions(rarest, wanted, found);
    if (first > 0) found.move(-first);
    // A word is read once, however often the phrase has it.
    for (const word of words) {
      const offsets = phrase.flatMap((other, offset) => (other === word && offset !== first ? offset : []));
      if (offsets.length === 0 || found.count === 0) continue;
      const pages = found.pages(pageCount);
      const marks = new Marks(pages, header.lengths, phrase.length);
      await this.readPositions(word, pages, marks);
      for (const offset of offsets) {
        await this.budget.spend(found.count);
        found.keepMarked(marks, offset);
      }
    }
    return found;
  }

  private async presenceOfWord(word: PlannedWord): Promise<Presence> {
    const { shard } = this;
    const presence = { frequencies: new Float32Array(shard.pageCount), prominences: new Uint8Array(shard.pageCount) };
    let steps = 0;
    for (const form of word.inShard.get(shard) ?? []) {
      addPostings(form, new ByteReader(await shard.read(form.list.postingsAt, form.list.positionsAt)), presence);
      steps += STEPS_FOR_A_LIST + form.list.pageCount;
    }
    await this.budget.spend(steps);
    return presence;
  }

  private async readPositions(word: PlannedWord, wanted: Uint8Array, sink: PositionSink): Promise<void> {
    let steps = 0;
    for (const form of word.inShard.get(this.shard) ?? []) {
      const bytes = await this.shard.read(form.list.postingsAt, form.list.end);
      steps += STEPS_FOR_A_LIST + addPositions(form, bytes, wanted, sink);
    }
    await this.budget.spend(steps);
  }
}
