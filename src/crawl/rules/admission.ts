// Brings seeds into a crawl, and its known URLs into line with rules that have changed.

import { hash, randomUUID } from 'node:crypto';
import type { Settings } from '../../config/schema.js';
import { type CommitBatch, type Discovery, emptyBatch } from '../../model/batch.js';
import type { Cause, Notes, UrlRecord } from '../../model/records.js';
import type { Seed } from '../../model/seed.js';
import { ACTION, guardedOrigins, MARKED_ACTION, unlessAction } from '../../storage/policy/action-guard.js';
import type { Referral } from '../../storage/policy/attachments.js';
import { type CrawlStore, packBatch } from '../../storage/store/crawl-store.js';
import type { CrawlReader } from '../../storage/store/reader.js';
import { referralsOf } from '../coordinator/referrals.js';
import type { UrlFilter } from '../pipeline/url-filter.js';
import { strayProbe } from '../worker/sitemap-finder.js';
import { attachmentsAmong } from './attachments.js';

const SEED_SLICE = 10_000;
const RULE_REASONS = new Set(['scope', 'media', 'include', 'exclude', 'filter', 'depth', ACTION]);
/** Only a rule that names a page takes it out once it has been fetched. A narrower scope or depth does not. */
const NAMING_REASONS = new Set(['exclude', 'filter', 'logout']);
/** No rule of the user's is behind these. */
const FIXED_REASONS = new Set(['malformed', 'protocol', 'url-length', 'redirect-limit', 'removed', 'outage']);
/** Built-in rules give these, but so may a plugin. */
const SHARED_REASONS = new Set(['nofollow', 'trap', 'logout']);
/** These finders leave no link in a stored page. */
const WITHOUT_LINK = new Set(['redirect', 'render']);
const REVIEW_SLICE = 100_000;

export interface RuleChange {
  /** Whether plugins that may have skipped URLs have since changed or gone. */
  formerPlugins: 'same' | 'changed' | 'unknown';
  isFollowLinksNew: boolean;
  /** Today's rules may skip a link to a URL that passes the filters. */
  hasLinkRules: boolean;
  /** What today's rules make of the stored links to these URLs, by normalised URL. Null is for one that is followed. */
  reviewLinks(records: readonly UrlRecord[]): Promise<ReadonlyMap<string, Cause | null>>;
}

function seedDiscovery({ url: written, score, ...rest }: Seed, urlFilter: UrlFilter, settings: Settings): Discovery {
  const { url, fingerprint, skip } = urlFilter.check(written, 'page', true);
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
  urlFilter: UrlFilter,
  settings: Settings,
): Promise<Discovery[]> {
  const writer = randomUUID();
  const refused: Discovery[] = [];
  for (let start = 0; start < seeds.length; start += SEED_SLICE) {
    const discoveries = seeds.slice(start, start + SEED_SLICE).map((seed) => seedDiscovery(seed, urlFilter, settings));
    await store.commit([packBatch({ ...emptyBatch(writer, start), discoveries })]);
    refused.push(...discoveries.filter((discovery) => discovery.skip));
  }
  return refused;
}

const digestOf = (value: unknown): string => hash('sha1', JSON.stringify(value));

