import { STEWARD } from '../../storage/cluster/roster.js';
import type { Survey } from '../../storage/cluster/survey.js';
import type { Territory } from '../frontier/host-table.js';
import type { TakenJob } from './job-queue.js';

/** One worker's hold on one job. It is `pending` until its last holder must have stopped fetching. */
export interface Turn extends TakenJob {
  state: 'pending' | 'open' | 'closing';
  /** Null until the lease has been acquired. */
  epoch: number | null;
  quietSince: number;
  endsAt: number;
  /** When it was last seen to have work. */
  dueAt: number;
}

/** A partition is kept for this long after its queues run dry, since links may well be on their way. */
const LINGER_MS = 2000;
/** Where there are other workers, a turn lasts between this long and twice as long. */
const TURN_MS = 120_000;
/** A hand-over costs a pause and new connections, so a little more than an even share is put up with. */
const TOLERANCE = 1.05;

/** The jobs that one worker has, and which it should take or give up. It does no I/O and reads no clock. */
export class Turns implements Territory {
  private readonly turns = new Map<number, Turn>();
  private weights = new Map<number, number>();
  /** The weight that each worker should have. */
  private share = 0;

  owns(partition: number): boolean {
    return this.turns.get(partition)?.state === 'open';
  }

  quietSince(partition: number): number {
    return this.turns.get(partition)?.quietSince ?? Number.NEGATIVE_INFINITY;
  }

  all(state?: Turn['state']): Turn[] {
    return [...this.turns.values()].filter((turn) => !state || turn.state === state);
  }

  has(turn: Turn): boolean {
    return this.turns.get(turn.id) === turn;
  }

  /** Returns nothing if it had that job already, which means that its lock was lost. */
  add(job: TakenJob, now: number): Turn | undefined {
    if (this.turns.has(job.id)) return undefined;
    const endsAt = now + TURN_MS * (1 + Math.random());
    const turn: Turn = { ...job, state: 'pending', epoch: null, quietSince: now, endsAt, dueAt: now };
    this.turns.set(job.id, turn);
    return turn;
  }

  remove(turns: readonly Turn[]): void {
    for (const { id } of turns) this.turns.delete(id);
  }

  /** While any job waits, some worker is below its share, since the shares add up to the weight of all jobs. */
  get wantsMore(): boolean {
    return this.load < this.share;
  }

  /** Opens the pending turns whose time has come, and says whether there were any. */
  open(now: number): boolean {
    const ready = this.all('pending').filter(({ epoch, quietSince }) => epoch !== null && quietSince <= now);
    for (const turn of ready) turn.state = 'open';
    return ready.length > 0;
  }

  /** Starts to close the turns that have no work, have lasted long enough, or are beyond an even share. Says if any. */
  review({ due, leased, isSpent }: Pick<Survey, 'due' | 'leased' | 'isSpent'>, workers: number, now: number): boolean {
    this.weights = due;
    const jobs = new Set([STEWARD, ...due.keys(), ...leased]);
    this.share = this.weightOf([...jobs]) / workers;
    const open = this.all('open').filter(({ id }) => id !== STEWARD);
    for (const turn of open) {
      if (due.has(turn.id)) turn.dueAt = now;
      if (isSpent || now - turn.dueAt > LINGER_MS || (workers > 1 && now > turn.endsAt)) turn.state = 'closing';
    }
    let { load } = this;
    for (const turn of load > this.share * TOLERANCE ? open : []) {
      const weight = this.weightOf([turn.id]);
      if (turn.state !== 'open' || !due.has(turn.id) || load - weight < this.share) continue;
      turn.state = 'closing';
      load -= weight;
    }
    return open.some(({ state }) => state === 'closing');
  }

  private get load(): number {
    return this.weightOf(this.all().flatMap(({ id, state }) => (state === 'closing' ? [] : id)));
  }

  private weightOf(ids: readonly number[]): number {
    return ids.reduce((sum, id) => sum + (this.weights.get(id) ?? 1), 0);
  }
}
