// What /api/overview holds. The dashboard imports these types, so they stay clear of the engine.
import type { Settings } from '../../config/schema.js';
import type { CrawlStatus } from '../../operations/status.js';
import type { QueueSample, Throughput } from './activity.js';

export interface ControlState {
  /** `elsewhere`: another process holds the crawl. */
  phase: 'idle' | 'running' | 'paused' | 'stopping' | 'elsewhere';
  /** How this server's latest run ended, or the fault that ended it. */
  ending: string | null;
  error: string | null;
  warnings: string[];
}

export interface CrawlOverview {
  status: CrawlStatus;
  seeds: string[];
  seedCount: number;
  /** Those of the latest run. */
  settings: Pick<Settings, 'scope' | 'delay' | 'hostConcurrency'> & Record<'maxPages' | 'maxDepth', number | null>;
  throughput: Throughput;
  queue: QueueSample[];
}
