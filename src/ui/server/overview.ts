// What /api/overview holds. The dashboard imports these types, so they stay clear of the engine.
import type { CrawlOutline, CrawlStatus } from '../../operations/status.js';
import type { QueueSample, Throughput } from '../../operations/views/activity.js';

export interface ControlState {
  /** `elsewhere`: another process holds the crawl. */
  phase: 'idle' | 'running' | 'paused' | 'stopping' | 'elsewhere';
  /** How this server's latest run ended, or the fault that ended it. */
  ending: string | null;
  error: string | null;
  warnings: string[];
}

export interface CrawlOverview extends CrawlOutline {
  status: CrawlStatus;
  throughput: Throughput;
  queue: QueueSample[];
}
