import type { Settings } from '../config/schema.js';
import { withoutQuerySecrets } from '../formats/url/query-secrets.js';
import { DraglineError, UsageError } from '../model/errors.js';
import type { Counters, Ending } from '../model/records.js';
import type { Seed } from '../model/seed.js';
import { DnsResolver, type Resolve } from '../net/dns/resolver.js';
import { type Indexer, startIndexer } from '../search/feed/indexer.js';
import type { ClusterStorage } from '../storage/cluster/storage.js';
import type { ClusterStore } from '../storage/cluster/store.js';
import { discountNewFrames } from '../storage/content/new-frames.js';
import { followContentSettings, settleContent } from '../storage/content/settle.js';
import { lockIfFree, noteWatching, reclaimLock, untilLockWanted } from '../storage/lock-lending.js';
import { storeRunFacts } from '../storage/queries/run-facts.js';
import { requireSegments } from '../storage/segments/inventory.js';
import { sealSegments } from '../storage/segments/recovery.js';
import type { Lock } from '../storage/sqlite/lock.js';
import type { Storage } from '../storage/storage.js';
import type { CrawlStore } from '../storage/store/crawl-store.js';
import { Coordinator, type CoordinatorParts } from './coordinator/coordinator.js';
import { Router } from './coordinator/router.js';
import type { CrawlPlan } from './plan.js';
import { CrawlRules } from './rules/crawl-rules.js';
import { SeedFollower } from './rules/seed-follower.js';
import { laterUpdateOf, storeSettings, updateOf } from './rules/seed-settings.js';
import { guardOf, LEAST_REST_MS, lastRunGotNothing, policyOf, type RunMode, requireWork } from './setup.js';
import { spawnPageThread, startStoreThread } from './threads.js';

/** What applies to one run only, and is not stored. */
export interface RunOptions {
  /** Stops the run. All that was fetched is kept, and the next run goes on from there. */
  signal?: AbortSignal | undefined;
  /** Revisits every known page, due or not. */
  refresh?: boolean | undefined;
  /** Keeps running, and revisits pages as they fall due. */
  watch?: boolean | undefined;
  /** Publishes what is held. */
  acceptDeletions?: boolean | undefined;
  /** Crawls in this many rounds, as Nutch does: new links wait for the next. */
  rounds?: number | undefined;
  /** The most URLs in one round. */
  top?: number | undefined;
}

export interface StartOptions extends RunOptions {
  /** Only takes part in a cluster's run, and never begins one. */
  joinOnly?: boolean;
  /** For a crawl that is thrown away: no index or sink hears of it. */
  skipsIndexes?: boolean;
}

export interface RunListeners {
  warn(message: string): void;
  /** After the settings have been checked, and before the first request. */
  starting?(): Promise<void>;
  /** After each commit. */
  committed?(counters: Counters): void;
  /** After each pass of a watching run. */
  resting?(summary: RunSummary, nextDueAt: number | null): Promise<void>;
  /** In place of DNS. */
  resolve?: Resolve;
}

export interface RunSummary {
  ending: Ending;
  seconds: number;
  /** The part of that time in which every host was resting. */
  politeSeconds: number;
  /** The crawl's counters at the start and at the end. */
  before: Counters;
  after: Counters;
}

const LONGEST_REST_MS = 3_600_000;

/** One invocation of a crawl: it holds the lock and the threads, and can be steered while it lasts. */
export class CrawlRun {
  /** Settles when every thread has ended and the lock is free. */
  readonly done: Promise<RunSummary>;
  /** As of the latest commit. */
  counters: Counters = {};
  readonly settings: Settings;
  readonly mode: RunMode;
  /** Ends the fetching. The time limit does that too, but only an interruption also cuts the indexing short. */
  private readonly stopping = new AbortController();
  private readonly halt = this.stopping.signal;
  private readonly interruption = new AbortController();
  private rest = new AbortController();
  private readonly dns = new DnsResolver();
  private readonly router: Router;
  private coordinator: Coordinator | undefined;
  /** Set while seeds can be added. */
  private rules: CrawlRules | undefined;
  private paused = false;
  /** A cluster's members share the lock, and take it as they join. */
  private lock: Lock | undefined;
  /** Their threads end while the store's does. */
  private workersEnded: Promise<void> | undefined;

