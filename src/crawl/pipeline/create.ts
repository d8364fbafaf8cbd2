import type { Settings } from '../../config/schema.js';
import { Sites } from '../../config/sites.js';
import { builtInPlugins } from '../../plugins/built-ins.js';
import { loadUserPlugins, offlineContext, type SharedContext } from '../../plugins/loading/load.js';
import { PULSE } from '../worker/messages.js';
import { type HookOptions, Hooks } from './hooks.js';
import { Pipeline } from './pipeline.js';

/** Throws a UsageError for a bad pattern, selector or plugin. Close it with `pipeline.hooks.close()`. */
export async function createPipeline(
  context: SharedContext,
  watch: Omit<HookOptions, 'timeoutMs'>,
  scope = new Sites(context.settings),
): Promise<Pipeline> {
  const { settings } = context;
  const builtIns = await builtInPlugins({ ...context, options: undefined }, scope);
  const hooks = new Hooks(builtIns, await loadUserPlugins(settings, context), {
    ...watch,
    timeoutMs: settings.parseTimeout * 1000,
  });
  return new Pipeline(hooks, scope, settings);
}

/** The same rules and parsers as a crawl has, with no network. */
export async function offlinePipeline(settings: Settings, warn: (message: string) => void): Promise<Pipeline> {
  const watch = { isWaitingOnHost: () => false, pulse: new Float64Array(PULSE.length) };
  return createPipeline(offlineContext(settings, warn), watch);
}
