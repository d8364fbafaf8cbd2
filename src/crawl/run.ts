import { setTimeout as sleep } from 'node:timers/promises';
import { withoutQuerySecrets } from '../formats/url/query-secrets.js';
import { UsageError } from '../model/errors.js';
import type { Counters } from '../model/records.js';
import type { Seed } from '../model/seed.js';
import { createDnsResolver, type Resolve } from '../net/dns/resolver.js';
import { type Indexer, startIndexer } from '../search/feed/indexer.js';
import type { ClusterStorage } from '../storage/cluster/storage.js';
import type { ClusterStore } from '../storage/cluster/store.js';
import { requireSegments } from '../storage/segments/inventory.js';
import { sealSegments } from '../storage/segments/recovery.js';
import type { Storage } from '../storage/storage.js';
import type { CrawlStore } from '../storage/store/crawl-store.js';
import { Coordinator, type CoordinatorParts } from './coordinator/coordinator.js';
import { Router } from './coordinator/router.js';
import type { CrawlPlan } from './plan.js';
import { rejudge } from './rules/rejudging.js';
import { SeedFollower } from './rules/seed-follower.js';
import { laterUpdateOf, storeSettings, updateOf } from './rules/seed-settings.js';
import { admit, guardOf, type RunParts, requireWork } from './setup.js';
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

export interface RunListeners {
  warn(message: string): void;
  /** After each commit. */
  committed?(counters: Counters): void;
  /** After each pass of a watching run. */
  resting?(summary: RunSummary, nextDueAt: number | null): Promise<void>;
  /** In place of DNS. */
  resolve?: Resolve;
}

export type Ending = 'finished' | 'page-limit' | 'time-limit' | 'round-limit' | 'interrupted';

export interface RunSummary {
  ending: Ending;
  seconds: number;
  /** The part of that time in which every host was resting. */
  politeSeconds: number;
  /** The crawl's counters at the start and at the end. */
  before: Counters;
  after: Counters;
}

const MAX_WARNINGS = 200;
/** A watching run gathers what falls due within this time into one pass. */
const LEAST_REST_MS = 1000;
const LONGEST_REST_MS = 3_600_000;

/** Each message once, and not without end: a broad crawl meets thousands of dead hosts. */
export function limitWarnings(warn: (message: string) => void): (message: string) => void {
  const seen = new Set<string>();
  return (message) => {
    if (seen.has(message) || seen.size > MAX_WARNINGS) return;
    seen.add(message);
    warn(seen.size > MAX_WARNINGS ? 'Further warnings are left out; "dragline status" counts their causes.' : message);
  };
}

/** One invocation of a crawl: it holds the lock and the threads, and can be steered while it lasts. */
export class CrawlRun {
  /** Settles when every thread has ended and the lock is free. */
  readonly done: Promise<RunSummary>;
  /** As of the latest commit. */
  counters: Counters = {};
  /** Ends the fetching. The time limit does that too, but only an interruption also cuts the indexing short. */
  private readonly stopping = new AbortController();
  private readonly halt = this.stopping.signal;
  private readonly interruption = new AbortController();
  private rest = new AbortController();
  private coordinator: Coordinator | undefined;
  private parts: RunParts | undefined;
  private paused = false;

