import { type IpRange, inRange, mappedIpv4, parseIp, parseIpRange } from './ip-address.js';

export type AddressClass = 'public' | 'loopback' | 'private' | 'link-local' | 'reserved';

/** A class, or where an IPv6 address carries the IPv4 address that its packets end up at. */
type Verdict = AddressClass | { ipv4AtBit: bigint };

/** From IANA's special-purpose address registries. The first match wins. */
const RANGES: readonly (readonly [Verdict, ...string[]])[] = [
  // Connecting to the unspecified address reaches this machine.
  ['loopback', '127.0.0.0/8', '::1', '0.0.0.0', '::'],
  ['private', '10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '100.64.0.0/10'],
  ['private', 'fc00::/7', 'fec0::/10', '64:ff9b:1::/48'],
  ['link-local', '169.254.0.0/16', 'fe80::/10'],
  ['reserved', '0.0.0.0/8', '192.0.0.0/24', '192.88.99.0/24', '198.18.0.0/15', '224.0.0.0/3'],
  ['reserved', '192.0.2.0/24', '198.51.100.0/24', '203.0.113.0/24', '2001::/23', '2001:db8::/32', '3fff::/20'],
  [{ ipv4AtBit: 0n }, '64:ff9b::/96'], // NAT64
  [{ ipv4AtBit: 80n }, '2002::/16'], // 6to4
  ['public', '0.0.0.0/0', '2000::/3'],
];

let parsedRanges: { range: IpRange; verdict: Verdict }[] | undefined;

/** Whatever is not an IP address counts as reserved, so a guard built on this fails closed. */
export function classifyAddress(ip: string): AddressClass {
  const address = parseIp(ip);
  return address === null ? 'reserved' : classify(address);
}

function classify(address: bigint): AddressClass {
  parsedRanges ??= RANGES.flatMap(([verdict, ...ranges]) =>
    ranges.map((text) => ({ range: parseIpRange(text) as IpRange, verdict })),
  );
  const verdict = parsedRanges.find(({ range }) => inRange(address, range))?.verdict ?? 'reserved';
  return typeof verdict === 'string' ? verdict : classify(mappedIpv4(address >> verdict.ipv4AtBit));
}
