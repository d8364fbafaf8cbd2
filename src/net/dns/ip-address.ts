import { BlockList, isIP, SocketAddress } from 'node:net';

/** A URL's host as sockets and certificates spell it: an IPv6 literal loses its brackets, a name its final dot. */
export function bareHost(hostname: string): string {
  if (hostname.startsWith('[') && hostname.endsWith(']')) return hostname.slice(1, -1);
  return hostname.endsWith('.') ? hostname.slice(0, -1) : hostname;
}

/** Null for anything but an IP address. */
export function parseIp(text: string): SocketAddress | null {
  const address = bareHost(text).replace(/%.*/, '');
  const version = isIP(address);
  return version === 0 ? null : new SocketAddress({ address, family: version === 4 ? 'ipv4' : 'ipv6' });
}

/** Takes `10.0.0.0/8`, `fc00::/7` and single addresses; other text covers nothing. IPv4 also covers ::ffff:a.b.c.d. */
export function ipRanges(texts: readonly string[]): BlockList {
  const ranges = new BlockList();
  for (const text of texts) {
    const bits = text.includes(':') ? 128 : 32;
    const [start = '', prefix = String(bits)] = text.split('/');
    const first = parseIp(start);
    if (first && /^\d+$/.test(prefix) && Number(prefix) <= bits) ranges.addSubnet(first, Number(prefix));
  }
  return ranges;
}
