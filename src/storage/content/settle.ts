// Brings what repeats on each host, and with it the signatures and the indexes, up to date with the published pages.
// Every step can be done twice, and progress is stored after it, so an interruption loses nothing.
import type { Settings } from '../../config/schema.js';
import type { RepeatedBlocks } from '../../formats/content/places.js';
import { fingerprintRange } from '../../formats/url/fingerprint.js';
import type { Capture } from '../../model/records.js';
import { reviewCanonicals } from '../publishing/canonicals.js';
import { lastCaptureId } from '../queries/captures.js';
import { slices } from '../slices.js';
import { Outbox } from '../store/outbox.js';
import { adoptSettings, type Progress, saveProgress } from './progress.js';
import { type ContentRules, type ContentSettings, contentSettingsOf, rulesAt } from './rules.js';
import { digestOfSample, repeatedIn, type SampledHost, type SamplePage, samplesOf } from './sample.js';
import { type Store, signAgain } from './sign.js';

interface Host extends SampledHost {
  /** Those of its row in `repetition`, if it has one. */
  sample: string | null;
  blocks: string | null;
}

/** The captures that are not settled yet. */
interface Fresh {
  afterId: number;
  lastId: number;
}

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

/** A worker signs a page alone. A version that was no change has kept the signature of the one before. */
const IS_SIGNED_ALONE = 'v.changed_at >= c.fetched_at';

const hostPagesSql = (condition: string): string => `SELECT c.*, u.fingerprint
  FROM url u JOIN visit v ON v.url_id = u.id JOIN capture c ON c.id = v.capture_id
  WHERE u.fingerprint BETWEEN ? AND ? AND u.host_id = ? AND c.id > ? AND ${condition} ORDER BY u.fingerprint`;
const HOST_PAGES = hostPagesSql("u.kind = 'page'");
const UNSIGNED_HOST_PAGES = hostPagesSql(IS_SIGNED_ALONE);

const UNSIGNED_PAGES = `SELECT c.*, r.blocks FROM capture c JOIN visit v ON v.url_id = c.url_id AND v.capture_id = c.id
    JOIN url u ON u.id = c.url_id LEFT JOIN repetition r ON r.host_id = u.host_id
  WHERE c.id > ? AND c.id <= ? AND c.id > coalesce(r.signed_through, 0)
    AND (c.id <= ? OR (r.blocks <> '${NO_BLOCKS}' AND ${IS_SIGNED_ALONE})) ORDER BY c.id`;

class Settler {
  private signed = 0;

  constructor(
    private readonly store: Store,
    private readonly settings: ContentSettings,
    private readonly signal: AbortSignal | undefined,
    private readonly committed?: () => void,
  ) {}

  async run(progress: Progress): Promise<void> {
    const { database } = this.store;
    const [lastId, head] = [await lastCaptureId(database), await new Outbox(database).head()];
    let { captureId, position } = progress;
    while (captureId < lastId || position < head) {
      const [idEnd, positionEnd] = [Math.min(captureId + SPAN, lastId), Math.min(position + SPAN, head)];
      const fresh = { afterId: captureId, lastId };
      await this.settleHosts(await database.all(SHRUNKEN_HOSTS, [position, positionEnd]), fresh);
      const hasBlocks = await this.settleHosts(await database.all(ANSWERING_HOSTS, [captureId, idEnd]), fresh);
      if (hasBlocks || captureId < progress.outdatedThrough) await this.signNew(captureId, idEnd, progress);
      if (this.signal?.aborted) return;
      [captureId, position] = [idEnd, positionEnd];
      await saveProgress(database, { ...progress, captureId, position });
    }
    if (this.signed > 0) await reviewCanonicals(database);
  }

