// A document's links as JSON. document-block.ts gives the format.
import type { Outlink } from '../../model/document.js';
import { growTo, instantiate } from '../../model/wasm.js';

export type StoredLink = [url: string, text: string, via: string, flags?: number, metadata?: Record<string, string>];

const NOFOLLOW = 1;
const GUESS = 2;
const MOST_CHARACTERS = 256 << 10;
/** A character takes up to three bytes, and the kernel goes a vector too far. */
const INPUT_BYTES = 3 * MOST_CHARACTERS + 16;
/** A character may become `\u0001`. */
const OUTPUT_BYTES = 6 * MOST_CHARACTERS + 32;

/** assembly/json-rows. */
interface Kernel {
  firstFreeByte(): number;
  writeRows(start: number, end: number, rows: number, output: number): number;
}

let writer: { kernel: Kernel; memory: Buffer; start: number } | undefined;

function toStoredLink({ url, text, via, nofollow, guess, metadata }: Outlink): StoredLink {
  const flags = (nofollow ? NOFOLLOW : 0) | (guess ? GUESS : 0);
  if (metadata) return [url, text, via, flags, metadata];
  return flags ? [url, text, via, flags] : [url, text, via];
}

export function toOutlink([url, text, via, flags = 0, metadata]: StoredLink): Outlink {
  const link: Outlink = { url, text, via };
  if (flags & NOFOLLOW) link.nofollow = true;
  if (flags & GUESS) link.guess = true;
  if (metadata) link.metadata = metadata;
  return link;
}

function newWriter(): NonNullable<typeof writer> {
  const kernel = instantiate<Kernel>('json-rows');
  const start = kernel.firstFreeByte();
  growTo(kernel.memory, start + INPUT_BYTES + OUTPUT_BYTES);
  return { kernel, memory: Buffer.from(kernel.memory.buffer), start };
}

/** The kernel's input, or null for links that it cannot take. A plugin in plain JavaScript may have given anything. */
function rowsOf(links: readonly Outlink[]): string | null {
  const items: string[] = [];
  for (const link of links) {
    const { url, text, via, nofollow, guess, metadata } = link;
    if (typeof url !== 'string' || typeof text !== 'string' || typeof via !== 'string') return null;
    const further = nofollow || guess || metadata ? `,${JSON.stringify(toStoredLink(link).slice(3)).slice(1, -1)}` : '';
    items.push(url, text, via, further);
  }
  items.push('');
  const rows = items.join('\0');
  return rows.length <= MOST_CHARACTERS && rows.isWellFormed() ? rows : null;
}

/** The bytes that JSON.stringify would give, in half its time. The next call may overwrite them. */
export function borrowLinksJson(links: readonly Outlink[]): Uint8Array {
  const rows = rowsOf(links);
  if (rows !== null) {
    writer ??= newWriter();
    const { kernel, memory, start } = writer;
    const output = start + INPUT_BYTES;
    // It is 0 if a string has a NUL of its own.
    const end = kernel.writeRows(start, start + memory.write(rows, start, INPUT_BYTES), links.length, output);
    if (end !== 0) return new Uint8Array(memory.buffer, output, end - output);
  }
  return Buffer.from(JSON.stringify(links.map(toStoredLink)));
}
