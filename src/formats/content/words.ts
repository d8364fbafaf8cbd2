import { growTo, instantiate } from '../../model/wasm.js';

/** assembly/words. */
interface Kernel {
  firstFreeByte(): number;
  pack(start: number, end: number, output: number): number;
  digest(start: number, end: number): void;
  mayHaveClock: { value: number };
}

/** The kernel reads and writes a little past its ends. */
const SLACK_BYTES = 48;
const DIGEST_BYTES = 32;
const MOST_KEPT_BYTES = 8 << 20;

let kernel: ReturnType<typeof instantiate<Kernel>> | undefined;

/**
 * A digest that texts share when they differ in white space alone, and whether a time may be among the words. Every
 * page goes through it, and in JavaScript it takes four times as long.
 */
export function digestOfWords(text: string): { digest: string; mayHaveClock: boolean } {
  kernel ??= instantiate<Kernel>('words');
  const { memory, firstFreeByte, pack, digest, mayHaveClock } = kernel;
  const start = firstFreeByte();
  const end = start + 2 * text.length;
  const output = end + SLACK_BYTES;
  growTo(memory, output + 3 * text.length + SLACK_BYTES);
  const bytes = Buffer.from(memory.buffer);
  bytes.write(text, start, 'utf16le');
  bytes.fill(0, end, output);
  digest(output, pack(start, end, output));
  if (bytes.length > MOST_KEPT_BYTES) kernel = undefined;
  return { digest: bytes.toString('hex', output, output + DIGEST_BYTES), mayHaveClock: mayHaveClock.value !== 0 };
}
