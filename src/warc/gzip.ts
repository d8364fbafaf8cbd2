import { gunzipSync, gzipSync } from 'node:zlib';
import { DraglineError, messageOf } from '../model/errors.js';

/** Joins the parts (strings as UTF-8) into one gzip member. */
export function gzipMember(parts: readonly (Uint8Array | string)[]): Uint8Array {
  return gzipSync(Buffer.concat(parts.map((part) => (typeof part === 'string' ? Buffer.from(part) : part))), {
    level: 1,
  });
}

export function gunzipMember(member: Uint8Array): Buffer {
  try {
    return gunzipSync(member);
  } catch (error) {
    throw new DraglineError(`damaged gzip member: ${messageOf(error)}`);
  }
}
