import { UsageError } from '../../model/errors.js';
import type { SettingsInput } from '../schema.js';
import { ConfFolder, type IgnoredSetting } from './conf-folder.js';
import { fetchSettings } from './fetch-settings.js';
import { indexSettings } from './index-settings.js';
import { leftovers } from './leftovers.js';
import { scriptSettings, unparsedTypes } from './parse-settings.js';
import { scheduleSettings } from './schedule-settings.js';
import { scoringSettings } from './scoring-settings.js';
import { sinkSettings } from './sink-settings.js';
import { urlSettings } from './url-settings.js';

export interface NutchConf {
  /** Plain data with every rule inlined, so the folder is not needed again. */
  settings: SettingsInput;
  ignored: IgnoredSetting[];
  /** Sentences about what may surprise the user. */
  notes: string[];
}

/** Turns Nutch's conf folder and `-D` overrides into settings. A fault is a UsageError that names the file and line. */
export function readNutchConf(dir: string, overrides: Record<string, string> = {}): NutchConf {
  const folder = new ConfFolder(dir, overrides);
  const { properties } = folder;
  const urls = urlSettings(folder);
  const settings: SettingsInput = {
    ...fetchSettings(folder),
    ...urls,
    ...sinkSettings(folder),
    order: folder.isEnabled('scoring-opic') || folder.isEnabled('scoring-link') ? 'score' : 'bfs',
    rules: {
      ...urls.rules,
      defaultCharset: properties.text('parser.character.encoding.default'),
      unparsedTypes: unparsedTypes(folder),
    },
    scripts: scriptSettings(folder),
    index: indexSettings(folder),
    schedule: scheduleSettings(folder),
    scoring: scoringSettings(properties),
  };
  if (!folder.hasReadFiles()) throw new UsageError(`${dir} holds none of Nutch's files, such as nutch-site.xml`);
  if (properties.isInStock('plugin.includes')) {
    folder.notes.push('nutch-default.xml gave the defaults. Its properties that have no effect here are not listed.');
  }
  // The round trip drops undefined values, which would otherwise mask those of another source when merged.
  const plain = JSON.parse(JSON.stringify(settings)) as SettingsInput;
  return { settings: plain, ignored: [...folder.ignored, ...leftovers(folder)], notes: folder.notes };
}
