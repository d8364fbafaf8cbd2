import type { Worker } from 'node:worker_threads';
import type { Settings } from '../../config/schema.js';
import { Sites } from '../../config/sites.js';
import type { Ticket } from '../../model/batch.js';
import { messageOf } from '../../model/errors.js';
import type { Cause, Counters } from '../../model/records.js';
import { type Rereader, rereaderOf } from '../../storage/content/rereader.js';
import { sealSegments } from '../../storage/segments/recovery.js';
import type { SegmentStore } from '../../storage/segments/segment-store.js';
import type { CrawlStore, Receipt } from '../../storage/store/crawl-store.js';
import { Frontier } from '../frontier/frontier.js';
import type { Host, Slot } from '../frontier/host.js';
import type { Territory } from '../frontier/host-table.js';
import { lookUpIn } from '../pipeline/look-up.js';
import type { SeedFollower } from '../rules/seed-follower.js';
import { threadCount, workersWanted } from '../threads.js';
import type { CoordinatorCalls, Order, RobotsReply, WorkerMessage } from '../worker/messages.js';
import { Committer } from './committer.js';
import { OriginChecker, permitFor } from './origin-checker.js';
import { Refiller } from './refiller.js';
import type { Router } from './router.js';
import { sharedRereader } from './shared-rereader.js';
import { SharedState } from './shared-state.js';
import { Supervisor, type WorkerHandle } from './supervisor.js';

/** Makes a coordinator one of several. It then never finishes by itself, since only the cluster can tell. */
export interface Peers {
  territory: Territory;
  /** When the run began, on whichever machine. */
  startedAt: number;
}

export interface CoordinatorParts {
  store: CrawlStore;
  segments: SegmentStore;
  router: Router;
  settings: Settings;
  seeds: SeedFollower;
  /** Whether an earlier run may have been talking to the hosts a moment ago. */
  isResumed: boolean;
  peers?: Peers | undefined;
  spawnWorker(pulse: Float64Array, isFirst: boolean): Worker;
  committed(counters: Counters): void;
  warn(message: string): void;
}

const LONGEST_SLEEP_MS = 1000;

/**
 * Joins the frontier to the workers and the store. It sees no bodies and no SQL. Everything happens in `step`,
 * which runs after each event. `drain` may be called again, for another round, until `stop`.
 */
export class Coordinator {
  readonly frontier: Frontier;
  /** While set, no new page is requested. */
  isPaused = false;
  /** Time in which nothing was in flight although URLs were ready. */
  politeMs = 0;
  settledTickets = 0;
  private readonly sites: Sites;
  private readonly workers: Supervisor;
  private readonly committer: Committer;
  private readonly refiller: Refiller;
  private readonly originChecker: OriginChecker;
  private readonly shared = new SharedState();
  private readonly blames = new Map<number, Cause>();
  private readonly sleepers = new Set<NodeJS.Timeout>();
  private outcome: { resolve(): void; reject(error: unknown): void } | undefined;
  private failure: { error: unknown } | undefined;
  private timer: NodeJS.Timeout | undefined;
  private timerAt = Number.POSITIVE_INFINITY;
  private restingSince: number | null = null;
  private queued = 0;
  private isStarted = false;
  private isStepPlanned = false;
  private isConfirming = false;
  private needsEarlyCommit = false;
  private hasRenderedSeed = false;

  constructor(private readonly parts: CoordinatorParts) {
    const { store, settings, router, warn } = parts;
    const startedAt = parts.peers?.startedAt ?? Date.now();
    const changed = (): void => this.planStep();
    const fail = (error: unknown): void => this.fail(error);
    this.sites = new Sites(settings);
    this.frontier = new Frontier(settings, this.sites, {
      hasRoom: () => this.isStarted && !this.isPaused && !this.committer.isBehind && this.workers.hasRoom,
      dispatch: (ticket, slot) => this.dispatch(ticket, slot),
      refuse: ({ id }, result) =>
        this.committer.own.outcomes.push({ urlId: id, at: Date.now(), result, capture: null }),
      check: (host, origin) => void this.originChecker.check(host, origin),
      pause: ({ name, pace }) => this.committer.own.pauses.push({ host: name, notBefore: Math.ceil(pace.pausedUntil) }),
    });
    const { frontier, sites } = this;
    if (parts.isResumed) frontier.hosts.quietSince = startedAt;
    frontier.hosts.territory = parts.peers?.territory;
    // Pages wait longer for their commit when each thread gathers them into one upload.
    if (parts.segments.isWriteOnce) frontier.maxUnsettled *= threadCount(settings);
    const absorb = (ticketIds: number[], receipt: Receipt): Promise<void> => this.absorb(ticketIds, receipt);
    this.committer = new Committer(store, absorb, fail);
    this.refiller = new Refiller({
      ...{ store, frontier, startedAt, changed, fail },
      absorb: (receipt) => absorb([], receipt),
      shareSeeds: parts.peers && (() => this.shareSeeds()),
    });
    this.originChecker = new OriginChecker({
      ...{ frontier, router, settings, sites, startedAt, changed, fail, warn },
      readRobots: (host, origin) => this.readRobots(host, origin),
      noteSitemap: (host, origin) => this.workers.pick(host).channel.remote.noteSitemap(origin),
      sleep: (ms) => this.sleep(ms),
    });
    const { scripts, parseTimeout } = settings;
    const hasOwnPatterns = scripts.mode === 'ext-parse-js' || scripts.outlinkPattern !== undefined;
    this.workers = new Supervisor({
      stallMs: (parseTimeout + (hasOwnPatterns ? scripts.timeLimit : 0)) * 1000,
      closeMs: settings.plugins.length > 0 ? parseTimeout * 1000 : 0,
      spawn: parts.spawnWorker,
      callsFor: (worker) => this.callsFor(worker),
      firstOrders: () => [...this.shared.orders(), { type: 'early-commit', isNeeded: this.needsEarlyCommit }],
      receive: (worker, reports) => this.receive(worker, reports),
      lost: (worker, blame) => void this.recover(worker, blame).catch(fail),
      fail,
    });
    this.workers.grow(1);
  }

