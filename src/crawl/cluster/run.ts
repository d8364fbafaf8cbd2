// One process's part in a crawl on several machines. Whoever finds nobody at work sets the session up.
import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { SettingsInput } from '../../config/schema.js';
import { withoutSecrets } from '../../config/secrets.js';
import { DraglineError, UsageError } from '../../model/errors.js';
import { shownUrl } from '../../model/server-url.js';
import type { Resolve } from '../../net/dns/resolver.js';
import { startIndexer } from '../../search/feed/indexer.js';
import { takeAlone } from '../../storage/cluster/roster.js';
import { isTimeUp, readSession, type Session, writeSession } from '../../storage/cluster/session.js';
import type { ClusterRecord, ClusterStorage } from '../../storage/cluster/storage.js';
import type { ClusterStore } from '../../storage/cluster/store.js';
import { SERVER_NOW } from '../../storage/cluster/tables.js';
import { CrawlLock } from '../../storage/postgres/crawl-lock.js';
import { checkInventory } from '../../storage/segments/inventory.js';
import { sealSegments } from '../../storage/segments/recovery.js';
import type { StatePolicy } from '../../storage/store/crawl-store.js';
import { writeMeta } from '../../storage/store/reader.js';
import { readStored } from '../../storage/stored-settings.js';
import type { Coordinator, CoordinatorParts } from '../coordinator/coordinator.js';
import { Router } from '../coordinator/router.js';
import { rejudge } from '../rules/rejudging.js';
import { storeSettings, updateOf } from '../rules/seed-settings.js';
import type { RunOptions } from '../run.js';
import { admit, guardOf, type RunParts, requireWork } from '../setup.js';
import { JobQueue } from './job-queue.js';
import { Shift } from './shift.js';

export interface ClusterRunParts extends RunParts {
  storage: ClusterStorage;
  store: ClusterStore;
  options: RunOptions;
  resolve: Resolve;
  signal: AbortSignal;
  startCoordinator(parts: Pick<CoordinatorParts, 'router' | 'peers'>, tenure: Float64Array): Coordinator;
}

const OTHER_SETTINGS =
  'This crawl is already running with other settings. Stop its workers to change them, or join it with "dragline worker".';
const LOCK_RETRY_MS = 200;
const QUIET_TRIES = 15;
/** PostgreSQL keeps 63 bytes of a connection's name. */
const workerName = (): string =>
  `${hostname()
    .replace(/[^\w.-]/g, '')
    .slice(0, 40)}-${process.pid}-${randomBytes(2).toString('hex')}`;

/** The settings that all workers must share, as they are stored. */
function sharedPart({ threads: _, concurrency: __, ...input }: SettingsInput): unknown {
  return JSON.parse(JSON.stringify(withoutSecrets(input)));
}

/** Whether these options would be ignored by joining the session. */
function asksForMore({ refresh, watch, acceptDeletions, rounds, top }: RunOptions, session: Session): boolean {
  if (refresh || (watch && !session.watch) || (acceptDeletions && !session.acceptDeletions)) return true;
  return (rounds ?? session.rounds) !== session.rounds || (top ?? session.top) !== session.top;
}

export class ClusterRun {
  private readonly worker = workerName();
  private readonly lock: CrawlLock;
  private jobs: JobQueue | undefined;

  constructor(private readonly parts: ClusterRunParts) {
    this.lock = new CrawlLock(parts.storage.database, this.worker);
  }

  /** Returns whether the time limit has passed. */
  async work(): Promise<boolean> {
    const { storage, signal, warn } = this.parts;
    const { patience } = storage.database;
    const { limitMs } = patience;
    try {
      await storage.checkSegments();
      let session = await this.enter();
      const id = session?.id;
      patience.extend(warn);
      while (session && session.id === id && session.phase !== 'ended' && !signal.aborted) {
        await this.workShift(session);
        session = await readSession(storage.database);
      }
      if (session?.phase === 'ended') await this.jobs?.discard(session.id);
      return session !== undefined && isTimeUp(session);
    } finally {
      patience.limitMs = limitMs;
      await this.jobs?.close();
      await this.lock.release();
    }
  }

  /** Returns the session, with the lock held; nothing if it was interrupted first. */
  private async enter(): Promise<Session | undefined> {
    const { storage, plan, signal, warn } = this.parts;
    for (let tries = 0; !signal.aborted; tries++) {
      if (!plan.isJoining && (await takeAlone(storage.database, this.lock))) return this.setUp();
      if (await this.lock.take('shared')) {
        const session = await readSession(storage.database);
        if (plan.isJoining || (session && session.phase !== 'ended')) return session && this.join(session);
        // The last session's workers are on their way out.
        await this.lock.drop();
      }
      if (tries === QUIET_TRIES) warn('Another command has the crawl to itself. Waiting for it.');
      await sleep(LOCK_RETRY_MS);
    }
    return undefined;
  }

