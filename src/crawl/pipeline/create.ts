import type { Settings } from '../../config/schema.js';
import { Sites } from '../../config/sites.js';
import { offlineContext, type SharedContext } from '../../plugins/loading/load.js';
import { loadPlugins } from '../../plugins/loading/plugin-set.js';
import { Hooks } from './hooks.js';
import { Pipeline } from './pipeline.js';

/** Throws a UsageError for a bad pattern, selector or plugin. Close it with `pipeline.hooks.close()`. */
export async function createPipeline(
  context: SharedContext,
  { pulse, scope = new Sites(context.settings) }: { pulse?: Float64Array; scope?: Sites } = {},
): Promise<Pipeline> {
  return new Pipeline(new Hooks(await loadPlugins(context, scope), pulse), scope, context.settings);
}

/** The same rules and parsers as a crawl has, with no network. */
export function offlinePipeline(settings: Settings, warn: (message: string) => void): Promise<Pipeline> {
  return createPipeline(offlineContext(settings, warn));
}
