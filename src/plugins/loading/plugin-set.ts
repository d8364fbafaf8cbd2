// Which plugins run, and in what order.
import type { Sites } from '../../config/sites.js';
import { closestName } from '../../config/suggest.js';
import { UsageError } from '../../model/errors.js';
import { builtInPlugins } from '../built-ins.js';
import type { HookName, Plugin } from '../contract.js';
import { loadUserPlugins, type SharedContext } from './load.js';

export interface PluginSet {
  all: readonly Plugin[];
  /** Those that the setting `plugins` loads. */
  ofUser: readonly Plugin[];
  /** The plugins that have a hook, in running order. */
  chainOf(hook: HookName): Plugin[];
}

/** A place in the order. That of a built-in plugin may be empty, or hold its replacement. */
interface Place {
  name: string;
  plugin: Plugin | undefined;
}

/** Where the first answer wins, added plugins are asked before the built-in ones. */
const FIRST_WINS = new Set<HookName>(['protocol', 'parse', 'schedule']);

function requireNames(setting: string, given: readonly string[], known: readonly string[]): void {
  for (const [i, name] of given.entries()) {
    if (given.indexOf(name) < i) throw new UsageError(`the setting ${setting} names "${name}" twice.`);
    if (known.includes(name)) continue;
    const closest = closestName(name, known);
    const advice = closest ? `Did you mean "${closest}"?` : `It takes ${known.join(', ')}.`;
    throw new UsageError(`the setting ${setting} cannot name "${name}". ${advice}`);
  }
}

/** A plugin that would run after its successor in `order` moves up to just before it. */
function arrange(places: Place[], order: readonly string[]): Plugin[] {
  let successor = places.length;
  for (const wanted of order.toReversed()) {
    const at = places.findIndex(({ name, plugin }) => name === wanted || plugin?.name === wanted);
    if (at > successor) places.splice(successor, 0, ...places.splice(at, 1));
    else successor = at;
  }
  return places.flatMap(({ plugin }) => plugin ?? []);
}

/** Throws a UsageError for a bad pattern, selector, plugin or name. */
export async function loadPlugins(context: SharedContext, scope: Sites): Promise<PluginSet> {
  const { plugins: entries, disabledPlugins, pluginOrder } = context.settings;
  const makers = builtInPlugins({ ...context, options: undefined }, scope);
  const replaced = entries.flatMap(({ replaces }) => replaces ?? []);
  requireNames('disabledPlugins', disabledPlugins, Object.keys(makers));
  requireNames('plugins[].replaces', replaced, Object.keys(makers));
  const builtIn: Place[] = [];
  for (const [name, make] of Object.entries(makers)) {
    const hooks = !disabledPlugins.includes(name) && !replaced.includes(name) && (await make());
    builtIn.push({ name, plugin: hooks ? { name, ...hooks } : undefined });
  }
  const ofUser = await loadUserPlugins(context.settings, context);
  const added: Place[] = [];
  for (const [i, plugin] of ofUser.entries()) {
    const place = builtIn.find(({ name }) => name === entries[i]?.replaces);
    if (place) place.plugin = plugin;
    else added.push({ name: plugin.name, plugin });
  }
  try {
    requireNames('pluginOrder', pluginOrder, [...Object.keys(makers), ...ofUser.map(({ name }) => name)]);
  } catch (error) {
    await Promise.all(ofUser.map((plugin) => plugin.close?.()));
    throw error;
  }
  const all = arrange([...builtIn, ...added], pluginOrder);
  const asked = arrange([...added, ...builtIn], pluginOrder);
  return { all, ofUser, chainOf: (hook) => (FIRST_WINS.has(hook) ? asked : all).filter((plugin) => plugin[hook]) };
}
