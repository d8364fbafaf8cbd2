// Counts how a host's published pages have fared in this run, for each seed's folder and for the rest.

import { fingerprintRange } from '../../formats/url/fingerprint.js';
import { folderOf } from '../../formats/url/shape.js';
import type { HostRecord, RunRecord, Symptom, UrlRecord, Visit } from '../../model/records.js';
import type { Reads } from '../database.js';
import { addFailures, type Case, isOutage, needsMorePages, type SiteCounts } from '../policy/publishing.js';
import { slices } from '../slices.js';

export interface Review {
  database: Reads;
  run: RunRecord;
  now: number;
  /** Whether the run can still make requests. */
  mayAsk: boolean;
}

/** A condition on `url u`, whose parameters are a `hostRange`. */
export const ON_HOST = 'u.fingerprint BETWEEN ? AND ? AND u.host_id = ?';

type Page = Pick<UrlRecord, 'id' | 'url' | 'fingerprint' | 'kind' | 'depth' | 'seed' | 'reason' | 'wait' | 'via'> &
  Pick<Visit, 'exclusion' | 'status' | 'triedAt' | 'fetchedAt' | 'change' | 'changeRun'> & { symptom: Symptom | null };

type Failure = Pick<Page, 'url' | 'exclusion'> & { urlId: number; kind: string; symptom: Symptom; fails: boolean };

const SLICE = 2000;
const LEAST_ASKED = 4;
const MOST_ASKED = 1000;

const noCounts = (): SiteCounts => ({ pages: 0, failing: 0, faults: {}, rewritten: 0, tried: 0, untried: 0 });

class Site {
  /** Pages that may not be indexed count only where there are no others. */
  readonly indexable = noCounts();
  readonly others = noCounts();
  readonly askable: number[] = [];
  /** Its seed, or else the page that is nearest to one. */
  front: Page | undefined;

  get counts(): SiteCounts {
    return this.indexable.pages > 0 ? this.indexable : this.others;
  }

  countsOf({ exclusion }: Pick<Page, 'exclusion'>): SiteCounts {
    return exclusion === null ? this.indexable : this.others;
  }
}

const rankOf = ({ seed, depth }: Page): number => (seed ? -1 : depth);

export class HostSurvey {
  readonly hostRange: number[];
  /** A page that the host has served in this run. */
  controlPage: number | undefined;
  private readonly folders = new Map<string, Site>();
  private readonly rest = new Site();
  /** All but the folders that have an outage of their own, since many small ones may share one. */
  private readonly whole = noCounts();
  private readonly failingSeeds = new Set<number>();
  private soundFront: Page | undefined;
  private hasServedAny = false;
  private hasFailedLogin = false;
  /** A page that it served in this run has failed since. */
  private hasFailedSince = false;
  /** When it last served any page, and one below its seeds. */
  private readonly latest = { served: 0, servedBelowSeed: 0 };

  constructor(
    private readonly review: Review,
    host: HostRecord,
  ) {
    this.hostRange = [...fingerprintRange(host.name), host.id];
  }

  get hasOutage(): boolean {
    return isOutage(this.whole) || this.sites().some(({ counts }) => isOutage(counts));
  }

  async take(answers: AsyncIterable<readonly Failure[]>): Promise<void> {
    const { database } = this.review;
    const seeds = await database.all<Page>(`SELECT url FROM url u WHERE ${ON_HOST} AND seed = 1`, this.hostRange);
    for (const { url } of seeds) this.folders.set(folderOf(url), new Site());
    const [first = 0, ...others] = this.hostRange;
    const sql = `SELECT u.id, u.url, u.fingerprint, u.kind, u.depth, u.seed, u.reason, u.wait, u.via, v.exclusion, v.status,
        v.tried_at, v.fetched_at, v.change, v.change_run,
        (SELECT p.symptom FROM pending p WHERE p.url_id = u.id) AS symptom
      FROM url u JOIN visit v ON v.url_id = u.id WHERE ${ON_HOST} AND u.state = 'fetched' ORDER BY u.fingerprint`;
    const rangeAfter = (last?: Page): number[] => [last ? last.fingerprint + 1 : first, ...others];
    for await (const pages of slices(database, sql, rangeAfter, SLICE)) for (const page of pages) this.countPage(page);
    for await (const slice of answers) for (const answer of slice) this.countAnswer(answer);
    for (const { counts } of this.sites()) {
      if (isOutage(counts)) continue;
      this.whole.pages += counts.pages;
      for (const [fault, count] of Object.entries(counts.faults)) addFailures(this.whole, fault as Symptom, count);
    }
  }

