// Brings what repeats on each host, and with it the signatures and the indexes, up to date with the published pages.
// Every step can be done twice, and progress is stored after it, so an interruption loses nothing.
import type { Settings } from '../../config/schema.js';
import type { RepeatedBlocks } from '../../formats/content/repetition/places.js';
import { fingerprintRange } from '../../formats/url/fingerprint.js';
import type { Capture } from '../../model/records.js';
import type { Statements } from '../database.js';
import { reviewCanonicals } from '../publishing/canonicals.js';
import { appendToOutbox, type OutboxEntry } from '../publishing/index-membership.js';
import { lastCaptureId } from '../queries/captures.js';
import { slices } from '../slices.js';
import { Outbox } from '../store/outbox.js';
import { adoptSettings, type Progress, saveProgress } from './progress.js';
import { type Rereader, rereaderOf } from './rereader.js';
import { type ContentRules, type ContentSettings, contentSettingsOf, rulesAt } from './rules.js';
import { digestOfSample, type SampledHost, type SamplePage, samplesOf } from './sample.js';
import { type Store, signAgain } from './sign.js';

type InOrder<Row> = Row & { fingerprint: number };

const NO_BLOCKS = '[]';
const SPAN = 20_000;
const HOSTS_AT_ONCE = 50;
const PAGES_AT_ONCE = 200;

const hostsSql = (urlIds: string): string => `SELECT h.id, h.name, r.sample, r.blocks
  FROM host h LEFT JOIN repetition r ON r.host_id = h.id
  WHERE h.id IN (SELECT u.host_id FROM url u WHERE u.id IN (${urlIds})) ORDER BY h.id`;
const ANSWERING_HOSTS = hostsSql('SELECT url_id FROM capture WHERE id > ? AND id <= ? AND revisit = 0');
const SHRUNKEN_HOSTS = hostsSql(
  'SELECT url_id FROM outbox WHERE position > ? AND position <= ? AND capture_id IS NULL',
);

const HOST_PAGES = `SELECT c.*, u.fingerprint FROM url u JOIN visit v ON v.url_id = u.id JOIN capture c ON c.id = v.capture_id
  WHERE u.fingerprint BETWEEN ? AND ? AND u.host_id = ? AND u.kind = 'page' ORDER BY u.fingerprint`;

/** A worker signs a page alone. A version that was no change has kept the signature of the one before. */
const IS_SIGNED_ALONE = 'v.changed_at >= c.fetched_at';

/** After an interrupted run, the signature that a version has kept may itself be a worker's. */
const UNSIGNED_PAGES = `SELECT c.*, r.blocks FROM capture c JOIN visit v ON v.url_id = c.url_id AND v.capture_id = c.id
    JOIN url u ON u.id = c.url_id LEFT JOIN repetition r ON r.host_id = u.host_id
  WHERE c.id > ? AND c.id <= ? AND c.id > coalesce(r.signed_through, 0)
    AND (c.id <= ? OR (r.blocks <> '${NO_BLOCKS}' AND (${IS_SIGNED_ALONE} OR v.change_run > ?))) ORDER BY c.id`;
const ENDED_RUN = 'SELECT max(id) AS id FROM run WHERE ended_at IS NOT NULL';

/** The signatures of these pages do not stand for what the indexes got, and so cannot show that it is outdated. */
const SENT_UNSIGNED = `SELECT o.url_id, o.capture_id, u.fingerprint FROM url u JOIN outbox o ON o.url_id = u.id
    JOIN visit v ON v.url_id = u.id JOIN capture c ON c.id = v.capture_id
  WHERE u.fingerprint BETWEEN ? AND ? AND u.host_id = ? AND o.position > ? AND o.capture_id IS NOT NULL
    AND (? <> '${NO_BLOCKS}' OR NOT ${IS_SIGNED_ALONE}) ORDER BY u.fingerprint`;

export interface SettleOptions {
  signal?: AbortSignal | undefined;
  /** With it, the indexes can take the first pages while the rest are being signed. */
  committed?: (() => void) | undefined;
  /** Without it, pages are read in the calling thread. */
  rereader?: Rereader;
}

class Settler {
  private signed = 0;
  private readonly signal: AbortSignal | undefined;
  private readonly rereader: Rereader;

  constructor(
    private readonly store: Store,
    private readonly settings: ContentSettings,
    private readonly progress: Progress,
    private readonly options: SettleOptions,
  ) {
    this.signal = options.signal;
    this.rereader = options.rereader ?? rereaderOf(store.segments);
  }

  async run(): Promise<void> {
    const { progress } = this;
    const { database } = this.store;
    const [lastId, head] = [await lastCaptureId(database), await new Outbox(database).head()];
    const [ended] = await database.all<{ id: number | null }>(ENDED_RUN);
    let { captureId, position } = progress;
    while (captureId < lastId || position < head) {
      const [idEnd, positionEnd] = [Math.min(captureId + SPAN, lastId), Math.min(position + SPAN, head)];
      await this.settleHosts(await database.all(SHRUNKEN_HOSTS, [position, positionEnd]), lastId);
      const hasBlocks = await this.settleHosts(await database.all(ANSWERING_HOSTS, [captureId, idEnd]), lastId);
      if (hasBlocks || captureId < progress.outdatedThrough) await this.signNew(captureId, idEnd);
      if (this.signal?.aborted) return;
      [captureId, position] = [idEnd, positionEnd];
      await saveProgress(database, { ...progress, captureId, position });
    }
    if (this.signed > 0) await reviewCanonicals(database);
    // What has been sent again here is settled too.
    position = await new Outbox(database).head();
    await saveProgress(database, { ...progress, captureId, position, run: ended?.id ?? null });
  }