  /** Crawls until nothing is left to do, or until the signal. */
  async drain(signal: AbortSignal): Promise<void> {
    const stop = (): void => this.outcome?.resolve();
    try {
      await new Promise<void>((resolve, reject) => {
        this.outcome = { resolve, reject };
        if (this.failure) return reject(this.failure.error);
        if (signal.aborted) return resolve();
        signal.addEventListener('abort', stop);
        this.lookAgain();
        if (!this.isStarted) this.start().catch(reject);
      });
    } finally {
      this.outcome = undefined;
      signal.removeEventListener('abort', stop);
    }
  }

  /** Call when URLs were queued from outside, or `isPaused` changed. */
  lookAgain(): void {
    this.refiller.lookAgain();
    this.planStep();
  }

  /** Commits what the workers have finished so far, while they go on. False if that has failed. */
  async commitAll(): Promise<boolean> {
    await this.workers.flush();
    await this.committer.catchUp();
    return !this.failure;
  }

  /** Commits what the workers have finished, and seals their segments. Call `close` too, even if this fails. */
  async stop(): Promise<void> {
    clearTimeout(this.timer);
    for (const sleeper of this.sleepers) clearTimeout(sleeper);
    await this.workers.stop();
    await this.committer.drain();
    await this.refiller.drain();
    if (this.failure) throw this.failure.error;
    await sealSegments(this.parts.store, this.parts.segments, this.workers.segments);
  }

  /** For the time between `stop` and `close`. */
  get rereader(): Rereader {
    return sharedRereader(this.workers.all, rereaderOf(this.parts.segments));
  }

  /** Ends the workers' threads. */
  close(): Promise<void> {
    return this.workers.close();
  }

  private async start(): Promise<void> {
    await this.shareSeeds();
    // The first receipt tells how much of the page limit is used.
    await this.absorb([], await this.parts.store.commit([]));
    await this.workers.pick().channel.remote.start();
    this.isStarted = true;
    this.planStep();
  }

  private fail(error: unknown): void {
    this.failure ??= { error };
    this.outcome?.reject(error);
  }

  private planStep(): void {
    if (this.isStepPlanned) return;
    this.isStepPlanned = true;
    setImmediate(() => {
      this.isStepPlanned = false;
      this.step();
    });
  }

  private step(): void {
    if (!this.outcome) return;
    const { frontier, workers, refiller } = this;
    const now = Date.now();
    workers.grow(workersWanted(this.parts.settings, this.queued, frontier.hosts.busy.size));
    frontier.dispatchDue(now);
    refiller.step(now);
    if (frontier.needsEarlyCommit !== this.needsEarlyCommit) {
      this.needsEarlyCommit = !this.needsEarlyCommit;
      workers.broadcast({ type: 'early-commit', isNeeded: this.needsEarlyCommit });
    }
    workers.sendGathered();
    if (this.restingSince !== null) this.politeMs += now - this.restingSince;
    this.restingSince = frontier.inFlight === 0 && Number.isFinite(frontier.nextWakeAt) && !this.isPaused ? now : null;
    if (this.isFinished && !this.isConfirming) this.confirmFinish().catch((error) => this.fail(error));
    this.wakeAt(Math.min(frontier.nextWakeAt, refiller.nextWakeAt, now + LONGEST_SLEEP_MS), now);
  }

