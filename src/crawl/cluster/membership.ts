import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { DraglineError, messageOf } from '../../model/errors.js';
import { FencedError } from '../../storage/cluster/fence.js';
import { activeMembers, LEADER_JOB, type WorkerStatus } from '../../storage/cluster/roster.js';
import { type Survey, takeSurvey, WakeReader } from '../../storage/cluster/survey.js';
import { sealSegments } from '../../storage/segments/recovery.js';
import type { Coordinator } from '../coordinator/coordinator.js';
import { Heartbeat } from './heartbeat.js';
import { Leader } from './leader.js';
import { type Lease, Leases } from './leases.js';
import type { Member } from './member.js';

/** Between looks at the cluster: soon after a change, and ever more slowly while nothing happens. */
const SHORTEST_PAUSE_MS = 20;
const LONGEST_PAUSE_MS = 250;
const RECLAIM_MS = 1500;
const SWEEP_MS = 3000;
/** A larger quota would only be lost for a while if its member died. */
const MAX_QUOTA = 20_000;

/**
 * One member's part in one run, with one coordinator. It takes and releases partitions as the work moves. If it loses
 * a lease, the membership ends and the member joins again: that drops every request, uncommitted batch and cache of
 * reported links that might still depend on the lease.
 */
export class Membership {
  private readonly leases = new Leases();
  private readonly over = new AbortController();
  private readonly whenOver = once(this.over.signal, 'abort').then(() => false);
  private readonly wakes: WakeReader;
  private readonly heartbeat: Heartbeat;
  private readonly leader: Leader;
  private readonly coordinator: Coordinator;
  private sweptAt = 0;
  private reclaimAt = Date.now() + RECLAIM_MS;

  /** The member must have been enlisted. */
  constructor(private readonly member: Member) {
    const { leases } = this;
    const { storage, session, settings } = member;
    this.wakes = new WakeReader(storage.database);
    this.heartbeat = new Heartbeat(member, leases, () => this.coordinator.settledTickets);
    this.leader = new Leader(member, () => this.sweep());
    this.coordinator = member.startCoordinator(
      { territory: leases, startedAt: session.startedAt },
      this.heartbeat.leaseExpiry,
    );
    if (settings.maxPages !== undefined) this.coordinator.frontier.budget.quota = 0;
  }

  /** Ends at the signal, when the session has moved on to another run or to its end, or when a lease is lost. */
  async run(signal: AbortSignal): Promise<void> {
    const ended = AbortSignal.any([signal, this.over.signal]);
    const tasks = [
      this.coordinator.drain(ended),
      this.heartbeat.run(ended).then((reason) => reason && this.warnLost(reason)),
      this.poll(ended),
    ];
    const results = await Promise.allSettled(tasks.map((task) => task.finally(() => this.over.abort())));
    results.push(...(await Promise.allSettled([this.coordinator.stop(), this.leader.stop()])));
    await this.coordinator.close();
    results.push(...(await Promise.allSettled([this.leave()])));
    const errors = results.flatMap((result) => (result.status === 'rejected' ? [result.reason] : []));
    const fault = errors.find((error) => !FencedError.is(error));
    if (fault) throw fault;
    if (errors.length > 0) this.warnLost('another worker has taken over its hosts');
  }

  private warnLost(reason: string): void {
    this.member.warn(`This worker stopped fetching, since ${reason}. It joins the crawl again when it can.`);
  }

  private async poll(ended: AbortSignal): Promise<void> {
    const { storage, settings, session: first } = this.member;
    for (let pauseMs = SHORTEST_PAUSE_MS; !ended.aborted; ) {
      const survey = await takeSurvey(storage.database, settings.maxPages);
      const { id, phase, startedAt } = survey.session;
      if (ended.aborted || phase === 'ended' || id !== first.id || startedAt !== first.startedAt) return;
      const next = await this.follow(survey, ended);
      pauseMs = next === 'later' ? Math.min(2 * pauseMs, LONGEST_PAUSE_MS) : SHORTEST_PAUSE_MS;
      if (next !== 'now' && (await this.pause(pauseMs, ended))) pauseMs = SHORTEST_PAUSE_MS;
    }
  }

  /** Ends early, with true, when this member runs out of work: it may be the last, or can take on more. */
  private async pause(ms: number, ended: AbortSignal): Promise<boolean> {
    const { frontier } = this.coordinator;
    const wasBusy = !frontier.isIdle;
    const stepMs = wasBusy ? SHORTEST_PAUSE_MS : ms;
    for (let left = ms; left > 0 && !ended.aborted; left -= stepMs) {
      await Promise.allSettled([sleep(stepMs, undefined, { signal: ended })]);
      if (wasBusy && frontier.isIdle) return true;
    }
    return false;
  }

