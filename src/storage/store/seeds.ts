// The table of seeds, which the scope is made of. A position is never used twice, so a reader can follow its end.

import { fingerprintOf, hostNameOf } from '../../formats/url/fingerprint.js';
import { haveOnePath, liesBelow, mayBeFolder, narrowRootOf } from '../../formats/url/seed-folder.js';
import { folderOf } from '../../formats/url/shape.js';
import type { Discovery, Outcome } from '../../model/batch.js';
import type { UrlRecord } from '../../model/records.js';
import type { Reads, Statements } from '../database.js';
import { notesOf } from '../policy/next-state.js';
import { provesToBePage, type SeedHistory, seedHistoryOf } from '../policy/seed-history.js';
import { deleteMeta, readMetas, writeMetas } from './meta.js';
import { readCounters, Tally } from './tally.js';
import { type Entry, nextId, WorkingSet } from './working-set.js';

/** The column `named`. A seed that proves to be a page gets a second row, for the folder that it lies in. */
const ROLE = { target: 0, named: 1, folder: 2 } as const;
/** The condition for the rows that stand for a seed. */
export const IS_SEED_ROW = `named <> ${ROLE.folder}`;
const KEPT_TARGETS = 8;

export interface ScopeRoots {
  urls: string[];
  /** The named seed of each, if that was asked for. */
  named: string[];
  /** The position from which to read next time. */
  end: number;
}

interface SeedRow {
  position: number;
  url: string;
  named: number;
}

const historyOf = (record: UrlRecord | null): SeedHistory => (record ? seedHistoryOf(notesOf(record)) : {});

function note(entry: Entry, changes: SeedHistory): void {
  const notes = notesOf(entry.record);
  const text = JSON.stringify({ ...notes, seedHistory: { ...seedHistoryOf(notes), ...changes } });
  if (text !== entry.record.notes) entry.record = { ...entry.record, notes: text };
}

function notePage(entry: Entry): void {
  const isPage = provesToBePage(entry.record.url, historyOf(entry.record));
  note(entry, { known: true, direct: true, ...(isPage && { form: 'page' }) });
}

function noteRedirect(source: Entry, target: Entry): void {
  const [from, to] = [source.record.url, target.record.url];
  if (from === to) return;
  const history = historyOf(source.record);
  const { targets = [], form } = history;
  note(source, { direct: false, targets: [...new Set([to, ...targets])].slice(0, KEPT_TARGETS) });
  if (provesToBePage(from, history) && liesBelow(to, from)) note(source, { form: 'folder' });
  const isFolder = form === 'folder' || !mayBeFolder(from);
  // Some servers take the slash off a folder.
  if (isFolder && haveOnePath(from, to) && provesToBePage(to, historyOf(target.record)))
    note(target, { form: 'folder' });
  if (historyOf(target.record).known) note(source, { known: true });
}

/** Marks the seeds whose redirects led to these as known too. */
async function spreadKnown(set: WorkingSet, seeds: Entry[]): Promise<void> {
  for (let level = seeds.filter(({ record }) => historyOf(record).known); level.length > 0; ) {
    const ids = level.flatMap(({ record }) => record.referrerId ?? []);
    await set.loadIds(ids);
    level = ids.flatMap((id) => set.byId.get(id) ?? []).filter(({ record }) => record.seed && !historyOf(record).known);
    for (const entry of level) note(entry, { known: true });
  }
}

const holdsPage = ({ record, visit }: Entry): boolean =>
  record.state === 'fetched' && visit?.redirectTo === null && visit.exclusion !== 'refresh';

async function appendRows(statements: Statements, rows: Omit<SeedRow, 'position'>[], tally: Tally): Promise<void> {
  const used = (await readCounters(statements))['seeds:positions'] ?? 0;
  const first = Math.max(used, await nextId(statements, 'seed', 'position', 0));
  await statements.insert(
    'seed',
    rows.map((row, i) => ({ position: first + i, ...row })),
  );
  tally.add('seeds:positions', first + rows.length - used);
}

/** Writes the rows of what has become a seed, or has proved to be a page, in this transaction. */
async function saveRows(set: WorkingSet, tally: Tally): Promise<void> {
  const rows: Omit<SeedRow, 'position'>[] = [];
  for (const { record, storedRecord } of set.byId.values()) {
    if (!record.seed || record === storedRecord) continue;
    const [{ url }, wasSeed] = [record, storedRecord?.seed];
    if (!wasSeed) {
      rows.push({ url, named: record.via === 'seed' ? ROLE.named : ROLE.target });
      tally.add('seeds', 1);
    }
    const hadFolder = wasSeed && historyOf(storedRecord).form === 'page';
    if (!hadFolder && historyOf(record).form === 'page') rows.push({ url, named: ROLE.folder });
  }
  if (rows.length > 0) await appendRows(set.statements, rows, tally);
}

/** Whether a seed leads elsewhere than before, so that `reviewSeeds` has work to do. */
function hasMoved({ record, storedRecord }: Entry): boolean {
  const [before, now] = [historyOf(storedRecord), historyOf(record)];
  if (!before.targets) return false;
  return !storedRecord?.seed || before.direct !== now.direct || before.targets[0] !== now.targets?.[0];
}

