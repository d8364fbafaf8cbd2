/** Below this, calling out of JavaScript costs more than it saves. */
const LEAST_NATIVE_BYTES = 256;

/** Returns where the copy ends. Unlike `set`, it is as quick where either side is shared between threads. */
export function copyBytes(bytes: Uint8Array, target: Buffer, start: number): number {
  const end = start + bytes.length;
  if (bytes.length < LEAST_NATIVE_BYTES) target.set(bytes, start);
  else target.fill(bytes, start, end);
  return end;
}