  /** Returns when to look again: at once if its own step has made the survey outdated. */
  private async follow(survey: Survey, ended: AbortSignal): Promise<'now' | 'soon' | 'later'> {
    const { leases, coordinator } = this;
    const { frontier } = coordinator;
    const members = await activeMembers(this.member.storage.database);
    const hosts = await this.wakes.next(leases.all('open').map(({ id }) => id));
    const wasIdle = frontier.hosts.busy.size === 0;
    const isClosing = leases.review(survey, Math.max(1, members.length), Date.now());
    if (isClosing) for (const host of [...frontier.hosts.busy]) frontier.review(host, Date.now());
    await this.reclaimJobs(survey, members);
    const hasTaken = await this.takeJobs(survey);
    if (leases.open(Date.now())) coordinator.lookAgain();
    const hasClaimed = await this.adjustQuota(survey, members.filter(({ partitions }) => partitions > 0).length);
    await coordinator.absorb([], { ...survey.receipt, hosts });
    const hasClosed = await this.releaseClosing();
    if (Date.now() - this.sweptAt > SWEEP_MS) await this.sweep();
    const hasMovedOn = leases.owns(LEADER_JOB) && (await this.leader.step(survey, ended));
    if (hasClosed || hasMovedOn) return 'now';
    return isClosing || hasTaken || hasClaimed || (wasIdle && hosts.length > 0) ? 'soon' : 'later';
  }

  /** Acts only once some job has been without a live holder for a while. */
  private async reclaimJobs({ due, leased }: Survey, members: readonly WorkerStatus[]): Promise<void> {
    const { jobs } = this.member;
    const held = members.reduce((sum, { partitions, steward: isLeader }) => sum + partitions + Number(isLeader), 0);
    const areAllHeld = held >= new Set([LEADER_JOB, ...due.keys(), ...leased]).size;
    const isDue = !areAllHeld && Date.now() >= this.reclaimAt;
    if (areAllHeld || isDue) this.reclaimAt = Date.now() + RECLAIM_MS;
    // Redis may have lost a dead member's jobs, whose leases would then never be released.
    if (isDue) await Promise.allSettled([jobs.reclaim().then(() => jobs.offer([...leased]))]);
  }

  private async takeJobs({ due, leased }: Survey): Promise<boolean> {
    const { jobs, store, warn } = this.member;
    const taken: Lease[] = [];
    try {
      await jobs.offer([LEADER_JOB, ...due.keys()].filter((id) => !leased.has(id)));
      while (this.leases.wantsMore && !this.over.signal.aborted) {
        const job = await jobs.take();
        if (!job) break;
        const lease = this.leases.add(job, Date.now());
        if (lease) taken.push(lease);
        else this.over.abort();
      }
    } catch (error) {
      if (error instanceof DraglineError) throw error;
      warn(`The queue is out of reach (${messageOf(error)}). Waiting for it.`);
    }
    if (taken.length === 0) return false;
    const acquired = await store.acquire(taken.map(({ id }) => id));
    for (const [i, { epoch, quietMs }] of acquired.entries()) {
      Object.assign(taken[i] as Lease, { epoch, quietSince: Date.now() - (quietMs ?? Number.POSITIVE_INFINITY) });
    }
    return true;
  }

  /** What is left of the page limit is split among those who can use it. A quota shrinks in memory first, then in the store. */
  private async adjustQuota({ receipt, due }: Survey, members: number): Promise<boolean> {
    const { maxPages } = this.member.settings;
    if (maxPages === undefined) return false;
    const { budget } = this.coordinator.frontier;
    const hasWork = this.leases.all('open').some(({ id }) => due.has(id));
    const part = Math.ceil((maxPages - (receipt.counters.pages ?? 0)) / Math.max(1, members));
    const wanted = budget.quotaFor(hasWork ? Math.min(part, MAX_QUOTA) : 0);
    if (wanted === budget.quota) return false;
    const wasShort = !budget.hasRoom;
    budget.quota = Math.min(budget.quota, wanted);
    budget.quota = await this.member.store.claimQuota(wanted);
    return wasShort && budget.hasRoom;
  }

  private async releaseClosing(): Promise<boolean> {
    const { leases, coordinator } = this;
    const { frontier } = coordinator;
    const closing = new Set(leases.all('closing').map(({ id }) => id));
    if (closing.size === 0) return false;
    for (const host of [...frontier.hosts.busy].filter(({ partition }) => closing.has(partition))) {
      host.dropChecks();
      frontier.review(host, Date.now());
    }
    const busy = new Set(Array.from(frontier.hosts.busy, (host) => host.partition));
    const done = leases.all('closing').filter(({ id }) => !busy.has(id));
    if (done.length === 0) return false;
    // A batch without tickets may still be on its way, such as one with a robots.txt.
    if (!(await Promise.race([this.whenOver, coordinator.commitAll()]))) return false;
    leases.remove(done);
    await this.member.store.release(done.map(({ id }) => id));
    await this.member.jobs.finish(done);
    return true;
  }

  private async sweep(): Promise<void> {
    const { storage, store } = this.member;
    this.sweptAt = Date.now();
    const orphans = await store.retireOthers((await activeMembers(storage.database)).map(({ name }) => name));
    if (orphans.length > 0) await sealSegments(store, storage.segments, orphans);
  }

  private async leave(): Promise<void> {
    const { store, jobs, storage } = this.member;
    const { segments } = storage;
    const written = await store.leave();
    await jobs.finish(this.leases.all());
    // A member that was frozen may have written to a segment after others had sealed or removed it.
    for (const { id, committedBytes } of written) {
      if (committedBytes === 0) await segments.remove(id);
      else if (!segments.isWriteOnce && ((await segments.size(id)) ?? 0) > committedBytes)
        await segments.truncate(id, committedBytes);
    }
    const unsealed = written.filter(({ sealed }) => !sealed).map(({ id }) => id);
    if (unsealed.length > 0) await store.sealSegments(unsealed);
  }
}
