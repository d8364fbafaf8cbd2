import { LEADER_JOB } from '../../storage/cluster/roster.js';
import type { Survey } from '../../storage/cluster/survey.js';
import type { Territory } from '../frontier/host-table.js';
import type { TakenJob } from './job-queue.js';

/** One member's hold on a partition, or on the leader's job. It is `pending` until its last holder must have stopped fetching. */
export interface Lease extends TakenJob {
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
/** Where there are other members, a partition is kept for between this long and twice as long. */
const TERM_MS = 120_000;
/** A hand-over costs a pause and new connections, so a little more than an even share is put up with. */
const TOLERANCE = 1.05;

/** The jobs that one member has, and which it should take or give up. It does no I/O and reads no clock. */
export class Leases implements Territory {
  private readonly leases = new Map<number, Lease>();
  private weights = new Map<number, number>();
  /** The weight that each member should have. */
  private share = 0;

  owns(partition: number): boolean {
    return this.leases.get(partition)?.state === 'open';
  }

  quietSince(partition: number): number {
    return this.leases.get(partition)?.quietSince ?? Number.NEGATIVE_INFINITY;
  }

  all(state?: Lease['state']): Lease[] {
    return [...this.leases.values()].filter((lease) => !state || lease.state === state);
  }

  has(lease: Lease): boolean {
    return this.leases.get(lease.id) === lease;
  }

  /** Returns nothing if it had that job already, which means that its lock was lost. */
  add(job: TakenJob, now: number): Lease | undefined {
    if (this.leases.has(job.id)) return undefined;
    const endsAt = now + TERM_MS * (1 + Math.random());
    const lease: Lease = { ...job, state: 'pending', epoch: null, quietSince: now, endsAt, dueAt: now };
    this.leases.set(job.id, lease);
    return lease;
  }

  remove(leases: readonly Lease[]): void {
    for (const { id } of leases) this.leases.delete(id);
  }

  /** While any job waits, some member is below its share, since the shares add up to the weight of all jobs. */
  get wantsMore(): boolean {
    return this.load < this.share;
  }

  /** Opens the pending leases whose time has come, and says whether there were any. */
  open(now: number): boolean {
    const ready = this.all('pending').filter(({ epoch, quietSince }) => epoch !== null && quietSince <= now);
    for (const lease of ready) lease.state = 'open';
    return ready.length > 0;
  }

  /** Starts to close the leases that have no work, have lasted long enough, or are beyond an even share. Says if any. */
  review({ due, leased, isSpent }: Pick<Survey, 'due' | 'leased' | 'isSpent'>, members: number, now: number): boolean {
    this.weights = due;
    const jobs = new Set([LEADER_JOB, ...due.keys(), ...leased]);
    this.share = this.weightOf([...jobs]) / members;
    const open = this.all('open').filter(({ id }) => id !== LEADER_JOB);
    for (const lease of open) {
      if (due.has(lease.id)) lease.dueAt = now;
      if (isSpent || now - lease.dueAt > LINGER_MS || (members > 1 && now > lease.endsAt)) lease.state = 'closing';
    }
    let { load } = this;
    for (const lease of load > this.share * TOLERANCE ? open : []) {
      const weight = this.weightOf([lease.id]);
      if (lease.state !== 'open' || !due.has(lease.id) || load - weight < this.share) continue;
      lease.state = 'closing';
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
