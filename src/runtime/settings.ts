import { findConfigFile, readConfigFile } from '../config/config-file.js';
import { mergeSettings, resolveSettings } from '../config/resolve.js';
import type { Settings, SettingsInput } from '../config/schema.js';
import { withoutSecrets } from '../config/secrets.js';
import { UsageError } from '../model/errors.js';
import type { IgnoredSetting } from '../nutch/conf/conf-folder.js';
import { writeMeta } from '../store/reader.js';
import type { Storage } from './storage.js';

export interface SettingsFiles {
  config?: string | undefined;
  nutchConf?: string | undefined;
  /** Nutch properties, as with its `-D name=value`. */
  define?: Record<string, string> | undefined;
  /** The `--solr` flag. Nutch's field mappings apply only where there is a server. */
  solr?: string | undefined;
  /** For commands that only read a crawl: say nothing of the Nutch settings that have no effect. */
  quiet?: boolean;
}

type Tell = (message: string) => void;

/** One line for each reason, since a stock folder has dozens of files and writers that are left for the same one. */
function listIgnored(ignored: readonly IgnoredSetting[]): string {
  const namesByReason = new Map<string, string[]>();
  for (const { name, why } of ignored) namesByReason.set(why, [...(namesByReason.get(why) ?? []), name]);
  const lines = Array.from(namesByReason, ([why, names]) => `  ${names.join(', ')}: ${why}`);
  return ['These Nutch settings have no effect here:', ...lines].join('\n');
}

async function readNutchFolder(dir: string, define: SettingsFiles['define'], tell: Tell): Promise<SettingsInput> {
  const { readNutchConf } = await import('../nutch/conf/nutch-conf.js');
  const { settings, ignored, notes } = readNutchConf(dir, define);
  if (ignored.length > 0) tell(listIgnored(ignored));
  for (const note of notes) tell(note);
  return settings;
}

/** Reads Nutch's folder, then the config file over it. Without either, it looks for `dragline.yaml`. */
export async function readSettingsFiles(
  { config, nutchConf, define, solr, quiet }: SettingsFiles,
  tell: Tell,
): Promise<SettingsInput> {
  if (define && nutchConf === undefined) throw new UsageError('-D sets a Nutch property, so it needs --nutch-conf.');
  const properties = { ...(solr !== undefined && { 'solr.server.url': solr }), ...define };
  const path = config ?? (nutchConf === undefined ? findConfigFile() : undefined);
  return mergeSettings(
    nutchConf === undefined ? undefined : await readNutchFolder(nutchConf, properties, quiet ? () => {} : tell),
    path === undefined ? undefined : await readConfigFile(path),
  );
}

export function storedSettings(storage: Storage): Promise<SettingsInput | undefined> {
  return storage.reader.meta<SettingsInput>('settings');
}

/** Stores what the user set, without defaults, secrets or seeds, which have a table of their own. */
export function storeSettings(storage: Storage, { seeds: _, seedFile: __, ...input }: SettingsInput): Promise<void> {
  return writeMeta(storage.database, 'settings', withoutSecrets(input));
}

/** The settings of the latest run, with these on top. Secrets are not filled in. */
export async function currentSettings(storage: Storage, given?: SettingsInput): Promise<Settings> {
  return resolveSettings(mergeSettings(await storedSettings(storage), given));
}
