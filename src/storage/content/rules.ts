// What decides a stored page's main content, besides its bytes.
import { hash } from 'node:crypto';
import { contentRulesOf } from '../../config/content-rules.js';
import type { Settings } from '../../config/schema.js';
import type { RepeatedBlocks } from '../../formats/content/repetition/places.js';
import type { Reads } from '../database.js';
import { readMetas } from '../store/meta.js';

/** Raise it when the extractor or the signature changes, and stored crawls follow from their bytes. */
const VERSION = 9;

/** In `meta`: the settings that the crawl's signatures and indexes follow. */
export const CONTENT_SETTINGS = 'content-settings';

export interface ContentSettings extends Pick<Settings, 'content' | 'maxBytes'> {
  hasPlugins: boolean;
  version: number;
}

/** For one page. Plain data, so it may go to a thread. */
export interface ContentRules extends Omit<ContentSettings, 'content' | 'version'> {
  main: boolean;
  keep: readonly string[];
  drop: readonly string[];
  repeated: RepeatedBlocks;
}

export function contentSettingsOf({ content, maxBytes, plugins }: Settings): ContentSettings {
  return { content, maxBytes, hasPlugins: plugins.length > 0, version: VERSION };
}

/** Whether every page has the same content under both. */
export function readAlike(a: ContentSettings, b: ContentSettings): boolean {
  return a.version === b.version && JSON.stringify(a.content) === JSON.stringify(b.content);
}

/** For a crawl that has not begun. */
const UNSET: ContentSettings = {
  content: { main: true, keep: [], drop: [], sites: {} },
  maxBytes: 64 << 20,
  hasPlugins: false,
  version: VERSION,
};

export async function followedSettings(database: Reads): Promise<ContentSettings> {
  return (await readMetas<Record<string, ContentSettings>>(database, [CONTENT_SETTINGS]))[CONTENT_SETTINGS] ?? UNSET;
}

export function rulesAt(
  { content, maxBytes, hasPlugins }: ContentSettings,
  url: string,
  repeated: RepeatedBlocks = [],
): ContentRules {
  return { maxBytes, hasPlugins, ...contentRulesOf(content, url), repeated };
}

/** Stored with a document, whose content holds for as long as the rules give the same. */
export function stampOf({ main, keep, drop }: Pick<ContentRules, 'main' | 'keep' | 'drop'>): string {
  const isDefault = main && keep.length + drop.length === 0;
  return isDefault ? `${VERSION}` : `${VERSION}:${hash('sha1', JSON.stringify([main, keep, drop])).slice(0, 12)}`;
}
