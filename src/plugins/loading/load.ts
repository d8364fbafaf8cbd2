// Loads plugins. Functions cannot cross threads, so each thread does this for itself.
import { createRequire } from 'node:module';
import { isAbsolute, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Settings } from '../../config/schema.js';
import { closestName } from '../../config/suggest.js';
import { messageOf, UsageError } from '../../model/errors.js';
import type { Plugin, PluginContext, PluginFactory } from '../contract.js';

export type SharedContext = Omit<PluginContext, 'options'>;

/** For threads that make no requests. */
export function offlineContext(settings: Settings, warn: (message: string) => void): SharedContext {
  const request = async (): ReturnType<PluginContext['request']> => ({
    ok: false,
    cause: { reason: 'offline', detail: null },
  });
  return { settings, warn, online: false, request, lookUp: async () => [] };
}

/** A package is looked for from the working folder, as the user would expect, not from where Dragline is installed. */
export function moduleUrl(use: string): string {
  if (use.startsWith('file:')) return use;
  if (isAbsolute(use)) return pathToFileURL(use).href;
  try {
    return pathToFileURL(createRequire(join(process.cwd(), 'index.js')).resolve(use)).href;
  } catch {
    // A package with only an `import` condition; `import` reports it if it is missing.
    return use;
  }
}

/** Node runs TypeScript from 22.18 on, but only what it can strip of types, and nothing in node_modules. */
async function importModule(use: string): Promise<{ default?: PluginFactory }> {
  try {
    return await import(moduleUrl(use));
  } catch (error) {
    const { code = '' } = Object(error) as NodeJS.ErrnoException;
    const isUnknown = code === 'ERR_UNKNOWN_FILE_EXTENSION' && /\.[cm]?tsx?"/.test(messageOf(error));
    if (!isUnknown && !/^ERR_UNSUPPORTED_.*TYPE(?:SCRIPT|_STRIPPING)/.test(code)) throw error;
    const remedy = 'Compile it to JavaScript, as with "npx tsc", and name that file';
    const other = 'Node 22.18 and later also load .ts files that need only their types removed';
    throw new Error(`Node ${process.versions.node} cannot run this TypeScript. ${remedy}. ${other}.`);
  }
}

async function loadPlugin(use: string, context: PluginContext): Promise<Plugin> {
  const { checkedContext, checkedPlugin, HOOKS } = await import('./checked-plugin.js');
  const { default: factory } = await importModule(use);
  if (typeof factory !== 'function') throw new Error('its default export must be a function that returns the plugin');
  const plugin = await factory(checkedContext(context));
  if (typeof plugin?.name !== 'string') throw new Error('its factory must return an object with a name');
  for (const [key, value] of Object.entries(plugin)) {
    const meant = typeof value === 'function' && !HOOKS.includes(key) && closestName(key, HOOKS);
    if (meant) context.warn(`The plugin ${plugin.name} has "${key}", which is no hook. Did you mean "${meant}"?`);
  }
  return checkedPlugin(plugin, context);
}

export async function loadUserPlugins(settings: Settings, context: SharedContext): Promise<Plugin[]> {
  const plugins: Plugin[] = [];
  for (const { use, options } of settings.plugins) {
    try {
      plugins.push(await loadPlugin(use, { ...context, options }));
    } catch (error) {
      await Promise.all(plugins.map((plugin) => plugin.close?.()));
      throw new UsageError(`cannot load the plugin ${use}: ${messageOf(error).replace(/ imported from .*/s, '')}`);
    }
  }
  return plugins;
}
