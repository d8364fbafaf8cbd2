// Folding for page bodies, which reach the index as bytes. Only the runs beyond ASCII are decoded.
import { isAscii } from 'node:buffer';
import { foldToPairs } from './fold.js';

/** A run this short, such as a dash or an accented letter, fits a number. */
const SHORT_RUN_BYTES = 6;
const MAX_SHORT_RUNS = 20_000;
const KEPT_OUTPUT_BYTES = 1 << 20;

const shortRuns = new Map<number, Buffer>();
const keptOutput = Buffer.allocUnsafeSlow(KEPT_OUTPUT_BYTES);

const viewOf = (bytes: Buffer): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

function foldRun(utf8: Buffer, start: number, end: number): Buffer {
  const key = end - start <= SHORT_RUN_BYTES ? utf8.readUIntBE(start, end - start) : 0;
  let folded = shortRuns.get(key);
  if (folded) return folded;
  folded = Buffer.from(foldToPairs(utf8.toString('utf8', start, end)));
  if (shortRuns.size >= MAX_SHORT_RUNS) shortRuns.clear();
  // A copy, since a slice of Node's pool would keep the whole pool alive.
  if (key !== 0) shortRuns.set(key, Buffer.alloc(folded.length, folded));
  return folded;
}

/** Copies four bytes at a time up to the first that is beyond ASCII, and returns how many that were. */
function copyAscii(source: DataView, start: number, target: DataView, targetStart: number): number {
  const most = source.byteLength - start;
  let count = 0;
  for (; count + 4 <= most; count += 4) {
    const four = source.getInt32(start + count, true);
    if ((four & 0x80808080) !== 0) break;
    target.setInt32(targetStart + count, four, true);
  }
  for (; count < most && source.getUint8(start + count) < 0x80; count++)
    target.setUint8(targetStart + count, source.getUint8(start + count));
  return count;
}

/** As `foldToPairs`. The next call may overwrite the result. */
export function foldUtf8ToPairs(utf8: Buffer): Buffer {
  if (isAscii(utf8)) return utf8;
  let output = utf8.length <= keptOutput.length ? keptOutput : Buffer.allocUnsafe(utf8.length);
  let target = viewOf(output);
  const source = viewOf(utf8);
  for (let at = 0, length = 0; ; ) {
    const copied = copyAscii(source, at, target, length);
    const start = at + copied;
    length += copied;
    if (start === utf8.length) return output.subarray(0, length);
    for (at = start; at < utf8.length && source.getUint8(at) >= 0x80; ) at++;
    const folded = foldRun(utf8, start, at);
    const needed = length + folded.length + utf8.length - at;
    if (needed > output.length) {
      output = Buffer.concat([output.subarray(0, length)], 2 * needed);
      target = viewOf(output);
    }
    output.set(folded, length);
    length += folded.length;
  }
}
