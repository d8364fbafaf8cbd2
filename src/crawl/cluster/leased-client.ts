import { setTimeout as sleep } from 'node:timers/promises';
import { HttpClient, type HttpClientOptions } from '../../net/http/client.js';

const LOOK_AGAIN_MS = 100;

/**
 * Holds requests back while the member may have lost their hosts to another machine. The check has to be this late:
 * a process that was frozen wakes up with orders that were given long ago.
 */
export class LeasedClient extends HttpClient {
  constructor(
    options: HttpClientOptions,
    private readonly leaseExpiry: Float64Array,
  ) {
    super(options);
  }

  override async fetch(...parameters: Parameters<HttpClient['fetch']>): ReturnType<HttpClient['fetch']> {
    while (Date.now() > (this.leaseExpiry[0] ?? 0)) await sleep(LOOK_AGAIN_MS);
    return super.fetch(...parameters);
  }
}
