// `render`, `assets` and `checkLinks` get more out of a page. When one is turned on, it reaches the stored pages too.

import { setImmediate } from 'node:timers/promises';
import { isRendering } from '../../config/rendering.js';
import type { Settings } from '../../config/schema.js';
import { isHtmlType, isScriptType } from '../../formats/media/media-type.js';
import { hasRoute } from '../../formats/url/fragments.js';
import type { Discovery } from '../../model/batch.js';
import { needsBrowser } from '../../plugins/render/shell.js';
import { fetchedUrls } from '../../storage/queries/urls.js';
import { type KnownUrl, writeMeta } from '../../storage/store/reader.js';
import { setReadAgain } from '../../storage/store/revisits.js';
import { lookUpIn } from '../pipeline/look-up.js';
import { ResponsePage } from '../pipeline/page.js';
import type { Pipeline } from '../pipeline/pipeline.js';
import { storedResponse } from '../pipeline/stored-page.js';
import { openWriter, type RuleParts } from './parts.js';
import { replayPipeline } from './replay.js';
import { SeedFollower } from './seed-follower.js';

/** In `meta`: these settings as they were when the stored pages were last held against them. */
const READ_WITH = 'read-with';

type Reading = Pick<Settings, 'render' | 'assets' | 'checkLinks'>;
type Gains = Record<keyof Reading, boolean>;

const PLAIN: Reading = { render: 'seeds', assets: false, checkLinks: false };

export const mayNameAssets = (type: string): boolean =>
  isHtmlType(type) || isScriptType(type) || type === 'text/css' || type === 'image/svg+xml';

const isWanted = ({ kind, url, skip }: Discovery): boolean => !skip && (kind === 'asset' || hasRoute(url));

/** Adds to `found` what the stored bytes tell. Returns whether the page has to be fetched to tell the rest. */
async function review(
  { storage, settings }: RuleParts,
  pipeline: Pipeline,
  known: KnownUrl,
  gains: Gains,
  found: Discovery[],
): Promise<boolean> {
  const type = known.capture?.contentType ?? '';
  const isPage = known.record.kind === 'page' && isHtmlType(type);
  // A check is about the site as it is now.
  if (gains.checkLinks && isPage) return true;
  const isConcerned = (gains.render && isPage) || (gains.assets && mayNameAssets(type));
  const stored = isConcerned && (await storedResponse(storage.segments, known, settings));
  if (!stored) return false;
  const { exchange, body, origin, rendering } = stored;
  if (
    gains.render &&
    rendering === null &&
    needsBrowser(new ResponsePage(exchange, body, origin, settings), settings.render)
  )
    return true;
  const { discoveries } = await pipeline.read(exchange, body, origin, { rendering });
  for (const { share: _, ...discovery } of discoveries) if (isWanted(discovery)) found.push(discovery);
  // Only a browser knows all that a rendered page loads.
  return gains.assets && rendering !== null && settings.render !== 'never';
}

async function reviewAll(parts: RuleParts, gains: Gains): Promise<void> {
  const { storage, settings, urlFilter } = parts;
  const { database, reader } = storage;
  const commit = openWriter(parts.store);
  // Its warnings were given when the pages were crawled.
  const pipeline = await replayPipeline(lookUpIn(reader), settings, () => undefined, { scope: urlFilter.scope });
  try {
    await new SeedFollower(database).catchUp((news) => urlFilter.scope.learn(news));
    for await (const records of fetchedUrls(database)) {
      const [discoveries, ids]: [Discovery[], number[]] = [[], []];
      for (const known of await reader.describe(records)) {
        if (await review(parts, pipeline, known, gains, discoveries)) ids.push(known.record.id);
        // Lets the event loop deliver a Ctrl-C.
        await setImmediate();
      }
      await commit({ discoveries });
      if (ids.length > 0) await database.write((statements) => setReadAgain(statements, ids));
    }
  } finally {
    await pipeline.hooks.close();
  }
}

export async function followReadingSettings(parts: RuleParts): Promise<void> {
  const { storage, settings } = parts;
  const { render, assets, checkLinks } = settings;
  const earlier = (await storage.reader.meta<Reading>(READ_WITH)) ?? PLAIN;
  if (earlier.render === render && earlier.assets === assets && earlier.checkLinks === checkLinks) return;
  const gains = {
    render: isRendering(settings) && earlier.render !== render && earlier.render !== 'always',
    assets: assets && !earlier.assets,
    checkLinks: checkLinks && !earlier.checkLinks,
  };
  const hasPages = Boolean((await storage.reader.counters())['state:fetched']);
  if (hasPages && Object.values(gains).includes(true)) await reviewAll(parts, gains);
  // Last, so that after a kill the next run starts over.
  await writeMeta(storage.database, READ_WITH, { render, assets, checkLinks });
}
