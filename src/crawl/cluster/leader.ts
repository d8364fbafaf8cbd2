import { type Indexer, startIndexer } from '../../search/feed/indexer.js';
import { LEADER_JOB } from '../../storage/cluster/roster.js';
import { isTimeUp, type Session } from '../../storage/cluster/session.js';
import type { Survey } from '../../storage/cluster/survey.js';
import { discountNewFrames } from '../../storage/content/new-frames.js';
import { settleContent } from '../../storage/content/settle.js';
import { LEAST_REST_MS, policyOf } from '../setup.js';
import type { Member } from './member.js';

const ADVANCE_SLICE = 5000;

/**
 * What only one member at a time may do: feed the indexes, start rounds, and end the run. Each step can be done
 * twice, and the session records it only afterwards, so a successor carries on wherever this one dies.
 */
export class Leader {
  private indexer: Indexer | undefined;
  private rest: { since: number; seeds: number } | undefined;

  /** `sweep` seals what dead members have left. */
  constructor(
    private readonly member: Member,
    private readonly sweep: () => Promise<void>,
  ) {}

  /** Returns whether the session has changed. */
  async step(survey: Survey, signal: AbortSignal): Promise<boolean> {
    const { session } = survey;
    if (session.phase === 'ended') return false;
    const change = await (session.phase === 'resting' ? this.endRest(session) : this.run(survey, signal));
    if (!change || signal.aborted) return false;
    await this.member.store.saveSession({ ...session, ...change });
    return true;
  }

  async stop(): Promise<void> {
    await this.indexer?.stop();
  }

  private async run({ session, isSpent, leased }: Survey, signal: AbortSignal): Promise<Partial<Session> | null> {
    const { store, storage, settings, warn } = this.member;
    this.indexer ??= startIndexer({ location: storage.location, settings, warn });
    this.indexer.notify();
    if (session.phase === 'crawling')
      return isSpent && [...leased].every((id) => id === LEADER_JOB) ? this.endRound(session) : null;
    await this.sweep();
    await store.endRun(Date.now(), session.acceptDeletions);
    await settleContent(storage, settings, { signal, committed: this.indexer.notify });
    await this.indexer.finish(signal);
    return { phase: session.watch && !isTimeUp(session) ? 'resting' : 'ended', acceptDeletions: false };
  }

  private async endRound(session: Session): Promise<Partial<Session> | null> {
    const { store, storage, settings } = this.member;
    const { startedAt, roundsLeft, top } = session;
    const { moved, counters } = await store.advance(Date.now(), startedAt, ADVANCE_SLICE);
    if (moved > 0 || !(await store.isFinished())) return null;
    if (session.rounds === null && (await this.member.recheck())) return null;
    await discountNewFrames(storage, settings);
    if (!isTimeUp(session) && (await store.review(Date.now())) > 0) return null;
    if (!isTimeUp(session) && (await this.member.queueLinkChecks())) return null;
    if (!roundsLeft || !counters['wait:round'] || isTimeUp(session)) return { phase: 'closing' };
    await store.beginRound(top);
    return { roundsLeft: roundsLeft - 1 };
  }

  private async endRest(session: Session): Promise<Partial<Session> | null> {
    const { store, storage, settings } = this.member;
    if (isTimeUp(session)) return { phase: 'ended' };
    const now = Date.now();
    const { seeds = 0 } = await storage.reader.counters();
    this.rest ??= { since: now, seeds };
    const hasNewSeeds = seeds > this.rest.seeds;
    const isDue = hasNewSeeds || ((await storage.reader.nextDueAt()) ?? Number.POSITIVE_INFINITY) <= now;
    if (!isDue || now - this.rest.since < LEAST_REST_MS) return null;
    await store.beginRun(policyOf(settings, session.rounds), now, false, true);
    return { phase: 'crawling', startedAt: now, roundsLeft: session.rounds };
  }
}