  private async setUp(): Promise<Session> {
    const { storage, store, plan, options, resolve } = this.parts;
    const { database, reader, location } = storage;
    const { maxTime } = plan.settings;
    const { rounds = null, top = null, watch = false, acceptDeletions = false } = options;
    const startedAt = Date.now();
    const session: Session = {
      ...{ id: randomBytes(6).toString('hex'), phase: 'crawling', startedAt, watch, acceptDeletions, rounds, top },
      endsAt: maxTime === undefined ? null : startedAt + maxTime * 1000,
      roundsLeft: rounds && rounds - 1,
    };
    await checkInventory(storage);
    await requireWork(storage, plan);
    const record = (await reader.meta<ClusterRecord>('cluster')) as ClusterRecord;
    this.jobs = await JobQueue.open(location.queue ?? record.queue ?? location.store, session.id);
    const last = await readSession(database);
    if (last && last.phase !== 'ended') await this.jobs.discard(last.id);
    if (location.queue) await writeMeta(database, 'cluster', { ...record, queue: shownUrl(location.queue) });
    await storeSettings(storage, updateOf(plan));
    await sealSegments(store, storage.segments);
    // After a run that got nothing, the user has mended the site or its robots.txt and wants another try.
    const wasFruitless = Boolean((await reader.latestRun())?.endedAt) && !(await reader.counters()).documents;
    await store.beginRun(this.policyOf(session), startedAt, options.refresh === true || wasFruitless);
    await admit(this.parts, plan.seeds);
    await guardOf(this.parts, resolve);
    if (rounds) await store.beginRound(top);
    await database.write(async (statements) => {
      await statements.run(`UPDATE lease SET worker = NULL, released_at = ${SERVER_NOW} WHERE worker IS NOT NULL`);
      await writeSession(statements, session);
    });
    await store.enlist(this.worker, plan.settings.maxPages);
    await this.lock.take('shared');
    return session;
  }

  private async join(session: Session): Promise<Session> {
    const { storage, store, plan, options, warn } = this.parts;
    const { location, reader } = storage;
    if (session.phase === 'ended') return session;
    const { shared } = await readStored(storage.database);
    if (asksForMore(options, session) || !isDeepStrictEqual(sharedPart(plan.shared.input), sharedPart(shared.input)))
      throw new DraglineError(OTHER_SETTINGS);
    const { queue } = (await reader.meta<ClusterRecord>('cluster')) ?? {};
    if (location.queue && !queue)
      throw new UsageError('this crawl is running with its queue in PostgreSQL. Leave --queue out.');
    if (location.queue && shownUrl(location.queue) !== queue)
      throw new UsageError(`this crawl is running with its queue at ${queue}. Leave --queue out, or name that one.`);
    this.jobs = await JobQueue.open(location.queue ?? queue ?? location.store, session.id);
    if (plan.isJoining) return session;
    await storeSettings(storage, { ...updateOf(plan), shared: undefined }, ({ changesKnown }) => {
      if (changesKnown) throw new DraglineError(OTHER_SETTINGS);
    });
    warn('This crawl is already running. Joining it as a worker.');
    await store.joinRun(this.policyOf(session));
    await admit(this.parts, plan.seeds);
    return session;
  }

  private policyOf({ rounds }: Session): StatePolicy {
    const { order, schedule, maxDepth } = this.parts.plan.settings;
    return { order, schedule, maxDepth, rounds: rounds !== null };
  }

  private async workShift(session: Session): Promise<void> {
    const { storage, store, plan, resolve, signal, warn, startCoordinator } = this.parts;
    const { database, reader, segments, location } = storage;
    const { worker, lock } = this;
    const { settings } = plan;
    const policy = this.policyOf(session);
    const router = new Router(resolve, plan.http.proxies, await guardOf(this.parts, resolve));
    while (!lock.isHeld) {
      if (signal.aborted) return;
      await sleep(LOCK_RETRY_MS);
    }
    if ((await readSession(database))?.id !== session.id) return;
    await store.joinRun(policy);
    await store.enlist(worker, settings.maxPages);
    const shift = new Shift({
      ...{ worker, lock, session, database, store, reader, segments, policy, warn },
      jobs: this.jobs as JobQueue,
      maxPages: settings.maxPages,
      startCoordinator: (peers, tenure) => startCoordinator({ router, peers }, tenure),
      rejudge: () => rejudge(this.parts, 'by seeds'),
      startIndexing: () => startIndexer({ location, settings, warn }),
    });
    await shift.run(signal);
  }
}
