import type { Given } from '../config/layers.js';
import { limitWarnings } from '../model/warnings.js';
import type { Storage } from '../storage/storage.js';
import { planCrawl } from './plan.js';
import { CrawlRun, type RunListeners, type StartOptions } from './run.js';

/**
 * Checks the settings and starts a run, whose `done` settles at its end. For a crawl that does not exist yet, `crawl`
 * is a function that creates it. That is called after the checks, so that a mistake leaves no folder behind.
 */
export async function startRun(
  crawl: Storage | (() => Promise<Storage>),
  given: Given,
  options: StartOptions,
  listeners: RunListeners,
): Promise<CrawlRun> {
  const warn = limitWarnings(listeners.warn);
  const isNew = typeof crawl === 'function';
  const plan = await planCrawl(given, isNew ? undefined : crawl, warn);
  try {
    const storage = isNew ? await crawl() : crawl;
    await listeners.starting?.();
    return new CrawlRun(storage, plan, options, { ...listeners, warn });
  } catch (error) {
    await plan.pipeline.hooks.close();
    throw error;
  }
}
