import { findConfigFile, readConfigFile } from '../config/config-file.js';
import { mergeSettings, resolveSettings } from '../config/resolve.js';
import type { Settings, SettingsInput } from '../config/schema.js';
import { withoutSecrets } from '../config/secrets.js';
import { writeMeta } from '../store/reader.js';
import type { Storage } from './storage.js';

export interface SettingsFiles {
  config?: string | undefined;
  nutchConf?: string | undefined;
  /** Nutch properties, as with its `-D name=value`. */
  define?: Record<string, string> | undefined;
}

/** Reads Nutch's folder, then the config file over it. Without either, it looks for `dragline.yaml`. */
export async function readSettingsFiles(
  files: SettingsFiles,
  _tell: (message: string) => void,
): Promise<SettingsInput> {
  const config = files.config ?? (files.nutchConf ? undefined : findConfigFile());
  return mergeSettings(config === undefined ? undefined : await readConfigFile(config));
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
