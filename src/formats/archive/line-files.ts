// Lists of lines that are too long for memory.
import { appendFileSync, closeSync, openSync, readSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';

const PIECE_BYTES = 64 << 10;
const RUN_CHARS = 8 << 20;
const MAX_OPEN_RUNS = 32;

/** Joins lines, each with its line feed, into pieces that are worth a system call. */
export function* piecesOf(lines: Iterable<string>): Generator<Buffer> {
  let text = '';
  for (const line of lines) {
    text += `${line}\n`;
    if (text.length < PIECE_BYTES) continue;
    yield Buffer.from(text);
    text = '';
  }
  if (text) yield Buffer.from(text);
}

export function* readLines(path: string): Generator<string> {
  const descriptor = openSync(path, 'r');
  try {
    const buffer = Buffer.allocUnsafe(PIECE_BYTES);
    const decoder = new StringDecoder();
    let unfinished = '';
    for (let bytes = readSync(descriptor, buffer); bytes > 0; bytes = readSync(descriptor, buffer)) {
      const lines = decoder.write(buffer.subarray(0, bytes)).split('\n');
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? '';
      yield* lines;
    }
  } finally {
    closeSync(descriptor);
  }
}

/** An external merge sort. It keeps its runs in `folder`, which the caller removes. */
export class LineSorter {
  readonly #folder: string;
  readonly #runChars: number;
  readonly #runs: string[] = [];
  #runCount = 0;
  #lines: string[] = [];
  #chars = 0;

  constructor(folder: string, runChars = RUN_CHARS) {
    this.#folder = folder;
    this.#runChars = runChars;
  }

  add(line: string): void {
    this.#lines.push(line);
    this.#chars += line.length;
    if (this.#chars < this.#runChars) return;
    this.#writeRun(this.#lines.sort());
    [this.#lines, this.#chars] = [[], 0];
  }

  sorted(): Iterable<string> {
    while (this.#runs.length > MAX_OPEN_RUNS) {
      const runs = this.#runs.splice(0, MAX_OPEN_RUNS);
      this.#writeRun(merge(runs.map(readLines)));
      for (const run of runs) rmSync(run);
    }
    return merge([...this.#runs.map(readLines), this.#lines.sort().values()]);
  }

  #writeRun(lines: Iterable<string>): void {
    const path = join(this.#folder, `run-${this.#runCount++}`);
    for (const piece of piecesOf(lines)) appendFileSync(path, piece);
    this.#runs.push(path);
  }
}

/** A balanced tree of two-way merges. */
function* merge(sources: IterableIterator<string>[]): Generator<string> {
  if (sources.length <= 1) return yield* sources[0] ?? [];
  const half = sources.length >> 1;
  const [left, right] = [merge(sources.slice(0, half)), merge(sources.slice(half))];
  try {
    let next = right.next();
    for (const line of left) {
      for (; !next.done && next.value < line; next = right.next()) yield next.value;
      yield line;
    }
    for (; !next.done; next = right.next()) yield next.value;
  } finally {
    right.return(undefined);
  }
}
