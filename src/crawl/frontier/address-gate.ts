import type { Host } from './host.js';

/** Limits the connections to one IP address, whatever host names lead to it. */
export class AddressGate {
  private readonly addresses = new Map<string, { inFlight: number; waiters: Set<Host> }>();

  /** False puts the host in line for the address. A proxied request has none, and always passes. */
  admits(address: string | undefined, host: Host): boolean {
    const entry = address === undefined ? undefined : this.addresses.get(address);
    const { addressConcurrency, hostConcurrency } = host.settings;
    if (!entry || entry.inFlight < Math.max(addressConcurrency, hostConcurrency)) return true;
    entry.waiters.add(host);
    return false;
  }

  enter(address: string | undefined): void {
    if (address === undefined) return;
    const entry = this.addresses.get(address);
    if (entry) entry.inFlight++;
    else this.addresses.set(address, { inFlight: 1, waiters: new Set() });
  }

  /** Returns the hosts to look at again: the first in line, or all when no later request would wake the rest. */
  leave(address: string | undefined): Host[] {
    const entry = address === undefined ? undefined : this.addresses.get(address);
    if (!entry) return [];
    if (--entry.inFlight === 0) {
      this.addresses.delete(address as string);
      return [...entry.waiters];
    }
    const [first] = entry.waiters;
    if (first) entry.waiters.delete(first);
    return first ? [first] : [];
  }
}