  constructor(
    private readonly storage: Storage,
    private readonly plan: CrawlPlan,
    private readonly options: RunOptions,
    private readonly listeners: RunListeners,
  ) {
    const { maxTime } = plan.settings;
    const timer =
      maxTime === undefined ? undefined : setTimeout(() => this.stopping.abort('time-limit'), maxTime * 1000);
    const stop = (): void => this.stop();
    if (options.signal?.aborted) stop();
    options.signal?.addEventListener('abort', stop);
    this.done = (storage.location.type === 'cluster' ? this.executeInCluster() : this.execute()).finally(async () => {
      clearTimeout(timer);
      options.signal?.removeEventListener('abort', stop);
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
    if (!this.parts) throw new UsageError('the crawl is starting or stopping; try again in a moment.');
    if (seeds.some(({ url }) => withoutQuerySecrets(url) !== url))
      throw new UsageError(
        'a seed with a secret in its query cannot join a run. Stop the crawl, and start it with that seed.',
      );
    const { parts } = this;
    await storeSettings(this.storage, laterUpdateOf(this.plan, seeds));
    await admit(parts, seeds);
    this.coordinator?.lookAgain();
    this.rest.abort();
  }

  private async execute(): Promise<RunSummary> {
    const { storage, plan } = this;
    const lock = await storage.lock();
    const { store, end } = startStoreThread(storage.location);
    const resolver = createDnsResolver();
    try {
      await requireWork(storage, plan);
      await storeSettings(storage, updateOf(plan));
      const resolve = this.listeners.resolve ?? resolver.resolve;
      let summary = await this.pass(store, resolve, true);
      while (this.options.watch && !this.halt.aborted) {
        await this.restUntilDue(summary);
        summary = this.halt.aborted ? { ...summary, ending: this.halt.reason } : await this.pass(store, resolve, false);
      }
      return summary;
    } finally {
      this.parts = undefined;
      resolver.close();
      await end();
      lock.release();
    }
  }

  /** The session keeps the time limit, the rounds and the watch, since this process may die before the others. */
  private async executeInCluster(): Promise<RunSummary> {
    const { storage, plan, options, listeners } = this;
    const { ClusterRun } = await import('./cluster/run.js');
    const began = performance.now();
    const before = await storage.reader.counters();
    const { store, end } = startStoreThread(storage.location);
    const resolver = createDnsResolver();
    const parts = { storage: storage as ClusterStorage, store: store as ClusterStore, plan, warn: listeners.warn };
    try {
      const isTimeUp = await new ClusterRun({
        ...{ ...parts, options, resolve: listeners.resolve ?? resolver.resolve, signal: this.interruption.signal },
        startCoordinator: (given, tenure) => {
          this.parts = parts;
          this.coordinator = this.newCoordinator({ ...given, store, isResumed: false }, () => undefined, tenure);
          this.coordinator.isPaused = this.paused;
          return this.coordinator;
        },
      }).work();
      if (isTimeUp) this.stopping.abort('time-limit');
      this.counters = await storage.reader.counters();
      const seconds = (performance.now() - began) / 1000;
      const politeSeconds = (this.coordinator?.politeMs ?? 0) / 1000;
      return { ending: this.ending(), seconds, politeSeconds, before, after: this.counters };
    } finally {
      this.parts = undefined;
      this.coordinator = undefined;
      resolver.close();
      await end();
    }
  }

  private newCoordinator(
    given: Pick<CoordinatorParts, 'store' | 'router' | 'isResumed' | 'peers'>,
    committed: () => void,
    tenure?: Float64Array,
  ): Coordinator {
    const { listeners } = this;
    const { settings, http } = this.plan;
    const { location, segments } = this.storage;
    return new Coordinator({
      ...{ ...given, segments, settings, warn: listeners.warn },
      seeds: new SeedFollower(this.storage.database),
      spawnWorker: (pulse) => spawnPageThread({ location, settings, http, pulse, tenure }),
      committed: (counters) => {
        this.counters = counters;
        committed();
        listeners.committed?.(counters);
      },
    });
  }

  private async restUntilDue(summary: RunSummary): Promise<void> {
    const nextDueAt = await this.storage.reader.nextDueAt();
    await this.listeners.resting?.(summary, nextDueAt);
    this.rest = new AbortController();
    const signal = AbortSignal.any([this.halt, this.rest.signal]);
    const wakeAt = Math.max(nextDueAt ?? Number.POSITIVE_INFINITY, Date.now() + LEAST_REST_MS);
    while (!signal.aborted && Date.now() < wakeAt) {
      await Promise.allSettled([sleep(Math.min(wakeAt - Date.now(), LONGEST_REST_MS), undefined, { signal })]);
    }
  }

  private async pass(store: CrawlStore, resolve: Resolve, isFirst: boolean): Promise<RunSummary> {
    const { storage, plan, options, listeners } = this;
    const { settings } = plan;
    const { location, segments, reader } = storage;
    const began = performance.now();
    const before = await reader.counters();
    const { order, schedule, maxDepth } = settings;
    const policy = { order, schedule, maxDepth, rounds: options.rounds !== undefined };
    const parts = { storage, store, plan, warn: listeners.warn };
    const lastRun = await reader.latestRun();
    const isResumed = lastRun !== null;
    // After a run that got nothing, the user has mended the site or its robots.txt and wants another try.
    const wasFruitless = Boolean(lastRun?.endedAt) && !before.documents;
    const router = new Router(resolve, plan.http.proxies);
    let indexer: Indexer | undefined;
    // Its first worker loads while the store is made ready.
    const coordinator = this.newCoordinator({ store, router, isResumed }, () => indexer?.notify());
    try {
      await this.crawl(coordinator, parts, async () => {
        // The volume may have gone while a watching run was resting.
        if (!isFirst) await requireSegments(storage);
        await sealSegments(store, segments);
        await store.beginRun(policy, Date.now(), isFirst && (options.refresh === true || wasFruitless), !isFirst);
        await admit(parts, isFirst ? plan.seeds : []);
        this.parts = parts;
        router.obey(await guardOf(parts, resolve));
        indexer = startIndexer({ location, settings, warn: listeners.warn });
      });
      if (!this.interruption.signal.aborted) {
        const { counters } = await store.endRun(Date.now(), isFirst && options.acceptDeletions === true);
        listeners.committed?.(counters);
      }
      await indexer?.finish(this.interruption.signal);
    } finally {
      await indexer?.stop();
    }
    this.counters = await reader.counters();
    const seconds = (performance.now() - began) / 1000;
    return { ending: this.ending(), seconds, politeSeconds: coordinator.politeMs / 1000, before, after: this.counters };
  }

  private async crawl(coordinator: Coordinator, parts: RunParts, prepare: () => Promise<void>): Promise<void> {
    const { store } = parts;
    const { rounds, top = null } = this.options;
    try {
      await prepare();
      coordinator.isPaused = this.paused;
      this.coordinator = coordinator;
      for (let round = 0; round < (rounds ?? 1) && !this.halt.aborted; round++) {
        const isEmpty = rounds !== undefined && !(await store.beginRound(top)).counters.queued;
        if (isEmpty && round > 0) break;
        do await coordinator.drain(this.halt);
        while (!this.halt.aborted && (await this.findsMoreWork(parts)));
      }
    } finally {
      this.coordinator = undefined;
      await coordinator.close();
    }
  }

  /** A seed's answer may have widened the scope since a link was skipped, and a change may need confirming. */
  private async findsMoreWork(parts: RunParts): Promise<boolean> {
    if (this.options.rounds === undefined && (await rejudge(parts, 'by seeds'))) return true;
    return (await parts.store.review(Date.now())) > 0;
  }

  private ending(): Ending {
    if (this.interruption.signal.aborted) return 'interrupted';
    if (this.counters.queued || this.counters['wait:retry']) return this.halt.aborted ? 'time-limit' : 'page-limit';
    return this.counters['wait:round'] ? 'round-limit' : 'finished';
  }
}
