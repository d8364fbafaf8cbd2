import type { Database, Statements } from '../database.js';
import { writeMetas } from '../store/meta.js';
import { CrawlReader } from '../store/reader.js';
import { SERVER_NOW } from './tables.js';

/** What the members of one `dragline crawl` must agree on. It outlives the process that wrote it. */
export interface Session {
  /** Names its queue too, so the locks of an earlier session's dead members hold nothing up. */
  id: string;
  /** `closing` ends the run and drains the indexes. A watching crawl is `resting` between runs. */
  phase: 'crawling' | 'closing' | 'resting' | 'ended';
  /** Of the present run. Revisits that fall due later wait for the next, and an older robots.txt is read again. */
  startedAt: number;
  /** From the time limit. */
  endsAt: number | null;
  watch: boolean;
  acceptDeletions: boolean;
  /** Null when the crawl is not in rounds. */
  roundsLeft: number | null;
  rounds: number | null;
  top: number | null;
}

export function readSession(statements: Pick<Statements, 'all' | 'allEach'>): Promise<Session | undefined> {
  return new CrawlReader(statements).meta('session');
}

/** Also frees the leases that the members of an earlier session have left behind. */
export function beginSession(database: Database, session: Session): Promise<void> {
  return database.write(async (statements) => {
    await statements.run(`UPDATE lease SET worker = NULL, released_at = ${SERVER_NOW} WHERE worker IS NOT NULL`);
    await writeMetas(statements, { session });
  });
}

export function isTimeUp({ endsAt }: Session): boolean {
  return endsAt !== null && Date.now() >= endsAt;
}