  /** Returns whether any of them has repeated blocks. */
  private async settleHosts(all: readonly SampledHost[], lastId: number): Promise<boolean> {
    const { database } = this.store;
    let hasBlocks = false;
    for (let start = 0; start < all.length && !this.signal?.aborted; start += HOSTS_AT_ONCE) {
      const plain: { hostId: number; sample: string; blocks: string; signedThrough: number }[] = [];
      for (const { host, sample, blocks } of await this.learn(all.slice(start, start + HOSTS_AT_ONCE))) {
        const stored = host.blocks ?? NO_BLOCKS;
        hasBlocks ||= blocks !== NO_BLOCKS;
        if (blocks !== stored || host.sample === '') await this.replaceBlocks(host, { sample, blocks }, lastId);
        else if (sample !== host.sample) plain.push({ hostId: host.id, sample, blocks, signedThrough: 0 });
      }
      if (plain.length > 0) await database.write((statements) => statements.insert('repetition', plain, 'hostId'));
    }
    return hasBlocks;
  }

  /** A host whose sample is as it was keeps its blocks. */
  private async learn(hosts: readonly SampledHost[]): Promise<{ host: SampledHost; sample: string; blocks: string }[]> {
    const samples = await samplesOf(this.store.database, hosts, 'published');
    const pagesOf = ({ id }: SampledHost): SamplePage[] => samples.get(id) as SamplePage[];
    const all = hosts.map((host) => ({
      host,
      sample: digestOfSample(pagesOf(host)),
      blocks: host.blocks ?? NO_BLOCKS,
    }));
    const changed = all.filter(({ host, sample }) => sample !== host.sample);
    const learnt = await this.rereader.learn(
      changed.map(({ host }) => pagesOf(host)),
      this.settings,
    );
    for (const [i, entry] of changed.entries()) entry.blocks = JSON.stringify(learnt[i]);
    return all;
  }

  private async replaceBlocks(
    host: SampledHost,
    { sample, blocks }: { sample: string; blocks: string },
    lastId: number,
  ) {
    const { database } = this.store;
    const save = (statements: Statements, row: { sample: string; signedThrough: number }): Promise<void> =>
      statements.insert('repetition', [{ hostId: host.id, blocks, ...row }], 'hostId');
    const [first, last] = fingerprintRange(host.name);
    const after = (page?: { fingerprint: number }) => [page ? page.fingerprint + 1 : first, last, host.id];
    await database.write(async (statements) => {
      await save(statements, { sample: '', signedThrough: 0 });
      const since = [this.progress.position, host.blocks ?? NO_BLOCKS];
      const sent = slices<InOrder<OutboxEntry>>(statements, SENT_UNSIGNED, (page) => [...after(page), ...since]);
      for await (const pages of sent) await appendToOutbox(statements, pages);
    });
    const repeated: RepeatedBlocks = JSON.parse(blocks);
    for await (const pages of slices<InOrder<Capture>>(database, HOST_PAGES, after, PAGES_AT_ONCE)) {
      if (this.signal?.aborted) return;
      await this.sign(pages, ({ url }) => rulesAt(this.settings, url, repeated));
    }
    await database.write((statements) => save(statements, { sample, signedThrough: lastId }));
  }

  private async signNew(afterId: number, throughId: number): Promise<void> {
    const { outdatedThrough, run = null } = this.progress;
    const after = (page?: Capture & { blocks: string | null }) => [
      page?.id ?? afterId,
      throughId,
      outdatedThrough,
      run,
    ];
    for await (const pages of slices(this.store.database, UNSIGNED_PAGES, after, PAGES_AT_ONCE)) {
      if (this.signal?.aborted) return;
      await this.sign(pages, ({ url, blocks }) => rulesAt(this.settings, url, JSON.parse(blocks ?? NO_BLOCKS)));
    }
  }

  private async sign<Page extends Capture>(pages: readonly Page[], rulesOf: (page: Page) => ContentRules) {
    const ruled = pages.map((capture) => ({ capture, rules: rulesOf(capture) }));
    this.signed += await signAgain(this.store.database, this.rereader, ruled);
    this.options.committed?.();
  }
}

/** For the end of a run. */
export async function settleContent(store: Store, settings: Settings, options: SettleOptions = {}): Promise<void> {
  const adopted = contentSettingsOf(settings);
  await new Settler(store, adopted, await adoptSettings(store.database, adopted), options).run();
}

/** Does nothing unless the crawl's pages were read under other settings, or by an earlier release. */
export async function followContentSettings(store: Store, settings: Settings, signal?: AbortSignal): Promise<void> {
  const adopted = contentSettingsOf(settings);
  const progress = await adoptSettings(store.database, adopted);
  if (progress.captureId < progress.outdatedThrough) await new Settler(store, adopted, progress, { signal }).run();
}
