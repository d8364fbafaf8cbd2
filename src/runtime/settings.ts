import { findConfigFile, readConfigFile } from '../config/config-file.js';
import { mergeSettings, resolveSettings } from '../config/resolve.js';
import type { Settings, SettingsInput } from '../config/schema.js';
import { withoutSecrets } from '../config/secrets.js';
import { UsageError } from '../model/errors.js';
import { writeMeta } from '../store/reader.js';
import type { Storage } from './storage.js';

export interface SettingsFiles {
  config?: string | undefined;
  nutchConf?: string | undefined;
  /** Nutch properties, as with its `-D name=value`. */
  define?: Record<string, string> | undefined;
  /** The `--solr` flag. Nutch's field mappings apply only where there is a server. */
  solr?: string | undefined;
}

type Tell = (message: string) => void;

async function readNutchFolder(dir: string, define: SettingsFiles['define'], tell: Tell): Promise<SettingsInput> {
  const { readNutchConf } = await import('../nutch/conf/nutch-conf.js');
  const { settings, ignored, notes } = readNutchConf(dir, define);
  if (ignored.length > 0) {
    tell(
      `These Nutch settings have no effect here:\n${ignored.map(({ name, why }) => `  ${name}: ${why}`).join('\n')}`,
    );
  }
  for (const note of notes) tell(note);
  return settings;
}

/** Reads Nutch's folder, then the config file over it. Without either, it looks for `dragline.yaml`. */
export async function readSettingsFiles(
  { config, nutchConf, define, solr }: SettingsFiles,
  tell: Tell,
): Promise<SettingsInput> {
  if (define && nutchConf === undefined) throw new UsageError('-D sets a Nutch property, so it needs --nutch-conf.');
  const properties = { ...(solr !== undefined && { 'solr.server.url': solr }), ...define };
  const path = config ?? (nutchConf === undefined ? findConfigFile() : undefined);
  return mergeSettings(
    nutchConf === undefined ? undefined : await readNutchFolder(nutchConf, properties, tell),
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