  constructor(
    private readonly storage: Storage,
    private readonly plan: CrawlPlan,
    private readonly options: StartOptions,
    private readonly listeners: RunListeners,
  ) {
    const { signal, refresh = false, watch = false, acceptDeletions = false, rounds = null, top = null } = options;
    this.mode = { refresh, watch, acceptDeletions, rounds, top };
    this.settings = plan.settings;
    this.router = new Router(listeners.resolve ?? this.dns.resolve, plan.http.proxies);
    const { maxTime } = plan.settings;
    const timer =
      maxTime === undefined ? undefined : setTimeout(() => this.stopping.abort('time-limit'), maxTime * 1000);
    const stop = (): void => this.stop();
    if (signal?.aborted) stop();
    signal?.addEventListener('abort', stop);
    this.done = this.execute(options.joinOnly ?? false).finally(async () => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', stop);
      this.dns.close();
      await plan.pipeline.hooks.close();
    });
  }

  get isPaused(): boolean {
    return this.paused;
  }

  /** Requests under way are finished, and no new ones start. */
  set isPaused(paused: boolean) {
    this.paused = paused;
    if (this.coordinator) this.coordinator.isPaused = paused;
    this.coordinator?.lookAgain();
  }

  stop(): void {
    this.stopping.abort('interrupted');
    this.interruption.abort();
  }

  /** The address guard stays as it was when the run began. */
  async addSeeds(seeds: readonly Seed[]): Promise<void> {
    const { rules } = this;
    if (!rules) throw new UsageError('the crawl is starting or stopping; try again in a moment.');
    if (seeds.some(({ url }) => withoutQuerySecrets(url) !== url))
      throw new UsageError(
        'a seed with a secret in its query cannot join a run. Stop the crawl, and start it with that seed.',
      );
    await storeSettings(this.storage, laterUpdateOf(this.plan, seeds));
    await rules.apply(seeds);
    this.coordinator?.lookAgain();
    this.rest.abort();
  }

  private async execute(joinOnly: boolean): Promise<RunSummary> {
    const { storage, plan, listeners } = this;
    if (storage.location.type === 'folder') this.lock = await storage.lock();
    const { store, end } = startStoreThread(storage.location);
    try {
      const rules = new CrawlRules(storage, store, plan, listeners.warn);
      if (this.lock) return await this.runAlone(store, rules);
      return await this.summarise(() => this.runInCluster(store as ClusterStore, rules, joinOnly));
    } finally {
      this.rules = undefined;
      this.coordinator = undefined;
      await Promise.all([end(), this.workersEnded]);
      this.lock?.release();
    }
  }

  private async runAlone(store: CrawlStore, rules: CrawlRules): Promise<RunSummary> {
    const { storage, plan, halt } = this;
    await requireWork(storage, plan.seeds);
    await storeSettings(storage, updateOf(plan));
    await noteWatching(storage.database, this.mode.watch);
    let summary = await this.summarise(() => this.pass(store, rules, true));
    while (this.mode.watch && !halt.aborted) {
      await this.restUntilDue(summary);
      if (halt.aborted) return { ...summary, ending: halt.reason };
      summary = await this.summarise(() => this.pass(store, rules, false));
    }
    return summary;
  }

  /** Fetches all that is due, publishes it and indexes it. Only a watching run has more than one pass. */
  private async pass(store: CrawlStore, rules: CrawlRules, isFirst: boolean): Promise<Coordinator> {
    const { storage, plan, settings, mode, listeners } = this;
    const { location, segments, reader } = storage;
    const isResumed = (await reader.latestRun()) !== null;
    const refresh = isFirst && (mode.refresh || (await lastRunGotNothing(reader)));
    let indexer: Indexer | undefined;
    // Made first, so that its first worker loads while the store is made ready.
    const coordinator = this.newCoordinator({ store, isResumed }, ({ queued }) => indexer?.notify(queued ?? 0));
    try {
      try {
        // The volume may have gone while a watching run was resting.
        if (!isFirst) await requireSegments(storage);
        await sealSegments(store, segments);
        await store.beginRun(policyOf(settings, mode.rounds), Date.now(), refresh, !isFirst);
        await followContentSettings(storage, settings, this.interruption.signal);
        await (isFirst ? rules.apply(plan.seeds, plan.given) : rules.apply());
        this.rules = rules;
        await this.updateGuard();
        if (!this.options.skipsIndexes) indexer = startIndexer({ location, settings, warn: listeners.warn });
        await this.fetchRounds(this.steer(coordinator), store, rules);
        indexer?.hurry();
      } finally {
        this.coordinator = undefined;
        await coordinator.stop();
      }
      const { signal } = this.interruption;
      if (!signal.aborted) {
        const { counters } = await store.endRun(Date.now(), isFirst && mode.acceptDeletions);
        listeners.committed?.(counters);
        await settleContent(storage, settings, { signal, committed: indexer?.hurry, rereader: coordinator.rereader });
      }
      this.workersEnded = coordinator.close();
      await indexer?.finish(signal);
      return coordinator;
    } finally {
      this.workersEnded = coordinator.close();
      await indexer?.stop();
    }
  }

  private async fetchRounds(coordinator: Coordinator, store: CrawlStore, rules: CrawlRules): Promise<void> {
    const { rounds, top } = this.mode;
    // A seed's answer may have widened the scope since a link was skipped, and a change may need confirming.
    const findsMoreWork = async (): Promise<boolean> =>
      (rounds === null && (await rules.recheck())) || (await this.review(store)) > 0 || (await rules.queueLinkChecks());
    for (let round = 0; round < (rounds ?? 1) && !this.halt.aborted; round++) {
      const isEmpty = rounds !== null && !(await store.beginRound(top)).counters.queued;
      if (isEmpty && round > 0) break;
      do await coordinator.drain(this.halt);
      while (!this.halt.aborted && (await findsMoreWork()));
    }
  }

  private async review(store: CrawlStore): Promise<number> {
    await discountNewFrames(this.storage, this.settings, this.halt);
    return store.review(Date.now());
  }

  private async restUntilDue(summary: RunSummary): Promise<void> {
    const nextDueAt = await this.storage.reader.nextDueAt();
    await this.listeners.resting?.(summary, nextDueAt);
    this.rest = new AbortController();
    const signal = AbortSignal.any([this.halt, this.rest.signal]);
    const wakeAt = Math.max(nextDueAt ?? Number.POSITIVE_INFINITY, Date.now() + LEAST_REST_MS);
    while (!signal.aborted && Date.now() < wakeAt) {
      const over = new AbortController();
      const timer = setTimeout(() => over.abort(), Math.min(wakeAt - Date.now(), LONGEST_REST_MS));
      const wanted = untilLockWanted(this.storage.database, AbortSignal.any([signal, over.signal]));
      if (await wanted.finally(() => clearTimeout(timer))) await this.lendLock();
    }
  }

  private async lendLock(): Promise<void> {
    const { storage, halt } = this;
    this.lock?.release();
    this.lock = await reclaimLock(storage.database, () => lockIfFree(storage), halt);
  }

  /** The stored session keeps the time limit, the rounds and the watch, since this process may die before the others. */
  private async runInCluster(
    store: ClusterStore,
    rules: CrawlRules,
    joinOnly: boolean,
  ): Promise<Coordinator | undefined> {
    const { plan, settings, mode, listeners } = this;
    const { ClusterRun } = await import('./cluster/run.js');
    const isTimeUp = await new ClusterRun({
      ...{ storage: this.storage as ClusterStorage, store, settings, mode, joinOnly, warn: listeners.warn },
      signal: this.interruption.signal,
      update: updateOf(plan),
      applyRules: async () => {
        await followContentSettings(this.storage, settings, this.interruption.signal);
        await rules.apply(plan.seeds, plan.given);
      },
      recheck: () => rules.recheck(),
      queueLinkChecks: () => rules.queueLinkChecks(),
      updateGuard: () => this.updateGuard(),
      startCoordinator: (peers, leaseExpiry) => {
        this.rules = rules;
        return this.steer(this.newCoordinator({ store, peers, isResumed: false }, undefined, leaseExpiry));
      },
    }).work();
    if (isTimeUp) this.stopping.abort('time-limit');
    return this.coordinator;
  }

  private async updateGuard(): Promise<void> {
    this.router.obey(await guardOf(this.storage, this.listeners.resolve ?? this.dns.resolve));
  }

  private newCoordinator(
    given: Pick<CoordinatorParts, 'store' | 'isResumed' | 'peers'>,
    committed?: (counters: Counters) => void,
    leaseExpiry?: Float64Array,
  ): Coordinator {
    const { listeners, router } = this;
    const { settings, http } = this.plan;
    const { location, segments, database } = this.storage;
    return new Coordinator({
      ...{ ...given, router, segments, settings, warn: listeners.warn },
      seeds: new SeedFollower(database),
      spawnWorker: (pulse, isFirst) => spawnPageThread({ location, settings, http, pulse, leaseExpiry }, isFirst),
      committed: (counters) => {
        this.counters = counters;
        committed?.(counters);
        listeners.committed?.(counters);
      },
    });
  }

  /** From now on, pausing and new seeds reach this coordinator. */
  private steer(coordinator: Coordinator): Coordinator {
    coordinator.isPaused = this.paused;
    this.coordinator = coordinator;
    return coordinator;
  }

  private async summarise(work: () => Promise<Coordinator | undefined>): Promise<RunSummary> {
    const began = performance.now();
    const before = await this.storage.reader.counters();
    const politeSeconds = ((await work().catch((error: unknown) => this.fail(error)))?.politeMs ?? 0) / 1000;
    this.counters = await this.storage.reader.counters();
    const seconds = (performance.now() - began) / 1000;
    const ending = this.ending();
    // The other members of a cluster go on without one that is interrupted.
    if (ending !== 'interrupted' || this.storage.location.type === 'folder')
      await storeRunFacts(this.storage.database, ending);
    return { ending, seconds, politeSeconds, before, after: this.counters };
  }

  /** Stores the fault as the outcome, since nobody may be watching. In a cluster it ends only this worker. */
  private async fail(error: unknown): Promise<never> {
    const { database, location } = this.storage;
    // If this write fails too, the first fault is still the one to tell.
    if (error instanceof DraglineError && location.type === 'folder')
      await storeRunFacts(database, 'interrupted', error.message).catch(() => undefined);
    throw error;
  }

  private ending(): Ending {
    if (this.interruption.signal.aborted) return 'interrupted';
    if (this.counters.queued || this.counters['wait:retry']) return this.halt.aborted ? 'time-limit' : 'page-limit';
    return this.counters['wait:round'] ? 'round-limit' : 'finished';
  }
}
