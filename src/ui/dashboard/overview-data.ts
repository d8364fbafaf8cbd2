import type { ControlState, CrawlOverview } from '../server/responses.js';

export interface Overview {
  control: ControlState;
  crawl: CrawlOverview | null;
}

export type Standing = ReturnType<typeof standing>;

export const refreshMs = (isLive: boolean): number => (isLive ? 1000 : 3000);

const standing = (label: string, tone: string, explanation = '') => ({ label, tone, explanation });

/** The state of the crawl in a word, and what to do about it. */
export function standingOf({ control: { phase, ending, error }, crawl }: Overview): Standing {
  if (phase === 'running') return standing(crawl?.status.complete ? 'Running' : 'Crawling', 'live');
  if (phase === 'paused') return standing('Paused', 'redirected', 'No new requests start until you resume.');
  if (phase === 'stopping') return standing('Stopping', 'redirected');
  if (phase === 'elsewhere') {
    const hint =
      'Another process holds this crawl, so it cannot be steered from here. Stop it in its own terminal, or start it with "dragline crawl --serve".';
    return standing('Running elsewhere', 'live', hint);
  }
  if (error) return standing('Failed', 'broken', error);
  if (!crawl?.status.lastRun) return standing('No crawl yet', 'skipped');
  const { complete, pages, queued } = crawl.status;
  if (pages === 0 && queued === 0)
    return standing('Nothing fetched', 'broken', 'No seed could be fetched. Open one to see why.');
  if (complete) return standing('Complete', 'fetched');
  if (ending === 'page-limit') return standing('Page limit reached', 'redirected', 'Raise the limit to go on.');
  const rest = queued > 0 ? 'URLs are still queued' : 'Some hosts were out of reach';
  return standing('Stopped', 'redirected', `${rest}. Resuming goes on from here, and nothing is lost.`);
}
