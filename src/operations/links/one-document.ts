// Fetches one document, or reads it from a file, under a crawl's settings but with nothing stored.

import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, extname } from 'node:path';
import {
  flatten,
  type Given,
  type Layer,
  namesSeeds,
  type SeedSource,
  withoutSiteSettings,
} from '../../config/layers.js';
import { mergeSettings } from '../../config/merge.js';
import { isRendering } from '../../config/rendering.js';
import { resolveSettings } from '../../config/resolve.js';
import type { Settings, SettingsInput } from '../../config/schema.js';
import { withoutUserInfo } from '../../config/secrets.js';
import { Sites } from '../../config/sites.js';
import { unreadableError } from '../../config/text-file.js';
import { createPipeline } from '../../crawl/pipeline/create.js';
import type { Pipeline } from '../../crawl/pipeline/pipeline.js';
import { type CrawlPlan, planCrawl, seedsOf } from '../../crawl/plan.js';
import { typeOfExtension } from '../../formats/media/media-type.js';
import { parseSeedUrl, shownSeed, tryParseSeedUrl } from '../../formats/url/seed-url.js';
import { DraglineError, UsageError } from '../../model/errors.js';
import type { Exchange } from '../../model/exchange.js';
import type { RobotsRecord } from '../../model/records.js';
import type { Reply, RequestOptions } from '../../plugins/contract.js';
import { offlineContext } from '../../plugins/loading/load.js';
import type { Location } from '../../storage/location.js';
import { LinksClient } from './client.js';

interface Answer {
  exchange: Exchange;
  /** After content decoding. */
  body: Uint8Array;
}

export interface OpenDocument extends Answer {
  pipeline: Pipeline;
  settings: Settings;
  /** A file has neither. */
  client?: LinksClient;
  fetch?(url: string): Promise<Answer>;
}

type Use<Value> = (document: OpenDocument) => Promise<Value>;

export interface DocumentOptions {
  /** For a file: the URL that it stands for, and its Content-Type. */
  base?: string | undefined;
  type?: string | undefined;
  /** A crawl that may be there. Its robots.txt stands in for one that the site refuses. */
  location: Location;
  warn(message: string): void;
}

/** A file has to be somewhere for its links to resolve. This name is reserved for no site at all (RFC 2606). */
const NOWHERE = 'https://site.invalid/';

