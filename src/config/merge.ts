import type { SettingsInput } from './schema.js';
import { isRecord } from './setting-paths.js';

const FAST = { delay: 0, hostConcurrency: 16 };

function merge(under: unknown, over: unknown): unknown {
  if (!isRecord(over)) return over === undefined ? under : over;
  const merged = isRecord(under) ? { ...under } : {};
  for (const [key, value] of Object.entries(over)) if (value !== undefined) merged[key] = merge(merged[key], value);
  return merged;
}

/** One server's password must not go to another. */
function withoutMovedCredentials(under: SettingsInput, over: SettingsInput): SettingsInput {
  const kept = { ...under };
  for (const name of ['solr', 'opensearch'] as const) {
    const [old, url] = [under[name], over[name]?.url];
    if (!old?.url || url === undefined || URL.parse(url)?.origin === URL.parse(old.url)?.origin) continue;
    const { username: _, password: __, authorization: ___, ...rest } = old;
    kept[name] = rest;
  }
  return kept;
}

/** Later layers win. Sections merge key by key; lists replace each other. */
export function mergeSettings(...layers: readonly (SettingsInput | undefined)[]): SettingsInput {
  const expanded = layers.map((layer) => (layer?.fast === true ? merge(FAST, { ...layer, fast: undefined }) : layer));
  return expanded.reduce(
    (under: SettingsInput, over) => merge(withoutMovedCredentials(under, over ?? {}), over) as SettingsInput,
    {},
  );
}
