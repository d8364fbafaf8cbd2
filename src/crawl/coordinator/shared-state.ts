import { LRUCache } from 'lru-cache';
import type { SeedNews } from '../../config/sites.js';
import { hostNameOf } from '../../formats/url/fingerprint.js';
import type { Order } from '../worker/messages.js';

type CookieOrder = Extract<Order, { type: 'cookies' }>;

const MAX_COOKIES = 10_000;

/** What every worker has been told, kept for those that start later. */
export class SharedState {
  private seeds: SeedNews = { urls: [], groups: [] };
  private readonly cookies = new LRUCache<string, CookieOrder>({ max: MAX_COOKIES });

  remember(order: Extract<Order, { type: 'cookies' | 'seeds' }>): void {
    if (order.type === 'seeds') {
      if (order.table) this.seeds = { table: order.table, urls: [], groups: [] };
      for (const url of order.urls) this.seeds.urls.push(url);
      for (const group of order.groups) this.seeds.groups.push(group);
      return;
    }
    for (const line of order.lines) {
      const key = `${hostNameOf(order.url)} ${line.split('=', 1)[0]} ${/;\s*path=([^;]*)/i.exec(line)?.[1]}`;
      this.cookies.set(key, { ...order, lines: [line] });
    }
  }

  orders(): Order[] {
    return [{ type: 'seeds', ...this.seeds }, ...[...this.cookies.values()].reverse()];
  }
}
