import { isIP } from 'node:net';

const IPV4_MAPPED = 0xffffn << 32n;

export interface IpRange {
  first: bigint;
  hostBits: bigint;
}

/** A URL's host as sockets and certificates spell it: an IPv6 literal loses its brackets, a name its final dot. */
export function bareHost(hostname: string): string {
  if (hostname.startsWith('[') && hostname.endsWith(']')) return hostname.slice(1, -1);
  return hostname.endsWith('.') ? hostname.slice(0, -1) : hostname;
}

/** An address as a 128-bit number, IPv4 in its mapped form (::ffff:a.b.c.d). Null for anything else. */
export function parseIp(text: string): bigint | null {
  const address = bareHost(text).replace(/%.*/, '');
  const family = isIP(address);
  if (family === 0) return null;
  if (family === 4) return mappedIpv4(address.split('.').reduce((sum, part) => (sum << 8n) | BigInt(part), 0n));
  // The URL parser rewrites a dotted tail as two groups.
  const halves = bareHost(new URL(`http://[${address}]`).hostname).split('::');
  const [head = [], tail = []] = halves.map((half) => (half ? half.split(':') : []));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill('0'), ...tail];
  return groups.reduce((sum, group) => (sum << 16n) | BigInt(`0x${group}`), 0n);
}

/** The IPv4 address in the low 32 bits, in the form that `parseIp` gives. */
export function mappedIpv4(bits: bigint): bigint {
  return IPV4_MAPPED | (bits & 0xffffffffn);
}

/** Reads `10.0.0.0/8`, `fc00::/7` or a single address. */
export function parseIpRange(text: string): IpRange | null {
  const [address = '', prefix] = text.split('/');
  const first = parseIp(address);
  if (first === null) return null;
  if (prefix === undefined) return { first, hostBits: 0n };
  const hostBits = (address.includes(':') ? 128 : 32) - Number(prefix);
  return /^\d+$/.test(prefix) && hostBits >= 0 ? { first, hostBits: BigInt(hostBits) } : null;
}

export function inRange(address: bigint, { first, hostBits }: IpRange): boolean {
  return address >> hostBits === first >> hostBits;
}
