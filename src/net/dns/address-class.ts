import type { BlockList } from 'node:net';
import { ipRanges, parseIp } from './ip-address.js';

export type AddressClass = 'public' | 'loopback' | 'private' | 'link-local' | 'reserved';

/** From IANA's special-purpose address registries. The first match wins. */
const RANGES: readonly (readonly [AddressClass, ...string[]])[] = [
  // Connecting to the unspecified address reaches this machine.
  ['loopback', '127.0.0.0/8', '::1', '0.0.0.0', '::'],
  ['private', '10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '100.64.0.0/10'],
  ['private', 'fc00::/7', 'fec0::/10', '64:ff9b:1::/48'],
  ['link-local', '169.254.0.0/16', 'fe80::/10'],
  ['reserved', '0.0.0.0/8', '192.0.0.0/24', '192.88.99.0/24', '198.18.0.0/15', '224.0.0.0/3'],
  ['reserved', '192.0.2.0/24', '198.51.100.0/24', '203.0.113.0/24', '2001::/23', '2001:db8::/32', '3fff::/20'],
  ['public', '0.0.0.0/0', '2000::/3'],
];

/** An IPv4 range, and the IPv6 ranges of NAT64 and 6to4 whose packets end up in it. */
function withTranslations(range: string): string[] {
  if (range.includes(':')) return [range];
  const [address = '', prefix = 32] = range.split('/');
  const hex = Buffer.from(address.split('.').map(Number)).toString('hex');
  const groups = `${hex.slice(0, 4)}:${hex.slice(4)}`;
  return [range, `64:ff9b::${groups}/${96 + Number(prefix)}`, `2002:${groups}::/${16 + Number(prefix)}`];
}

let classes: [AddressClass, BlockList][] | undefined;

/** Whatever is not an IP address counts as reserved, so a guard built on this fails closed. */
export function classifyAddress(ip: string): AddressClass {
  const address = parseIp(ip);
  classes ??= RANGES.map(([name, ...ranges]) => [name, ipRanges(ranges.flatMap(withTranslations))]);
  return classes.find(([, ranges]) => address && ranges.check(address))?.[0] ?? 'reserved';
}