/** `example.com/a` is a URL, but `page.html` is a file, even one that is missing. */
function isUrl(source: string): boolean {
  if (/^[a-z]+:\/\//i.test(source)) return true;
  // With a password, it must not be named as a missing file.
  if (shownSeed(source) !== source) return !existsSync(source);
  const [host = ''] = source.split('/');
  return !existsSync(source) && /[.:]/.test(host) && !typeOfExtension(extname(host)) && !!tryParseSeedUrl(source);
}

function fileExchange(path: string, url: string, type: string | undefined, maxBytes: number): Exchange {
  let payload: Buffer;
  try {
    if (statSync(path).size > maxBytes) throw new Error('it is larger than `maxBytes`');
    payload = readFileSync(path);
  } catch (error) {
    throw unreadableError(path, 'the file', error);
  }
  const contentType = type === undefined || !type.includes('/') ? typeOfExtension(type ?? extname(path)) : type;
  if (type !== undefined && !contentType) throw new UsageError('`type` takes a media type, such as text/html.');
  const headers: Exchange['headers'] = contentType ? [['Content-Type', contentType]] : [];
  const request = { url, method: 'GET', fetchedAt: Date.now(), address: null, requestHeaders: [] };
  return { ...request, protocol: 'HTTP/1.1', status: 200, statusText: 'OK', headers, payload, truncated: null };
}

async function storedRobots(location: Location, origin: string): Promise<RobotsRecord | null> {
  const { hasCrawl, openStorage } = await import('../../storage/storage.js');
  if (!(await hasCrawl(location))) return null;
  const storage = await openStorage(location);
  return storage.reader.robots(origin).finally(() => storage.close());
}

async function fetchWith(client: LinksClient, url: string): Promise<Answer> {
  const reply = await client.get(url);
  if (reply.ok && reply.exchange.status < 300) return reply;
  const fault = reply.ok ? `HTTP ${reply.exchange.status}` : (reply.cause.detail ?? reply.cause.reason);
  throw new DraglineError(`Cannot fetch ${url}: ${fault}.`);
}

async function withFetched<Value>(plan: CrawlPlan, url: string, { location, warn }: DocumentOptions, use: Use<Value>) {
  let client: LinksClient | undefined;
  const request = async (wanted: string, options?: RequestOptions): Promise<Reply> => {
    if (!client) throw new Error('requests cannot be made from a factory; use the start hook');
    return client.side.request(wanted, options);
  };
  const pipeline = await createPipeline({ ...offlineContext(plan.settings, warn), online: true, request });
  const { hooks, urlFilter } = pipeline;
  client = new LinksClient(plan, pipeline, (origin) => storedRobots(location, origin));
  try {
    for (const seed of plan.seeds) urlFilter.scope.add(seed.url);
    await client.guardFor(url);
    await hooks.start();
    const fetch = fetchWith.bind(null, client);
    return await use({ ...(await fetch(url)), pipeline, settings: plan.settings, client, fetch });
  } finally {
    client.close();
    await hooks.close();
  }
}

/** What a layer has for its own seeds holds for a URL only if that is in the scope of one. */
function settingsFor(url: string, { settings }: Layer): SettingsInput {
  if (!namesSeeds(settings)) return settings;
  const spans = (source: SeedSource, input: SettingsInput): boolean => {
    const sites = new Sites(resolveSettings({ scope: input.scope }));
    for (const seed of seedsOf(source)) sites.add(seed.url);
    return sites.contains(url);
  };
  for (const seed of settings.seeds ?? []) {
    const own = typeof seed !== 'string' && seed.settings && mergeSettings(settings, seed.settings);
    if (own && spans({ seeds: [seed] }, own)) return own;
  }
  return spans(settings, settings) ? settings : withoutSiteSettings(settings);
}

/** The document counts as one more seed, beside those of the settings. */
export async function withDocument<Value>(source: string, given: Given, options: DocumentOptions, use: Use<Value>) {
  const { base, type, warn } = options;
  const isFetched = isUrl(source);
  if (isFetched && (base ?? type) !== undefined) throw new UsageError('`base` and `type` are for files.');
  const named = isFetched ? source : base;
  const site = named ?? seedsOf(resolveSettings(flatten(given)))[0]?.url ?? NOWHERE;
  const own = named === undefined ? new URL(encodeURIComponent(basename(source)), site).href : parseSeedUrl(named);
  const bare = withoutUserInfo(new URL(own));
  // Nothing is indexed, so the servers' passwords need not be at hand.
  const { solr: _, opensearch: __, ...input } = mergeSettings(...given.map((layer) => settingsFor(bare, layer)));
  const urls = (input.seeds ?? []).map((seed) => (typeof seed === 'string' ? seed : seed.url));
  const plan = await planCrawl([{ settings: { ...input, seeds: [own, ...urls] } }], undefined, warn);
  const { pipeline, settings, seeds } = plan;
  // The plan has taken any password out of it.
  const url = seeds[0]?.url ?? own;
  try {
    if (isFetched) return await withFetched(plan, url, options, use);
    const exchange = fileExchange(source, url, type, settings.maxBytes);
    if (named === undefined) warn(`Reading it as ${url}. \`base\` gives its real URL.`);
    if (isRendering(settings)) warn('A file is not rendered. Give its URL for that.');
    for (const seed of seeds) pipeline.urlFilter.scope.add(seed.url);
    return await use({ pipeline, settings, exchange, body: exchange.payload });
  } finally {
    await pipeline.hooks.close();
  }
}
