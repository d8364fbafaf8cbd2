import type { Worker } from 'node:worker_threads';
import { DraglineError, messageOf } from '../../model/errors.js';
import type { Cause } from '../../model/records.js';
import { unpackError } from '../../model/threads/channel.js';
import { ThreadPool } from '../../model/threads/pool.js';
import { Thread } from '../../model/threads/thread.js';
import type { Host } from '../frontier/host.js';
import { type CoordinatorCalls, type Order, PULSE, type WorkerCalls, type WorkerMessage } from '../worker/messages.js';

/** One page worker, and what would have to be undone if it died. */
export class WorkerHandle extends Thread<WorkerCalls, Order, WorkerMessage> {
  readonly slots = new Set<number>();
  /** Tickets whose outcome it has not yet sent. */
  readonly tickets = new Set<number>();
  readonly segments: number[] = [];
  /** The names of its plugins, once they are loaded. */
  plugins: readonly string[] | null = null;
  waitingBodies = 0;
  heldBytes = 0;
  hasStalled = false;
  lastBeats = -1;
  silentChecks = 0;

  constructor(
    readonly id: number,
    readonly pulse: Float64Array,
    /** One live worker is. */
    readonly isFirst: boolean,
    ...thread: ConstructorParameters<typeof Thread<WorkerCalls, Order, WorkerMessage>>
  ) {
    super(...thread);
  }

  override get load(): number {
    return this.slots.size + this.waitingBodies;
  }

  /** Once it has gone. */
  get why(): string {
    return this.fault ? messageOf(this.fault) : 'its thread exited';
  }

  protected override endError(): Error {
    return new DraglineError(`A worker died: ${this.why}.`);
  }
}

export interface SupervisorParts {
  /** How long a worker's event loop may stand still. */
  stallMs: number;
  /** How long the user's plugins may take to close; 0 if there are none. */
  closeMs: number;
  spawn(pulse: Float64Array, isFirst: boolean): Worker;
  callsFor(worker: () => WorkerHandle): CoordinatorCalls;
  /** Orders that bring a new worker up to date. */
  firstOrders(): Order[];
  receive(worker: WorkerHandle, reports: WorkerMessage[]): void;
  /** `blame` is the ticket that it was on, if any. */
  lost(worker: WorkerHandle, blame: { ticketId: number; cause: Cause } | null): void;
  fail(error: unknown): void;
}

const CHECK_MS = 250;
const MAX_WAITING_BODIES = 32;
const MAX_HELD_BYTES = 48 << 20;
const MAX_DEATHS_IN_A_ROW = 20;
const STOP_GRACE_MS = 1200;

const hasRoom = (worker: WorkerHandle): boolean =>
  worker.waitingBodies < MAX_WAITING_BODIES && worker.heldBytes < MAX_HELD_BYTES;

function settlesIn(work: Promise<unknown>, ms: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, Math.min(ms, 2 ** 31 - 1), false);
    void Promise.allSettled([work]).then(() => {
      clearTimeout(timer);
      resolve(true);
    });
  });
}

/** Shares out requests among the page workers, and replaces those that die or hang. */
export class Supervisor {
  private readonly pool = new ThreadPool(
    () => this.start(),
    (worker: WorkerHandle) => this.replace(worker),
  );
  private started = 0;
  private deaths = 0;
  private readonly strikes = new Map<number, number>();
  private readonly watchdog = setInterval(() => this.checkPulses(), CHECK_MS);

  constructor(private readonly parts: SupervisorParts) {}

  get hasRoom(): boolean {
    const ready = this.pool.threads.filter((worker) => worker.plugins);
    return ready.length > 0 && ready.every((worker) => worker.heldBytes < 2 * MAX_HELD_BYTES) && ready.some(hasRoom);
  }

  get segments(): number[] {
    return this.pool.threads.flatMap((worker) => worker.segments);
  }

  grow(count: number): void {
    this.pool.growTo(count);
  }

  /**
   * A host with one connection stays with one worker, which reuses that connection and commits the host's pages
   * in order. A host with several spreads over all workers.
   */
  pick(host?: Host): WorkerHandle {
    this.grow(1);
    const stays = host?.pace.connections === 1;
    const usual = stays && this.pool.threads.find((worker) => worker.id === host.worker);
    if (usual) return usual;
    // For a host that stays, it is worth waiting for a worker that is still loading.
    const ready = this.pool.threads.filter((worker) => (worker.plugins || stays) && hasRoom(worker));
    const best = this.pool.leastBusy(ready.length > 0 ? ready : this.pool.threads);
    if (host) host.worker = best.id;
    return best;
  }

  broadcast(order: Order, except?: WorkerHandle): void {
    for (const worker of this.pool.threads) if (worker !== except) worker.channel.send(order);
  }

  sendGathered(): void {
    for (const worker of this.pool.threads) worker.channel.flush();
  }

