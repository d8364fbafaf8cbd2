import { hash } from 'node:crypto';

/** The URL itself, or its hash when it is too long to be the server's key. */
export function documentKey(url: string, maxBytes: number): string {
  return Buffer.byteLength(url) <= maxBytes ? url : `sha256:${hash('sha256', url)}`;
}
