// Turns the runs of a text into tokens. It stops at each run that it does not know, which its caller then analyses.
import { HASH } from '../ascii';
import { keyRoom, numberOfKey } from './keys';
import { isTaken, MOST_TOKENS, prefetch, recall, remember, slotOf } from './memo';
import { Region } from './region';
import { findRuns, hasUnspaced, RUN_BYTES, runs, text } from './runs';
import { hashOfNumber, hashOfText } from './text-hash';
import { isUnspaced, letterAt, splitRuns } from './unspaced';

/** A token is a key's number, then seven bits of prominence, then a bit that is set unless it is part of a word. */
export const KEY_SHIFT: u32 = 8;
export const WORD: u32 = 1;

const NEW_RUN: u32 = 1;
const MAY_HAVE_SYMBOLS: u32 = 2;
const PLUS: u32 = 0x2b;
const TWO_UNDERSCORES: u32 = 0x5f005f;
const RUNS_AT_ONCE: usize = 256;
/** Where it starts and ends in the text, and where its tokens start. */
const WORD_BYTES: usize = 12;

/** Those of the runs from `hashedStart` to `hashedEnd`. A hash is as large as a run. */
const HASHES: usize = memory.data(i32(RUN_BYTES * RUNS_AT_ONCE), 8);

/** Of all texts since it was cleared. */
export const tokens = new Region(8 << 20);
/** Of the latest text. */
const words = new Region(2 << 20);
/** Offsets in `runs`. */
let nextRun: usize = 0;
let hashedStart: usize = 0;
let hashedEnd: usize = 0;
let wordsBeforeRun: u32 = 0;

export function beginText(units: usize): void {
  findRuns(units);
  if (hasUnspaced()) splitRuns();
  nextRun = hashedEnd = words.length = 0;
  // Growing step by step would leave as much behind as a huge text needs.
  const count = runs.length / RUN_BYTES + RUNS_AT_ONCE;
  words.reserve(WORD_BYTES * count);
  tokens.reserve(4 * (count + MOST_TOKENS * RUNS_AT_ONCE));
}

export function wordCount(): u32 {
  return u32(words.length / WORD_BYTES);
}

export function wordStart(position: u32): u32 {
  return load<u32>(words.start + WORD_BYTES * position);
}

export function wordEnd(position: u32): u32 {
  return load<u32>(words.start + WORD_BYTES * position, 4);
}

function tokensOfWord(position: u32): usize {
  return position < wordCount() ? tokens.start + load<u32>(words.start + WORD_BYTES * position, 8) : tokens.end;
}

export function runStart(): u32 {
  return load<u32>(runs.start + nextRun - RUN_BYTES);
}

export function runEnd(): u32 {
  return load<u32>(runs.start + nextRun - RUN_BYTES, 4);
}

function hashOfRun(start: u32, end: u32): u64 {
  const first = text.start + 2 * start;
  return inline.always(hashOfText(first, 2 * (end - start)));
}

function mayHaveSymbols(end: u32): bool {
  const next = load<u32>(text.start + 2 * end);
  return bool(u32((next & 0xffff) === PLUS) | u32((next & 0xffff) === HASH) | u32(next === TWO_UNDERSCORES));
}

function hashNextRuns(): void {
  hashedStart = nextRun;
  hashedEnd = min(runs.length, nextRun + RUN_BYTES * RUNS_AT_ONCE);
  const first = runs.start + hashedStart;
  const bytes = hashedEnd - hashedStart;
  for (let at: usize = 0; at < bytes; at += RUN_BYTES)
    store<u64>(HASHES + at, inline.always(hashOfRun(load<u32>(first + at), load<u32>(first + at, 4))));
  prefetch(HASHES, HASHES + bytes);
}

/** Returns why it stopped, or 0 if it did not. */
function readHashedRuns(): u32 {
  const toHash = HASHES - runs.start - hashedStart;
  let word = words.reserve(WORD_BYTES * RUNS_AT_ONCE);
  let token = tokens.reserve(4 * MOST_TOKENS * RUNS_AT_ONCE);
  let run = runs.start + nextRun;
  let reason: u32 = 0;
  for (const last = runs.start + hashedEnd; run < last; ) {
    const end = load<u32>(run, 4);
    const slot = inline.always(slotOf(load<u64>(run + toHash)));
    if (!isTaken(slot)) {
      reason = NEW_RUN | (mayHaveSymbols(end) ? MAY_HAVE_SYMBOLS : 0);
      run += RUN_BYTES;
      break;
    }
    store<u64>(word, load<u64>(run));
    store<u32>(word, token - tokens.start, 8);
    word += WORD_BYTES;
    run += RUN_BYTES;
    token = inline.always(recall(slot, token));
    if (mayHaveSymbols(end)) {
      reason = MAY_HAVE_SYMBOLS;
      break;
    }
  }
  words.end = word;
  tokens.end = token;
  nextRun = run - runs.start;
  return reason;
}

/** The words that src/search/language/words.ts makes of such a run. */
function addPairs(start: u32, end: u32): void {
  for (let at = start; at < end; at++) {
    const isLast = at + 1 === end;
    store<u32>(keyRoom(4), letterAt(at) | (isLast ? 0 : letterAt(at + 1) << 16));
    addWord(numberOfKey(isLast ? 2 : 4), at, at + 1);
  }
}

export function readKnown(): u32 {
  let reason: u32 = 0;
  while (reason === 0 && nextRun < runs.length) {
    if (nextRun === hashedEnd) hashNextRuns();
    reason = readHashedRuns();
    if ((reason & NEW_RUN) === 0 || !isUnspaced(runStart(), runEnd())) continue;
    addPairs(runStart(), runEnd());
    reason = 0;
  }
  wordsBeforeRun = wordCount();
  return reason;
}

export function addWord(key: u32, start: u32, end: u32): void {
  const word = words.extend(WORD_BYTES);
  store<u32>(word, start);
  store<u32>(word, end, 4);
  store<u32>(word, tokens.length, 8);
  store<u32>(tokens.extend(4), (key << KEY_SHIFT) | WORD);
}

export function addPart(key: u32): void {
  store<u32>(tokens.extend(4), key << KEY_SHIFT);
}

export function rememberRun(): void {
  const first = wordsBeforeRun;
  if (wordCount() === first + 1 && wordStart(first) === runStart() && wordEnd(first) === runEnd())
    remember(hashOfRun(runStart(), runEnd()), tokensOfWord(first), tokens.end);
}

export function addKnownLink(fingerprint: f64): bool {
  const slot = slotOf(hashOfNumber(fingerprint));
  if (isTaken(slot)) tokens.end = recall(slot, tokens.reserve(4 * MOST_TOKENS));
  return isTaken(slot);
}

export function addNewLink(fingerprint: f64, key: u32): void {
  store<u32>(tokens.extend(4), (key << KEY_SHIFT) | WORD);
  remember(hashOfNumber(fingerprint), tokens.end - 4, tokens.end);
}

export function positionAt(offset: i32): u32 {
  let low: u32 = 0;
  for (let high = wordCount(); low < high; ) {
    const middle = (low + high) >> 1;
    const isBefore = i32(wordStart(middle)) < offset;
    low = select(middle + 1, low, isBefore);
    high = select(high, middle, isBefore);
  }
  return low;
}

export function setProminence(start: u32, end: u32, prominence: u32): void {
  for (let at = tokensOfWord(start), last = tokensOfWord(end); at < last; at += 4)
    store<u32>(at, load<u32>(at) | (prominence << 1));
}