/** Changes when the crawl's own settings might give a known URL another verdict. */
export function filterDigest(settings: Settings): string {
  const { exclude, maxDepth, assets, mediaExtensions, plugins, rules, traps, validateLinks } = settings;
  const actions = [guardedOrigins(settings), settings.allowActions];
  return digestOf([exclude, maxDepth, assets, mediaExtensions, plugins, rules.filter, traps, validateLinks, actions]);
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

const isByFilters = (record: UrlRecord, settings: Settings): boolean =>
  RULE_REASONS.has(record.reason ?? '') || isSwitchedOff(record, settings);

/** A plugin may give any reason, so only the gates' verdicts, which have a wait, are surely not its own. */
function isByChangedRule({ reason, wait }: UrlRecord, { formerPlugins, isFollowLinksNew }: RuleChange): boolean {
  if (wait !== null || FIXED_REASONS.has(reason ?? '')) return false;
  if (reason === 'link-rule' && isFollowLinksNew) return true;
  return formerPlugins === 'changed' || (formerPlugins === 'unknown' && !SHARED_REASONS.has(reason ?? ''));
}

/** A normaliser may reject a URL too. One that it would only spell otherwise is judged as it is stored. */
function filterCause(record: UrlRecord, urlFilter: UrlFilter, isAttached: boolean, from?: Referral): Cause | null {
  const { url, kind, seed } = record;
  const target = urlFilter.check(url, kind, seed === 1);
  const judged =
    target.url === url && !(isAttached && target.skip?.reason === 'scope')
      ? target
      : urlFilter.filter(url, kind, seed === 1, isAttached);
  const { skip } = from && !judged.skip ? urlFilter.referred(judged, from) : judged;
  return unlessAction(skip) ?? strayProbe(record, urlFilter.scope);
}

const isStoredCause = ({ reason, detail }: UrlRecord, cause: Cause | null): boolean =>
  cause?.reason === reason && cause.detail === detail;

/** Undefined leaves the URL as it is. */
function ruling(
  record: UrlRecord,
  urlFilter: UrlFilter,
  settings: Settings,
  change: RuleChange,
  isAttached: boolean,
  from: Referral | undefined,
): Cause | null | undefined {
  const isSkipped = record.state === 'skipped';
  const isNamed = record.seed === 1 || record.inSitemap === 1 || record.kind === 'sitemap';
  const action = isNamed ? null : urlFilter.actions.causeOf(record.url);
  // Whatever else holds for it, it must leave the queue and the schedule.
  if (action && (!isSkipped || record.wait !== null)) return action;
  if (record.detail === MARKED_ACTION.detail && urlFilter.actions.covers(record.url)) return undefined;
  if (isSkipped && !isByFilters(record, settings) && !isByChangedRule(record, change)) return undefined;
  const { maxDepth = Number.POSITIVE_INFINITY } = settings;
  const tooDeep =
    record.depth > maxDepth ? { reason: 'depth', detail: `more than ${maxDepth} links from a seed` } : null;
  const cause = filterCause(record, urlFilter, isAttached, from) ?? action ?? tooDeep;
  if (isSkipped) return isStoredCause(record, cause) ? undefined : cause;
  const isUntried = record.state === 'queued' || record.state === 'deferred';
  return cause && (isUntried || NAMING_REASONS.has(cause.reason)) ? cause : undefined;
}

/** For a skipped URL that passes the filters. One that was let in before needs no link. */
function dependsOnLinks(record: UrlRecord, settings: Settings, { hasLinkRules }: RuleChange): boolean {
  if (record.referrerId === null || WITHOUT_LINK.has(record.via) || record.counted || record.wait !== null)
    return false;
  return hasLinkRules || !isByFilters(record, settings);
}

function addRuling(batch: CommitBatch, record: UrlRecord, cause: Cause | null, urlFilter: UrlFilter): void {
  const { id, kind, depth, referrerId, via } = record;
  // A normaliser that rejected it came before others, which may now spell it otherwise.
  const target = cause === null && record.reason === 'filter' ? urlFilter.check(record.url, kind, false) : null;
  if (target && target.url !== record.url && !record.counted && via !== 'redirect') {
    const { url, fingerprint, skip } = target;
    batch.discoveries.push({
      url,
      fingerprint,
      kind,
      depth,
      referrerId,
      via,
      skip,
      ...(record.guess && { guess: true }),
    });
  } else batch.outcomes.push({ urlId: id, at: Date.now(), result: { type: 'ruling', cause }, capture: null });
}

export async function applyRules(
  store: CrawlStore,
  reader: CrawlReader,
  urlFilter: UrlFilter,
  settings: Settings,
  change: RuleChange,
): Promise<void> {
  const writer = randomUUID();
  let sequence = 0;
  const commit = async (rulings: readonly (readonly [UrlRecord, Cause | null])[]): Promise<void> => {
    const batch = emptyBatch(writer, sequence++);
    for (const [record, cause] of rulings) addRuling(batch, record, cause, urlFilter);
    if (rulings.length > 0) await store.commit([packBatch(batch)]);
  };
  const review = async (records: readonly UrlRecord[]): Promise<void> => {
    const causes = await change.reviewLinks(records);
    await commit(
      records.flatMap((record) => {
        const cause = causes.get(urlFilter.check(record.url, record.kind, false).url);
        return cause === undefined || isStoredCause(record, cause) ? [] : [[record, cause] as const];
      }),
    );
  };
  const undecided: UrlRecord[] = [];
  for await (const records of reader.scan<UrlRecord>('url')) {
    const rulings: [UrlRecord, Cause | null][] = [];
    const attached = await attachmentsAmong(records, reader, urlFilter.scope);
    const referrals = await referralsOf(records, reader, urlFilter.scope);
    for (const record of records) {
      const from = referrals.get(record.id);
      const own =
        record.reason === 'nofollow' ? { ...settings, ...urlFilter.scope.at((from ?? record).url) } : settings;
      const cause = ruling(record, urlFilter, own, change, attached.has(record.id), from);
      if (cause === null && dependsOnLinks(record, own, change)) undecided.push(record);
      else if (cause !== undefined) rulings.push([record, cause]);
    }
    await commit(rulings);
    if (undecided.length >= REVIEW_SLICE) await review(undecided.splice(0));
  }
  if (undecided.length > 0) await review(undecided);
}