  /** Returns whether any of them has repeated blocks. */
  private async settleHosts(all: readonly Host[], fresh: Fresh): Promise<boolean> {
    const { database } = this.store;
    let hasBlocks = false;
    for (let start = 0; start < all.length && !this.signal?.aborted; start += HOSTS_AT_ONCE) {
      const hosts = all.slice(start, start + HOSTS_AT_ONCE);
      const samples = await samplesOf(database, hosts, 'published');
      const plain: { hostId: number; sample: string; blocks: string; signedThrough: number }[] = [];
      for (const host of hosts) {
        const pages = samples.get(host.id) as SamplePage[];
        const sample = digestOfSample(pages);
        const stored = host.blocks ?? NO_BLOCKS;
        const blocks =
          sample === host.sample ? stored : JSON.stringify(await repeatedIn(this.store.segments, pages, this.settings));
        hasBlocks ||= blocks !== NO_BLOCKS;
        if (blocks !== stored || host.sample === '') await this.replaceBlocks(host, { sample, blocks }, fresh);
        else if (sample !== host.sample) plain.push({ hostId: host.id, sample, blocks, signedThrough: 0 });
      }
      if (plain.length > 0) await database.write((statements) => statements.insert('repetition', plain, 'hostId'));
    }
    return hasBlocks;
  }

  /** The sample stays empty until all the host's pages follow the new blocks. */
  private async replaceBlocks(host: Host, { sample, blocks }: { sample: string; blocks: string }, fresh: Fresh) {
    const { database } = this.store;
    const save = (row: { sample: string; signedThrough: number }): Promise<void> =>
      database.write((statements) => statements.insert('repetition', [{ hostId: host.id, blocks, ...row }], 'hostId'));
    // The indexes took fresh pages under the old blocks, and take one again only if its signature changes.
    const old = host.blocks ?? NO_BLOCKS;
    if (old !== NO_BLOCKS) await this.signHost(host, old, UNSIGNED_HOST_PAGES, fresh.afterId);
    if (this.signal?.aborted) return;
    await save({ sample: '', signedThrough: 0 });
    await this.signHost(host, blocks, HOST_PAGES, 0);
    if (!this.signal?.aborted) await save({ sample, signedThrough: fresh.lastId });
  }

  private async signHost({ id, name }: Host, blocks: string, sql: string, afterId: number): Promise<void> {
    const repeated: RepeatedBlocks = JSON.parse(blocks);
    const [first, last] = fingerprintRange(name);
    const after = (page?: Capture & { fingerprint: number }) => [
      page ? page.fingerprint + 1 : first,
      last,
      id,
      afterId,
    ];
    for await (const pages of slices(this.store.database, sql, after, PAGES_AT_ONCE)) {
      if (this.signal?.aborted) return;
      await this.sign(pages, ({ url }) => rulesAt(this.settings, url, repeated));
    }
  }

  private async signNew(afterId: number, throughId: number, { outdatedThrough }: Progress): Promise<void> {
    const after = (page?: Capture & { blocks: string | null }) => [page?.id ?? afterId, throughId, outdatedThrough];
    for await (const pages of slices(this.store.database, UNSIGNED_PAGES, after, PAGES_AT_ONCE)) {
      if (this.signal?.aborted) return;
      await this.sign(pages, ({ url, blocks }) => rulesAt(this.settings, url, JSON.parse(blocks ?? NO_BLOCKS)));
    }
  }

  private async sign<Page extends Capture>(pages: readonly Page[], rulesOf: (page: Page) => ContentRules) {
    this.signed += await signAgain(this.store, pages, rulesOf);
    this.committed?.();
  }
}

/** For the end of a run. With `committed`, the indexes can take the first pages while the rest are being signed. */
export async function settleContent(
  store: Store,
  settings: Settings,
  signal?: AbortSignal,
  committed?: () => void,
): Promise<void> {
  const adopted = contentSettingsOf(settings);
  await new Settler(store, adopted, signal, committed).run(await adoptSettings(store.database, adopted));
}

/** Does nothing unless the crawl's pages were read under other settings, or by an earlier release. */
export async function followContentSettings(store: Store, settings: Settings, signal?: AbortSignal): Promise<void> {
  const adopted = contentSettingsOf(settings);
  const progress = await adoptSettings(store.database, adopted);
  if (progress.captureId < progress.outdatedThrough) await new Settler(store, adopted, signal).run(progress);
}