  verdictOn(url: string): Pick<Case, 'site' | 'seed'> {
    const { counts } = this.siteOf(url);
    const front = this.frontOf(url);
    const isDown = isOutage(counts) || isOutage(this.whole);
    const site = isDown ? 'outage' : needsMorePages(counts, this.hasServedAny) ? 'unsure' : 'sound';
    if (!front || this.hasFailedLogin || this.failingSeeds.has(front.id)) return { site, seed: 'failing' };
    if (this.isServed(front) || front.symptom === 'edited') return { site, seed: 'sound' };
    return { site, seed: this.mayBeAsked(front) ? 'unasked' : 'failing' };
  }

  seedOf(url: string): number {
    return (this.frontOf(url) as Page).id;
  }

  /** With `belowSeed` the seed does not count, since it is often open to a visitor whose token has expired. */
  controlSince(time: number, belowSeed: boolean): Case['control'] {
    const { served, servedBelowSeed } = this.latest;
    if (this.hasFailedSince || this.hasFailedLogin || (belowSeed && servedBelowSeed === 0 && served > time))
      return 'failed';
    return (belowSeed ? servedBelowSeed : served) > time ? 'served' : 'unasked';
  }

  /** Pages to ask for, where too few have been seen. The number doubles with each round. */
  morePages(): number[] {
    if (isOutage(this.whole)) return [];
    const unsure = this.sites().filter(({ counts }) => needsMorePages(counts, this.hasServedAny));
    return unsure.flatMap(({ askable, counts }) => askable.slice(0, Math.max(LEAST_ASKED, counts.tried)));
  }

  private sites(): Site[] {
    return [this.rest, ...this.folders.values()];
  }

  private siteOf(url: string): Site {
    for (let folder = folderOf(url); folder.length > 8; folder = folderOf(folder.slice(0, -1))) {
      const site = this.folders.get(folder);
      if (site) return site;
    }
    return this.rest;
  }

  /** A seed that is alone in its folder, as in a list of permalinks, cannot vouch for itself. */
  private frontOf(url: string): Page | undefined {
    const { counts, front } = this.siteOf(url);
    if (counts.pages > 1) return front;
    this.soundFront ??= this.sites().find((site) => site.front && !this.failingSeeds.has(site.front.id))?.front;
    return this.soundFront ?? front;
  }

  private isServed({ fetchedAt }: Page): boolean {
    return (fetchedAt ?? 0) >= this.review.run.startedAt;
  }

  /** One with a fault of its own would tell nothing, and might be refused without a request, again and again. */
  private mayBeAsked(page: Page): boolean {
    return page.triedAt < this.review.run.startedAt && page.wait === 'schedule' && page.reason === null;
  }

  private countPage(page: Page): void {
    if (page.symptom === 'returned') return;
    if (this.isServed(page)) this.countServed(page);
    // Only where there are credentials does a 401 leave no pending answer.
    const isRefused = page.reason === 'login' || (page.status === 401 && page.symptom === null);
    this.hasFailedLogin ||= isRefused && page.triedAt >= this.review.run.startedAt;
    if (page.kind !== 'page') return;
    const site = this.siteOf(page.url);
    if (!site.front || rankOf(page) < rankOf(site.front)) site.front = page;
    // An outage may bring one such page for each that fails, as `/closed?from=…`, and so make its share look small.
    if (page.via === 'redirect' && page.change === 'added' && page.changeRun === this.review.run.id) return;
    const counts = site.countsOf(page);
    counts.pages++;
    if (page.symptom !== null || page.triedAt >= this.review.run.startedAt) counts.tried++;
    else if (this.mayBeAsked(page) || page.wait !== 'schedule') counts.untried++;
    if (page.symptom === null && this.mayBeAsked(page) && site.askable.length < MOST_ASKED) site.askable.push(page.id);
  }

  private countServed(page: Page): void {
    const { latest } = this;
    const hasNewText = page.symptom === 'edited' || page.symptom === 'rewritten';
    const servedAt = hasNewText ? page.triedAt : (page.fetchedAt ?? 0);
    this.hasServedAny = true;
    if (page.kind !== 'page') return;
    this.hasFailedSince ||= page.triedAt > servedAt || page.wait === 'next-run' || page.reason === 'robots';
    if (!page.seed || latest.servedBelowSeed === 0) this.controlPage = page.id;
    latest.served = Math.max(latest.served, servedAt);
    if (!page.seed) latest.servedBelowSeed = Math.max(latest.servedBelowSeed, servedAt);
  }

  private countAnswer(answer: Failure): void {
    const site = this.siteOf(answer.url);
    if (!answer.fails && answer.symptom === 'edited') this.hasServedAny = true;
    if (answer.kind !== 'page') return;
    if (answer.symptom === 'returned') site.counts.rewritten++;
    else if (answer.fails) addFailures(site.countsOf(answer), answer.symptom, 1);
    else if (answer.symptom !== 'edited') site.countsOf(answer).rewritten++;
    if (answer.fails && answer.urlId === site.front?.id) this.failingSeeds.add(answer.urlId);
  }
}