/** Records what a commit says about seeds: which are new, where they redirect, and which have given a page. */
export async function saveSeeds(
  set: WorkingSet,
  outcomes: readonly Outcome[],
  discoveries: readonly Discovery[],
  tally: Tally,
): Promise<void> {
  const seeds = [...set.byId.values()].filter(({ record }) => record.seed);
  if (seeds.length === 0) return;
  const sources = new Set<Entry>();
  const promoted: string[] = [];
  for (const { seed, url, via, referrerId } of discoveries) {
    const entry = seed && set.byUrl.get(url);
    if (!entry) continue;
    const source = referrerId === null ? undefined : set.byId.get(referrerId);
    if (source) {
      noteRedirect(source, entry);
      sources.add(source);
      if (!entry.storedRecord?.seed && entry.record.via !== 'seed') entry.record = { ...entry.record, referrerId, via };
    } else if (via === 'seed' && entry.record.via !== 'seed') {
      entry.record = { ...entry.record, referrerId: null, via };
      promoted.push(url);
    }
  }
  if (promoted.length > 0)
    await set.statements.run(`UPDATE seed SET named = ${ROLE.named} WHERE ${IS_SEED_ROW} AND url IN ?`, [promoted]);

  for (const { urlId, result } of outcomes) {
    const entry = set.byId.get(urlId);
    const isPage = result.type === 'document' && result.exclusion !== 'refresh';
    if (isPage && entry?.record.seed && !sources.has(entry)) notePage(entry);
  }
  const formerLinks = seeds.filter(({ storedRecord }) => storedRecord && !storedRecord.seed);
  await set.loadVisits(formerLinks);
  for (const entry of formerLinks) {
    if (holdsPage(entry) && !historyOf(entry.record).targets) notePage(entry);
    // Where it redirects becomes a seed only when it is asked again.
    else if (entry.record.state === 'redirected' && entry.record.band === null)
      entry.record = { ...entry.record, wait: 'schedule', dueAt: 0 };
  }
  await spreadKnown(set, seeds);
  tally.add('seeds:moved', seeds.filter(hasMoved).length);
  await saveRows(set, tally);
}

/** For each of these rows, the named seed that it is, or whose redirects led to it. */
async function namedSeedsOf(statements: Reads, rows: readonly SeedRow[]): Promise<string[]> {
  type Link = Pick<UrlRecord, 'id' | 'url' | 'via' | 'referrerId'>;
  const select = (column: string, values: number[]): Promise<Link[]> =>
    statements.all(`SELECT id, url, via, referrer_id FROM url WHERE ${column} IN ? AND seed = 1`, [values]);
  const others = rows.filter(({ named }) => named !== ROLE.named).map(({ url }) => fingerprintOf(url));
  const byId = new Map<number | null, Link>();
  for (let level = others.length > 0 ? await select('fingerprint', others) : []; level.length > 0; ) {
    for (const link of level) byId.set(link.id, link);
    const ids = level.flatMap(({ referrerId }) => (referrerId === null || byId.has(referrerId) ? [] : [referrerId]));
    level = ids.length > 0 ? await select('id', ids) : [];
  }
  const namedOf = new Map<string, string>();
  for (const link of byId.values()) {
    const chain = new Set([link]);
    for (const { via, url, referrerId } of chain) {
      namedOf.set(link.url, url);
      const source = via !== 'seed' && byId.get(referrerId);
      if (source) chain.add(source);
    }
  }
  return rows.map(({ url }) => namedOf.get(url) ?? url);
}

/** The seeds that the user gave, without their redirect targets. */
export async function namedSeedUrls(statements: Reads): Promise<string[]> {
  const rows = await statements.all<{ url: string }>(`SELECT url FROM seed WHERE named = ${ROLE.named}`);
  return rows.map(({ url }) => url);
}

/** Each seed, with the named seed that it is or comes from. */
export async function readNamedSeeds(statements: Reads): Promise<Map<string, string>> {
  const rows = await statements.all<SeedRow>(`SELECT * FROM seed WHERE ${IS_SEED_ROW} ORDER BY position`);
  const named = await namedSeedsOf(statements, rows);
  return new Map(rows.map(({ url }, i) => [url, named[i] as string]));
}

/** What the seeds bring into scope, from position `start` on. `withNamed` also tells whose each root is. */
export async function readScopeRoots(statements: Reads, start: number, withNamed = false): Promise<ScopeRoots> {
  const used = (await readCounters(statements))['seeds:positions'] ?? 0;
  const rows = await statements.all<SeedRow>('SELECT * FROM seed WHERE position >= ? ORDER BY position', [start]);
  return {
    urls: rows.map(({ url, named }) => (named === ROLE.folder ? folderOf(url) : narrowRootOf(url))),
    named: withNamed ? await namedSeedsOf(statements, rows) : [],
    end: Math.max(used, (rows.at(-1)?.position ?? -1) + 1),
  };
}