  /** Resolves when every worker has sent what it had finished, or has died. */
  async flush(): Promise<void> {
    const ready = this.pool.threads.filter((worker) => worker.plugins);
    await Promise.allSettled(ready.map((worker) => worker.channel.remote.flush()));
  }

  get all(): readonly WorkerHandle[] {
    return this.pool.threads;
  }

  /** Ends the workers' part in the crawl. Those that are known to be at rest live on, until `close`. */
  async stop(): Promise<void> {
    clearInterval(this.watchdog);
    this.pool.freeze();
    const stops = this.pool.threads.map(async (worker) => {
      const hasClosed = await this.windDown(worker);
      // A user's plugin may have left a timer or a socket behind.
      const isAtRest = hasClosed && this.parts.closeMs === 0 && worker.tickets.size + worker.slots.size === 0;
      if (!isAtRest) await worker.terminate();
    });
    await Promise.all(stops);
  }

  close(): Promise<void> {
    return this.pool.close();
  }

  /** Returns whether it has stopped and closed its plugins in time. */
  private async windDown({ channel, plugins, pulse }: WorkerHandle): Promise<boolean> {
    const { closeMs } = this.parts;
    const beats = pulse[PULSE.beats];
    // What a worker could not finish is simply not committed, and so stays in the queue.
    const hasStopped = await settlesIn(channel.remote.stop(), plugins ? STOP_GRACE_MS : closeMs);
    // One that waits for a slow upload can still close its plugins. One that spins cannot.
    if (!hasStopped && (closeMs === 0 || pulse[PULSE.beats] === beats)) return false;
    return (await settlesIn(channel.remote.closePlugins(), closeMs + STOP_GRACE_MS)) && hasStopped;
  }

  private start(): WorkerHandle {
    const { spawn, callsFor, firstOrders } = this.parts;
    const pulse = new Float64Array(new SharedArrayBuffer(PULSE.length * 8)).fill(-1);
    const calls = callsFor(() => worker);
    const receive = (reports: WorkerMessage[]): void => this.receive(worker, reports);
    const isFirst = !this.pool.threads.some((other) => other.isFirst);
    const worker: WorkerHandle = new WorkerHandle(
      this.started++,
      pulse,
      isFirst,
      spawn(pulse, isFirst),
      calls,
      receive,
    );
    for (const order of firstOrders()) worker.channel.send(order);
    return worker;
  }

  private receive(worker: WorkerHandle, reports: WorkerMessage[]): void {
    for (const report of reports) {
      if (report.type === 'ready') worker.plugins = report.plugins;
      else if (report.type === 'fatal') this.parts.fail(unpackError(report.error));
      else if (report.type === 'load')
        Object.assign(worker, { waitingBodies: report.waitingBodies, heldBytes: report.heldBytes });
      else if (report.type === 'release') worker.slots.delete(report.slot);
      else if (report.type === 'batch') {
        for (const id of report.ticketIds) worker.tickets.delete(id);
        if (report.ticketIds.length > 0) this.deaths = 0;
      }
    }
    this.parts.receive(worker, reports);
  }

  /** It counts its own checks, not time, so that a machine that wakes from sleep does not look like a hang. */
  private checkPulses(): void {
    for (const worker of this.pool.threads) {
      const beats = worker.pulse[PULSE.beats] ?? 0;
      worker.silentChecks = beats === worker.lastBeats && worker.plugins ? worker.silentChecks + 1 : 0;
      worker.lastBeats = beats;
      if (worker.silentChecks * CHECK_MS <= this.parts.stallMs || worker.fault) continue;
      worker.fault = new Error(`no answer in ${this.parts.stallMs / 1000} s`);
      worker.hasStalled = true;
      void worker.terminate();
    }
  }

  private replace(worker: WorkerHandle): void {
    const { why } = worker;
    const ticketId = worker.pulse[PULSE.ticketId] ?? -1;
    const plugin = worker.plugins?.[worker.pulse[PULSE.plugin] ?? -1] ?? 'none';
    const cause = { reason: 'plugin', detail: `the plugin ${plugin} stopped its worker: ${why}` };
    // A hang is the page's doing. A crash may have come from anywhere, so a page is blamed only for its second.
    const strikes = worker.tickets.has(ticketId) ? (this.strikes.get(ticketId) ?? 0) + (worker.hasStalled ? 2 : 1) : 0;
    if (strikes > 0) this.strikes.set(ticketId, strikes);
    const isExplained = strikes === 2 || strikes === 3;
    if (isExplained) this.deaths = 0;
    if (!worker.plugins || (!isExplained && ++this.deaths >= MAX_DEATHS_IN_A_ROW)) {
      this.parts.fail(
        new DraglineError(`Workers keep dying (${why}). Nothing is lost: the same command goes on from here.`),
      );
    } else this.grow(this.pool.threads.length + 1);
    this.parts.lost(worker, isExplained ? { ticketId, cause } : null);
  }
}
