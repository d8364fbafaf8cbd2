import { hash } from 'node:crypto';

const AUTHORITY = /^https?:\/\/(\[[^\]]*\]|[^/:?#]*)/;

/** The host of a normalised http or https URL without parsing it; '' for anything else. */
export function hostNameOf(url: string): string {
  return AUTHORITY.exec(url)?.[1] ?? '';
}

/** The scheme, host and port of a normalised http or https URL. */
export function originOf(url: string): string {
  const end = url.indexOf('/', 8);
  return end < 0 ? url : url.slice(0, end);
}

/** 13 bits of FNV-1a. */
function hostHashOf(host: string): number {
  let state = 0x811c9dc5;
  for (let i = 0; i < host.length; i++) state = Math.imul(state ^ host.charCodeAt(i), 0x01000193);
  return (state ^ (state >>> 13) ^ (state >>> 26)) & 0x1fff;
}

/**
 * 53 bits, so that it is an exact JavaScript number: 13 of the host, which keep a host's URLs together in the
 * index, then 40 of the URL's SHA-1. Look-ups compare the URL too, so a collision never loses a page.
 * This is part of the stored format.
 */
export function fingerprintOf(url: string): number {
  const digest = hash('sha1', url, 'binary');
  let fingerprint = hostHashOf(hostNameOf(url));
  for (let i = 0; i < 5; i++) fingerprint = fingerprint * 256 + digest.charCodeAt(i);
  return fingerprint;
}

/** The least and the greatest fingerprint that a URL of this host can have. */
export function fingerprintRange(host: string): [number, number] {
  const first = hostHashOf(host) * 2 ** 40;
  return [first, first + 2 ** 40 - 1];
}

export const PARTITIONS = 256;

/** A host and its www twin, which redirect to each other, share theirs. Part of the stored format. */
export function partitionOf(host: string): number {
  return hostHashOf(host.startsWith('www.') ? host.slice(4) : host) % PARTITIONS;
}