/** Seeds from before histories were kept get theirs from their visits. */
async function inferHistories(set: WorkingSet, seeds: Entry[]): Promise<void> {
  await set.loadVisits(seeds);
  const referrers = new Set(seeds.map(({ record }) => record.referrerId));
  for (const entry of seeds) {
    const { referrerId, via } = entry.record;
    const source = via === 'seed' || referrerId === null ? undefined : set.byId.get(referrerId);
    if (source) noteRedirect(source, entry);
  }
  for (const entry of seeds) {
    const target = set.byUrl.get(entry.visit?.redirectTo ?? '');
    if (target) noteRedirect(entry, target);
  }
  for (const entry of seeds) {
    const wasPage = entry.visit?.captureId != null && !referrers.has(entry.record.id);
    if (wasPage || (holdsPage(entry) && entry.visit?.exclusion === null)) notePage(entry);
    if (wasPage && historyOf(entry.record).targets && !holdsPage(entry)) note(entry, { direct: false });
  }
  await spreadKnown(set, seeds);
}

/** The named seeds and where they lead. A mere hop stays, since a cookie check may pass through it at any time. */
async function reachable(set: WorkingSet, named: Entry[], barred: ReadonlySet<string>): Promise<Set<Entry>> {
  const found = new Set(named);
  for (let level = named; level.length > 0; ) {
    const edges = level.flatMap(({ record }) => {
      const { targets = [], direct } = historyOf(record);
      return targets.map((url, i) => ({ url, isCurrent: i === 0 && !direct }));
    });
    await set.loadUrls(edges);
    level = [];
    for (const { url, isCurrent } of edges) {
      const entry = set.byUrl.get(url);
      if (!entry || found.has(entry) || barred.has(url)) continue;
      const { record } = entry;
      if (isCurrent ? !record.seed && record.state === 'skipped' : !record.seed || historyOf(record).known) continue;
      found.add(entry);
      level.push(entry);
    }
  }
  return found;
}

/** The name in `meta` of the hosts that have lost a seed since the known URLs were last judged. */
export const UNSEEDED_HOSTS = 'unseeded-hosts';

async function deleteRows(statements: Statements, dropped: Entry[], named: Entry[], tally: Tally): Promise<void> {
  const urls = dropped.map(({ record }) => record.url);
  await statements.run('DELETE FROM seed WHERE url IN ?', [urls]);
  tally.add('seeds', -urls.length);
  tally.add('seeds:dropped', urls.length);
  const { [UNSEEDED_HOSTS]: earlier = [] } = await readMetas<Record<string, string[]>>(statements, [UNSEEDED_HOSTS]);
  await writeMetas(statements, { [UNSEEDED_HOSTS]: [...new Set([...earlier, ...urls.map(hostNameOf)])] });
  const namedHosts = new Set(named.map(({ record }) => hostNameOf(record.url)));
  // The address guard's verdict was about the hosts that the user named.
  if (dropped.some(({ record }) => record.via === 'seed' && !namedHosts.has(hostNameOf(record.url))))
    await deleteMeta(statements, 'guard');
}

/**
 * Makes these normalised URLs stop being seeds, and with them each redirect target that no other seed leads to.
 * Returns all that it dropped. The next run judges the known URLs again; one under way keeps its scope.
 */
export async function dropSeeds(statements: Statements, urls: readonly string[]): Promise<string[]> {
  const set = new WorkingSet(statements);
  const tally = new Tally();
  const counters = await readCounters(statements);
  await set.loadUrls(await statements.all<{ url: string }>(`SELECT url FROM seed WHERE ${IS_SEED_ROW}`));
  const seeds = [...set.byId.values()].filter(({ record }) => record.seed);
  if (!counters['seeds:positions']) await inferHistories(set, seeds);
  const barred = new Set(urls);
  const named = seeds.filter(({ record }) => record.via === 'seed' && !barred.has(record.url));
  const kept = await reachable(set, named, barred);
  const dropped = seeds.filter((entry) => !kept.has(entry));
  // Before any row goes, so that its position stays used.
  if (!counters['seeds:positions']) await appendRows(statements, [], tally);
  if (dropped.length > 0) await deleteRows(statements, dropped, named, tally);
  for (const entry of dropped) {
    const { record } = entry;
    entry.record = { ...record, seed: 0, via: record.via === 'seed' ? 'former seed' : record.via };
  }
  for (const entry of kept) if (!entry.record.seed) entry.record = { ...entry.record, seed: 1 };
  tally.add('seeds:moved', -(counters['seeds:moved'] ?? 0));
  await tally.save(statements);
  const rest = new Tally();
  await saveRows(set, rest);
  await set.save(rest);
  return dropped.map(({ record }) => record.url);
}

/** Drops the redirect targets that no seed leads to any more. It reads no seed unless one has moved. */
export async function reviewSeeds(statements: Statements): Promise<string[]> {
  const counters = await readCounters(statements);
  const isDue = counters['seeds:moved'] || (counters.seeds && !counters['seeds:positions']);
  return isDue ? dropSeeds(statements, []) : [];
}
