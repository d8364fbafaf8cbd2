// Holds the running totals against the rows that they count.

import type { HostRecord, UrlRecord, Visit } from '../../model/records.js';
import type { Reads, Statements } from '../database.js';
import { IS_SEED_ROW } from './seeds.js';
import { Tally } from './tally.js';

export interface Miscount {
  name: string;
  stored: number;
  counted: number;
}

/** The counters that follow from rows. Others, such as `segments:opened`, only ever rise. */
const RECOUNTABLE =
  /^(?:(?:state|wait|skip|problem|status|type|index|excluded):|(?:queued|pages|documents|seeds|seeds:fetched|wrong-guesses|captures|bytes)$)/;

interface Group {
  source: 'url' | 'visit' | 'total' | 'counter';
  size: number;
  text1: string;
  text2: string;
  text3: string | null;
  text4: string | null;
  number1: number | null;
  number2: number | null;
  number3: number;
  number4: number;
}

/** One statement, so that it sees one moment of a running crawl. Rows are grouped by all that `Tally` looks at. */
const GROUPS = `SELECT 'url' AS source, count(*) AS size, kind AS text1, state AS text2, reason AS text3, wait AS text4,
    band * 0 AS number1, counted AS number2, guess AS number3, seed AS number4 FROM url GROUP BY 3, 4, 5, 6, 7, 8, 9, 10
  UNION ALL SELECT 'visit', count(*), '', index_state, content_type, exclusion, status, capture_id * 0, 0, 0
    FROM visit GROUP BY 4, 5, 6, 7, 8
  UNION ALL SELECT 'total', count(*), 'seeds', '', '', '', 0, 0, 0, 0 FROM seed WHERE ${IS_SEED_ROW}
  UNION ALL SELECT 'total', count(*), 'captures', '', '', '', 0, 0, 0, 0 FROM capture
  UNION ALL SELECT 'total', CAST(coalesce(sum(payload_bytes), 0) AS BIGINT), 'bytes', '', '', '', 0, 0, 0, 0 FROM capture
  UNION ALL SELECT 'counter', value, name, '', '', '', 0, 0, 0, 0 FROM counter`;

/** Counts one row for its whole group, so that what each counter means is defined only in `Tally`. */
class GroupTally extends Tally {
  readonly sums = new Map<string, number>();
  private size = 0;

  override add(name: string, amount: number): void {
    this.sums.set(name, (this.sums.get(name) ?? 0) + amount * this.size);
  }

  count({ source, size, text1, text2, text3, text4, number1, number2, number3, number4 }: Group): void {
    this.size = size;
    if (source === 'total') this.add(text1, 1);
    if (source === 'url') {
      const flags = { band: number1, counted: number2, guess: number3, seed: number4 };
      this.recordChanged(null, { kind: text1, state: text2, reason: text3, wait: text4, ...flags } as UrlRecord);
    }
    if (source === 'visit') {
      const visit = { indexState: text2, contentType: text3, exclusion: text4, status: number1, captureId: number2 };
      this.visitChanged(null, visit as Visit);
    }
  }
}

export async function findMiscounts(statements: Reads): Promise<Miscount[]> {
  const groups = await statements.all<Group>(GROUPS);
  const tally = new GroupTally();
  for (const group of groups) tally.count(group);
  const stored = new Map(groups.filter(({ source }) => source === 'counter').map(({ text1, size }) => [text1, size]));
  const names = new Set([...tally.sums.keys(), ...[...stored.keys()].filter((name) => RECOUNTABLE.test(name))]);
  return [...names]
    .map((name) => ({ name, stored: stored.get(name) ?? 0, counted: tally.sums.get(name) ?? 0 }))
    .filter(({ stored, counted }) => stored !== counted);
}

type HostCounts = Pick<HostRecord, 'id' | 'name' | 'known' | 'queued' | 'fetched' | 'failed'>;

/** The true counts of the hosts that have others stored. A host with too low a `queued` would never be crawled. */
export function findHostMiscounts(statements: Reads): Promise<HostCounts[]> {
  return statements.all(
    `SELECT h.id, h.name, u.known, u.queued, u.fetched, u.failed FROM host h JOIN (
      SELECT host_id, count(*) AS known, count(band) AS queued, count(CASE WHEN state = 'fetched' THEN 1 END) AS fetched,
        count(CASE WHEN state IN ('gone', 'failed') AND guess = 0 THEN 1 END) AS failed FROM url GROUP BY host_id
    ) u ON u.host_id = h.id
    WHERE h.known <> u.known OR h.queued <> u.queued OR h.fetched <> u.fetched OR h.failed <> u.failed`,
  );
}

export async function mendCounts(statements: Statements): Promise<void> {
  const counters = (await findMiscounts(statements)).map(({ name, counted }) => ({ name, value: counted }));
  await statements.insert('counter', counters, 'name');
  await statements.update('host', await findHostMiscounts(statements), 'id', ['known', 'queued', 'fetched', 'failed']);
}
