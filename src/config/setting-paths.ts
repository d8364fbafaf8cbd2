// Single values within settings, such as `solr.url`.
import type { SettingsInput } from './schema.js';

export type SettingPath = readonly string[];

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const startsWith = (path: SettingPath, start: SettingPath): boolean => start.every((key, i) => key === path[i]);

/** A list counts as one value. */
export function pathsOf(value: unknown, path: SettingPath = []): SettingPath[] {
  if (!isRecord(value)) return value === undefined ? [] : [path];
  return Object.entries(value).flatMap(([key, inner]) => pathsOf(inner, [...path, key]));
}

export function valueAt(settings: unknown, path: SettingPath): unknown {
  return path.reduce((value, key) => (isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined), settings);
}

function omit(value: unknown, [key, ...rest]: SettingPath): unknown {
  if (key === undefined) return undefined;
  if (!isRecord(value) || !Object.hasOwn(value, key)) return value;
  const entries = Object.entries({ ...value, [key]: omit(value[key], rest) }).filter(([, kept]) => kept !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** A section goes with its last value, and a search server with its URL. */
export function withoutPaths(settings: SettingsInput, paths: readonly SettingPath[]): SettingsInput {
  const kept = (paths.reduce(omit, settings) ?? {}) as SettingsInput;
  const server = (['solr', 'opensearch'] as const).find((name) => kept[name] && kept[name].url === undefined);
  return server ? withoutPaths(kept, [[server]]) : kept;
}
