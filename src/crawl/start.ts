import type { Given } from '../config/layers.js';
import type { Settings } from '../config/schema.js';
import type { Storage } from '../storage/storage.js';
import { planCrawl } from './plan.js';
import { CrawlRun, limitWarnings, type RunListeners, type RunOptions } from './run.js';

/**
 * Checks the settings and starts a run, whose `done` settles at its end. For a crawl that does not exist yet, `crawl`
 * is a function that creates it. That is called after the checks, so that a mistake leaves no folder behind.
 */
export async function startRun(
  crawl: Storage | (() => Promise<Storage>),
  given: Given,
  options: RunOptions & { /** Only takes part in a cluster's run, and never begins one. */ joinOnly?: boolean },
  listeners: RunListeners & { /** After the checks, and before the first request. */ starting?(): Promise<void> },
): Promise<CrawlRun & { settings: Settings }> {
  const warn = limitWarnings(listeners.warn);
  const isNew = typeof crawl === 'function';
  const plan = await planCrawl(given, isNew ? undefined : crawl, warn);
  if (options.joinOnly) plan.isJoining = true;
  try {
    const storage = isNew ? await crawl() : crawl;
    await listeners.starting?.();
    return Object.assign(new CrawlRun(storage, plan, options, { ...listeners, warn }), { settings: plan.settings });
  } catch (error) {
    await plan.pipeline.hooks.close();
    throw error;
  }
}
