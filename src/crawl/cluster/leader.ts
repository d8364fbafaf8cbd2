import type { Indexer } from '../../search/feed/indexer.js';
import { LEADER_JOB } from '../../storage/cluster/roster.js';
import { isTimeUp, type Session } from '../../storage/cluster/session.js';
import type { ClusterStore } from '../../storage/cluster/store.js';
import type { Survey } from '../../storage/cluster/survey.js';
import type { StatePolicy } from '../../storage/store/crawl-store.js';
import type { CrawlReader } from '../../storage/store/reader.js';
import { LEAST_REST_MS } from '../setup.js';

export interface LeaderParts {
  store: ClusterStore;
  reader: CrawlReader;
  policy: StatePolicy;
  startIndexer(): Indexer;
  /** Rechecks the known URLs if the seeds have changed, and says whether any may have changed. */
  recheck(): Promise<boolean>;
  /** Seals what dead members have left. */
  sweep(): Promise<void>;
}

const ADVANCE_SLICE = 5000;

/**
 * What only one member at a time may do: feed the indexes, start rounds, and end the run. Each step can be done
 * twice, and the session records it only afterwards, so a successor carries on wherever this one dies.
 */
export class Leader {
  private indexer: Indexer | undefined;
  private rest: { since: number; seeds: number } | undefined;

  constructor(private readonly parts: LeaderParts) {}

  /** Returns whether the session has changed. */
  async step(survey: Survey, signal: AbortSignal): Promise<boolean> {
    const { session } = survey;
    if (session.phase === 'ended') return false;
    const change = await (session.phase === 'resting' ? this.endRest(session) : this.run(survey, signal));
    if (!change || signal.aborted) return false;
    await this.parts.store.saveSession({ ...session, ...change });
    return true;
  }

  async stop(): Promise<void> {
    await this.indexer?.stop();
  }

  private async run({ session, isSpent, leased }: Survey, signal: AbortSignal): Promise<Partial<Session> | null> {
    const { store, startIndexer, sweep } = this.parts;
    this.indexer ??= startIndexer();
    this.indexer.notify();
    if (session.phase === 'crawling')
      return isSpent && [...leased].every((id) => id === LEADER_JOB) ? this.endRound(session) : null;
    await sweep();
    await store.endRun(Date.now(), session.acceptDeletions);
    await this.indexer.finish(signal);
    return { phase: session.watch && !isTimeUp(session) ? 'resting' : 'ended', acceptDeletions: false };
  }

  private async endRound(session: Session): Promise<Partial<Session> | null> {
    const { store } = this.parts;
    const { startedAt, roundsLeft, top } = session;
    const { moved, counters } = await store.advance(Date.now(), startedAt, ADVANCE_SLICE);
    if (moved > 0 || !(await store.isFinished())) return null;
    if (session.rounds === null && (await this.parts.recheck())) return null;
    if (!isTimeUp(session) && (await store.review(Date.now())) > 0) return null;
    if (!roundsLeft || !counters['wait:round'] || isTimeUp(session)) return { phase: 'closing' };
    await store.beginRound(top);
    return { roundsLeft: roundsLeft - 1 };
  }

  private async endRest(session: Session): Promise<Partial<Session> | null> {
    const { store, reader, policy } = this.parts;
    if (isTimeUp(session)) return { phase: 'ended' };
    const now = Date.now();
    const { seeds = 0 } = await reader.counters();
    this.rest ??= { since: now, seeds };
    const hasNewSeeds = seeds > this.rest.seeds;
    const isDue = hasNewSeeds || ((await reader.nextDueAt()) ?? Number.POSITIVE_INFINITY) <= now;
    if (!isDue || now - this.rest.since < LEAST_REST_MS) return null;
    await store.beginRun(policy, now, false, true);
    return { phase: 'crawling', startedAt: now, roundsLeft: session.rounds };
  }
}
