// A banner that appears on every page, or a new layout, is frame that the host's published pages could not show.
import { setImmediate } from 'node:timers/promises';
import type { Settings } from '../../config/schema.js';
import { LEAST_PAGES } from '../../formats/content/repetition/learn.js';
import type { RepeatedBlocks } from '../../formats/content/repetition/places.js';
import type { Capture } from '../../model/records.js';
import { outcomeOf, type PendingRow } from '../publishing/pending.js';
import { slices } from '../slices.js';
import { CrawlReader } from '../store/reader.js';
import { contentSettingsOf, rulesAt } from './rules.js';
import { repeatedIn, type SampledHost, samplesOf, unlessLost } from './sample.js';
import type { Store } from './sign.js';
import { compareVersions, readVersion } from './versions.js';

type Edit = Pick<PendingRow, 'urlId' | 'captureId' | 'outcome'> & { publishedId: number };

const IS_EDIT = "p.run = (SELECT max(id) FROM run) AND p.symptom IN ('edited', 'rewritten')";
const EDITED_HOSTS = `SELECT h.id, h.name, r.sample, r.blocks FROM host h LEFT JOIN repetition r ON r.host_id = h.id
  WHERE h.id IN (SELECT p.host_id FROM pending p WHERE p.host_id > ? AND ${IS_EDIT}
    GROUP BY p.host_id HAVING count(*) >= ${LEAST_PAGES}) ORDER BY h.id`;
const EDITS = `SELECT p.url_id, p.capture_id, p.outcome, v.capture_id AS published_id
  FROM pending p JOIN visit v ON v.url_id = p.url_id WHERE p.host_id = ? AND p.url_id > ? AND ${IS_EDIT} ORDER BY p.url_id`;

async function compareAgain(
  store: Store,
  hostId: number,
  edits: readonly Edit[],
  repeated: RepeatedBlocks,
  settings: Settings,
) {
  const { database, segments } = store;
  const ids = edits.flatMap(({ captureId, publishedId }) => [captureId ?? [], publishedId].flat());
  const captures = new Map((await new CrawlReader(database).captures(ids)).map((capture) => [capture.id, capture]));
  const read = (capture?: Capture) =>
    capture && unlessLost(segments, capture, readVersion(segments, capture, settings.maxBytes));
  const unchanged: Pick<PendingRow, 'urlId' | 'outcome'>[] = [];
  for (const edit of edits) {
    const outcome = outcomeOf(edit);
    if (outcome.result.type !== 'document' || !outcome.result.changed || outcome.result.revision?.isInHeaders) continue;
    const [before, after] = await Promise.all(
      [edit.publishedId, edit.captureId ?? 0].map((id) => read(captures.get(id))),
    );
    await setImmediate();
    if (!before?.markup || !after?.markup) continue;
    const rules = rulesAt(contentSettingsOf(settings), after.url, repeated);
    if (compareVersions(before, after, rules, settings.index) !== 'same') continue;
    const result = { ...outcome.result, changed: false };
    unchanged.push({ urlId: edit.urlId, outcome: JSON.stringify({ ...outcome, result }) });
  }
  if (unchanged.length === 0) return;
  await database.write(async (statements) => {
    await statements.update('pending', unchanged, 'urlId', ['outcome']);
    // These are not sent again, so a reader that comes before the run's end has to leave the new blocks out too.
    const row = { hostId, blocks: JSON.stringify(repeated), sample: '', signedThrough: 0 };
    await statements.insert('repetition', [row], 'hostId');
  });
}

/**
 * Compares this run's edits again, under what repeats in the old and in the new versions. Call it before they are
 * reviewed. Those that then are no change are still judged as edits, so this takes nothing from the outage guard.
 */
export async function discountNewFrames(store: Store, settings: Settings, signal?: AbortSignal): Promise<void> {
  const { database, segments } = store;
  for await (const hosts of slices<SampledHost>(database, EDITED_HOSTS, (last) => [last?.id ?? -1])) {
    const samples = await samplesOf(database, hosts, 'latest');
    for (const host of hosts) {
      if (signal?.aborted) return;
      const known: RepeatedBlocks = JSON.parse(host.blocks ?? '[]');
      const latest = await repeatedIn(segments, samples.get(host.id) ?? [], contentSettingsOf(settings));
      const added = latest.filter(([place, size]) => !known.some((block) => block[0] === place && block[1] >= size));
      // With no sample, an interrupted run may have added them already.
      if (added.length === 0 && host.sample !== '') continue;
      for await (const edits of slices<Edit>(database, EDITS, (last) => [host.id, last?.urlId ?? -1]))
        if (!signal?.aborted) await compareAgain(store, host.id, edits, [...known, ...added], settings);
    }
  }
}
