// Brings seeds into a crawl, and its known URLs into line with rules that have changed.
import { hash, randomUUID } from 'node:crypto';
import type { Settings } from '../config/schema.js';
import { type CrawlStore, packBatch } from '../contracts/crawl-store.js';
import { type Discovery, emptyBatch, type Outcome } from '../model/batch.js';
import type { Cause, Notes, UrlRecord } from '../model/records.js';
import type { Seed } from '../model/seed.js';
import { ACTION, guardedOrigins, MARKED_ACTION, unlessAction } from '../policy/action-guard.js';
import type { CrawlReader } from '../store/reader.js';
import type { UrlJudge } from '../worker/url-judge.js';

const SEED_SLICE = 10_000;
const RULE_REASONS = new Set(['scope', 'media', 'include', 'exclude', 'filter', 'depth', ACTION]);
/** Only a rule that names a page takes it out once it has been fetched. A narrower scope or depth does not. */
const NAMING_REASONS = new Set(['exclude', 'filter', 'logout']);

function seedDiscovery({ url: written, score, ...rest }: Seed, judge: UrlJudge, settings: Settings): Discovery {
  const { url, fingerprint, skip } = judge.judge(written, 'page', true);
  const notes: Notes = { ...rest, ...(url !== written && { written }) };
  const share = score ?? settings.scoring.seedScore;
  const discovery: Discovery = { url, fingerprint, kind: 'page', depth: 0, referrerId: null, via: 'seed', skip, share };
  if (Object.keys(notes).length > 0) discovery.notes = notes;
  return skip ? discovery : { ...discovery, seed: true };
}

/** Returns the seeds that the filters turned away. */
export async function addSeeds(
  store: CrawlStore,
  seeds: readonly Seed[],
  judge: UrlJudge,
  settings: Settings,
): Promise<Discovery[]> {
  const writer = randomUUID();
  const refused: Discovery[] = [];
  for (let start = 0; start < seeds.length; start += SEED_SLICE) {
    const discoveries = seeds.slice(start, start + SEED_SLICE).map((seed) => seedDiscovery(seed, judge, settings));
    await store.commit([packBatch({ ...emptyBatch(writer, start), discoveries })]);
    refused.push(...discoveries.filter((discovery) => discovery.skip));
  }
  return refused;
}

const digestOf = (value: unknown): string => hash('sha1', JSON.stringify(value));

/** Changes when a known URL might get another verdict. */
export function filterDigest(settings: Settings): string {
  const { scope, include, exclude, maxDepth, assets, mediaExtensions, plugins, rules } = settings;
  const { robots, maxCrawlDelay, nofollow, metaRobots, robotsHeader, allowPrivate, traps, validateLinks } = settings;
  const switches = [robots, maxCrawlDelay, nofollow, metaRobots, robotsHeader, allowPrivate, traps, validateLinks];
  const actions = [guardedOrigins(settings), settings.allowActions];
  return digestOf([
    scope,
    include,
    exclude,
    maxDepth,
    assets,
    mediaExtensions,
    plugins,
    rules.filter,
    switches,
    actions,
  ]);
}

/** Changes when one page might get another URL. */
export function identityDigest({ stripSessionIds, rules }: Settings): string {
  return digestOf([
    stripSessionIds,
    rules.basicNormalizer,
    rules.trimTrailingDot,
    rules.normalize,
    rules.normalizeLoops,
  ]);
}

function isSwitchedOff({ reason, detail }: UrlRecord, settings: Settings): boolean {
  if (reason === 'nofollow') {
    return !(detail === 'meta robots'
      ? settings.metaRobots
      : detail === 'X-Robots-Tag'
        ? settings.robotsHeader
        : settings.nofollow);
  }
  if (reason === 'trap') return !settings.traps;
  if (reason === 'cannot-open') return !settings.validateLinks;
  // The gates decide these again, without a request.
  return reason === 'robots' || reason === 'private-address';
}

/** Undefined leaves the URL as it is. */
function ruling(record: UrlRecord, judge: UrlJudge, settings: Settings): Cause | null | undefined {
  const isSkipped = record.state === 'skipped';
  const isNamed = record.seed === 1 || record.inSitemap === 1 || record.kind === 'sitemap';
  const action = isNamed ? null : judge.actions.causeOf(record.url);
  // Whatever else holds for it, it must leave the queue and the schedule.
  if (action && (!isSkipped || record.wait !== null)) return action;
  if (record.detail === MARKED_ACTION.detail && judge.actions.covers(record.url)) return undefined;
  if (isSkipped && !RULE_REASONS.has(record.reason ?? '') && !isSwitchedOff(record, settings)) return undefined;
  const { maxDepth = Number.POSITIVE_INFINITY } = settings;
  const tooDeep =
    record.depth > maxDepth ? { reason: 'depth', detail: `more than ${maxDepth} links from a seed` } : null;
  const cause = unlessAction(judge.filter(record.url, record.kind, record.seed === 1).skip) ?? action ?? tooDeep;
  if (isSkipped) return cause?.reason === record.reason && cause.detail === record.detail ? undefined : cause;
  const isUntried = record.state === 'queued' || record.state === 'deferred';
  return cause && (isUntried || NAMING_REASONS.has(cause.reason)) ? cause : undefined;
}

export async function applyRules(
  store: CrawlStore,
  reader: CrawlReader,
  judge: UrlJudge,
  settings: Settings,
): Promise<void> {
  const writer = randomUUID();
  let sequence = 0;
  for await (const records of reader.scan<UrlRecord>('url')) {
    const outcomes = records.flatMap((record): Outcome[] => {
      const cause = ruling(record, judge, settings);
      return cause === undefined
        ? []
        : [{ urlId: record.id, at: Date.now(), result: { type: 'ruling', cause }, capture: null }];
    });
    if (outcomes.length > 0) await store.commit([packBatch({ ...emptyBatch(writer, sequence++), outcomes })]);
  }
}