  /** Nothing is queued, in flight or uncommitted, and no retry is due within the run. */
  private get isFinished(): boolean {
    return !this.parts.peers && this.isStarted && this.frontier.isIdle && this.refiller.isIdle && this.committer.isIdle;
  }

  /** A worker may still hold a batch without tickets, such as the sitemaps that a robots.txt named. */
  private async confirmFinish(): Promise<void> {
    this.isConfirming = true;
    await this.workers.flush();
    await this.committer.drain();
    this.isConfirming = false;
    if (this.isFinished) this.outcome?.resolve();
    else this.planStep();
  }

  private wakeAt(at: number, now: number): void {
    if (at >= this.timerAt) return;
    clearTimeout(this.timer);
    this.timerAt = at;
    this.timer = setTimeout(() => {
      this.timerAt = Number.POSITIVE_INFINITY;
      this.step();
    }, at - now);
  }

  private sleep(ms: number): Promise<void> {
    return new Promise((resolve) => {
      if (!this.outcome) return;
      const timer = setTimeout(() => this.sleepers.delete(timer) && resolve(), ms);
      this.sleepers.add(timer);
    });
  }

  private dispatch(ticket: Ticket, slot: Slot): void {
    const worker = this.workers.pick(slot.host);
    const permit = permitFor(slot, slot.origin);
    worker.slots.add(slot.id);
    worker.tickets.add(ticket.id);
    if (this.hasRenderedSeed) ticket.notes.rendersShells = true;
    worker.channel.send({ type: 'fetch', ticket, permit, blame: this.blames.get(ticket.id) ?? null });
  }

  private receive(worker: WorkerHandle, reports: WorkerMessage[]): void {
    const now = Date.now();
    for (const report of reports) {
      if (report.type === 'release') this.frontier.release(report.slot, report, now);
      else if (report.type === 'batch') this.committer.add(report.packed, report.ticketIds);
      else if (report.type === 'warning') this.parts.warn(report.message);
      else if (report.type === 'cookies') this.share(report, worker);
    }
    this.planStep();
  }

  private share(order: Extract<Order, { type: 'cookies' | 'seeds' }>, except?: WorkerHandle): void {
    this.shared.remember(order);
    this.workers.broadcast(order, except);
  }

  private shareSeeds(): Promise<void> {
    return this.parts.seeds.catchUp((news) => {
      this.sites.learn(news);
      this.share({ type: 'seeds', ...news });
    });
  }

  /** Updates the frontier after a commit, its own or another machine's. */
  async absorb(ticketIds: number[], receipt: Receipt): Promise<void> {
    const { counters } = receipt;
    this.settledTickets += ticketIds.length;
    this.queued = counters.queued ?? 0;
    this.hasRenderedSeed ||= Boolean(counters['seeds:rendered']);
    this.refiller.retryAt = receipt.nextRetryAt;
    // A seed's redirect widens the scope, and workers must know before they get its target.
    if ((counters['seeds:positions'] ?? 0) > this.parts.seeds.end) await this.shareSeeds();
    this.frontier.settle(ticketIds, receipt, Date.now());
    this.parts.committed(counters);
    this.planStep();
  }

  private async readRobots(host: Host, origin: string): Promise<RobotsReply> {
    try {
      return await this.workers.pick(host).channel.remote.readRobots(origin);
    } catch (error) {
      return { cause: { reason: 'worker', detail: messageOf(error) }, retryAfterMs: null };
    }
  }

  private callsFor(worker: () => WorkerHandle): CoordinatorCalls {
    const { store } = this.parts;
    return {
      permit: async (url, forRobots, onBehalfOf) => {
        const permit = await this.originChecker.permit(url, forRobots, onBehalfOf);
        if ('slot' in permit && worker().isGone) this.frontier.release(permit.slot, null, Date.now());
        else if ('slot' in permit) worker().slots.add(permit.slot);
        return permit;
      },
      route: (url, onBehalfOf) => this.originChecker.route(url, onBehalfOf),
      robots: (origin) => store.robots(origin),
      lookUp: lookUpIn(store),
      openSegment: async () => {
        const id = await store.openSegment();
        worker().segments.push(id);
        return id;
      },
    };
  }

  private async recover(worker: WorkerHandle, blame: { ticketId: number; cause: Cause } | null): Promise<void> {
    const why = blame?.cause.detail ?? worker.why;
    this.parts.warn(`A worker was replaced: ${why.replace(/\.$/, '')}.`);
    if (blame) this.blames.set(blame.ticketId, blame.cause);
    for (const slot of worker.slots) this.frontier.release(slot, null, Date.now());
    await this.committer.drain();
    if (!this.failure) await sealSegments(this.parts.store, this.parts.segments, worker.segments);
    this.frontier.putBack(worker.tickets, Date.now());
    this.planStep();
  }
}
