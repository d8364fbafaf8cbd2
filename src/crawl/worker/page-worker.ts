import type { Settings } from '../../config/schema.js';
import { hostNameOf } from '../../formats/url/fingerprint.js';
import type { Ticket } from '../../model/batch.js';
import type { Cause } from '../../model/records.js';
import { type Channel, packError } from '../../model/threads/channel.js';
import type { HttpClient } from '../../net/http/client.js';
import { CHECK_BAND } from '../../storage/policy/band.js';
import { bodyLimit } from '../../storage/policy/body-limit.js';
import { isPassing } from '../../storage/policy/retry.js';
import type { SegmentStore } from '../../storage/segments/segment-store.js';
import type { Pipeline } from '../pipeline/pipeline.js';
import { Batcher } from './batcher.js';
import { cookiesFor, type Fetched, Fetcher, type FetchOptions } from './fetcher.js';
import { CHECK_REQUEST, LinkChecker } from './link-checker.js';
import type { CoordinatorCalls, Order, WorkerMessage } from './messages.js';
import { httpCause, ResponseHandler, type Verdict } from './responses.js';
import { conditionalHeaders, isReadAgain } from './revisit.js';
import { SEAL_BYTES, SealTimer } from './seal-timer.js';
import { SideRequests } from './side-requests.js';

export type WorkerChannel = Channel<CoordinatorCalls, WorkerMessage, Order>;

export interface WorkerParts {
  channel: WorkerChannel;
  client: HttpClient;
  pipeline: Pipeline;
  segments: SegmentStore;
  settings: Settings;
}

interface Arrival {
  ticket: Ticket;
  fetched: Fetched;
  blame: Cause | null;
  isSerial: boolean | undefined;
}

const BATCH_MS = 250;
const SEAL_POLL_MS = 100;
const BATCH_PAGES = 200;
const BATCH_LINKS = 5000;
const BATCH_BYTES = 16 << 20;
/** A page that waits on a browser or a parser costs about this much, whatever its size. */
const LEAST_HELD_BYTES = 256 << 10;
/** With this many bodies to parse, news for the coordinator can wait and share a post. */
const BUSY_BODIES = 3;
const REPORTS_PER_POST = 12;
/** A group, with all that is made of it, should fit in the processor's cache. */
const GROUP_PAGES = 8;
const GROUP_BYTES = 256 << 10;

const heldBytesOf = ({ fetched }: Arrival): number =>
  Math.max(LEAST_HELD_BYTES, fetched.ok ? fetched.exchange.payload.length : 0);

/**
 * One thread's share of a crawl: it fetches its tickets side by side, and reads a few responses in each turn of
 * the event loop, so that sockets are served in between. Every ticket ends in one outcome, unless the worker stops first.
 */
export class PageWorker {
  readonly side: SideRequests;
  readonly fetcher: Fetcher;
  readonly batcher: Batcher;
  private readonly sealTimer: SealTimer | undefined;
  private readonly responses: ResponseHandler;
  private readonly links: LinkChecker;
  private readonly arrivals: Arrival[] = [];
  private heldBytes = 0;
  private reportedBytes = 0;
  private isTurnPlanned = false;
  private isFlushing = false;
  private isBatchOld = false;
  private needsEarlyCommit = false;
  private isStopped = false;
  private batchTimer: NodeJS.Timeout | undefined;

  constructor(private readonly parts: WorkerParts) {
    const { channel, client, pipeline, segments, settings } = parts;
    this.fetcher = new Fetcher(client, pipeline.hooks, settings, (report) => this.report(report));
    const warn = (message: string): void => this.report({ type: 'warning', message });
    this.responses = new ResponseHandler(pipeline, segments, settings, warn);
    this.batcher = new Batcher(segments, {
      openSegment: () => channel.remote.openSegment(),
      deliver: (packed, ticketIds) => {
        channel.send({ type: 'batch', packed, ticketIds });
        channel.flush();
      },
    });
    const { fetcher, batcher, responses } = this;
    const { urlFilter } = pipeline;
    this.links = new LinkChecker({ coordinator: channel.remote, fetcher, responses, urlFilter, settings });
    this.sealTimer = segments.isWriteOnce ? new SealTimer(batcher) : undefined;
    const recorded = (): void => this.planTurn();
    this.side = new SideRequests({
      coordinator: channel.remote,
      fetcher,
      batcher,
      urlFilter,
      settings,
      recorded,
      warn,
    });
  }

  obey(order: Order): void {
    if (order.type === 'fetch') this.watch(this.fetch(order));
    else if (order.type === 'cookies') this.fetcher.cookies.store(order.url, order.lines);
    else if (order.type === 'seeds') this.parts.pipeline.urlFilter.scope.learn(order);
    else {
      this.needsEarlyCommit = order.isNeeded;
      this.planTurn();
    }
  }

  report(report: WorkerMessage): void {
    this.parts.channel.send(report);
    this.planTurn();
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    this.fetcher.close();
    await this.batcher.close();
    await this.parts.segments.close();
  }

  private watch(work: Promise<unknown>): void {
    work.catch((error: unknown) => {
      this.parts.channel.send({ type: 'fatal', error: packError(error) });
      this.parts.channel.flush();
    });
  }

  private async fetch({ ticket, permit, blame }: Extract<Order, { type: 'fetch' }>): Promise<void> {
    this.parts.pipeline.hooks.workOn(ticket.id);
    const fetched = await this.fetcher.fetch(ticket.url, permit, this.requestFor(ticket));
    const arrival = { ticket, fetched, blame, isSerial: permit.isSerial };
    this.heldBytes += heldBytesOf(arrival);
    this.arrivals.push(arrival);
    this.planTurn();
  }

  private requestFor(ticket: Ticket): FetchOptions {
    const { settings, pipeline } = this.parts;
    const { scope } = pipeline.urlFilter;
    if (ticket.band === CHECK_BAND) return { ...CHECK_REQUEST, ...cookiesFor(ticket.url, scope) };
    const { prior, notes } = ticket;
    const isConditional = prior && settings.schedule.conditional && !isReadAgain(ticket, settings);
    return {
      method: notes.unchecked ? 'HEAD' : 'GET',
      headers: isConditional ? conditionalHeaders(prior) : [],
      maxBytes: bodyLimit(ticket, settings),
      ...((ticket.kind === 'asset' || ticket.kind === 'script') && cookiesFor(ticket.url, scope)),
    };
  }

  private planTurn(): void {
    if (this.isTurnPlanned || this.isStopped) return;
    this.isTurnPlanned = true;
    setImmediate(() => this.turn());
  }

  private turn(): void {
    this.isTurnPlanned = false;
    if (this.isStopped) return;
    this.tellCoordinator();
    if (this.sealTimer) this.sealIfDue(this.sealTimer);
    else this.flushIfDue();
    // While a write hangs, bodies wait here, where the coordinator counts them.
    if (this.arrivals.length === 0 || (this.isFlushing && this.isOverfull())) return;
    for (const arrival of this.arrivals.splice(0, this.groupSize())) this.watch(this.settle(arrival));
    this.planTurn();
  }

  private isOverfull(): boolean {
    const { bytes, batch } = this.batcher;
    if (this.sealTimer) return bytes > 2 * SEAL_BYTES;
    return bytes > 2 * BATCH_BYTES || batch.discoveries.length > 2 * BATCH_LINKS;
  }

  /** Pages that are read together may finish in any order, so those of a host with one connection are not. */
  private groupSize(): number {
    const hosts = new Set<string>();
    let size = 0;
    let bytes = 0;
    for (const { ticket, fetched, isSerial } of this.arrivals) {
      if (size === GROUP_PAGES || bytes > GROUP_BYTES || (isSerial && hosts.has(hostNameOf(ticket.url)))) break;
      if (isSerial) hosts.add(hostNameOf(ticket.url));
      size++;
      if (fetched.ok) bytes += fetched.exchange.payload.length;
    }
    return size;
  }

  private tellCoordinator(): void {
    const { channel, settings } = this.parts;
    const waitingBodies = this.arrivals.length;
    const canWait = settings.delay === 0 && waitingBodies > BUSY_BODIES && channel.gatheredCount < REPORTS_PER_POST;
    const hasEased =
      waitingBodies === 0 ? this.heldBytes !== this.reportedBytes : this.heldBytes < this.reportedBytes / 2;
    if (canWait || (channel.gatheredCount === 0 && !hasEased)) return;
    this.reportedBytes = this.heldBytes;
    channel.send({ type: 'load', waitingBodies, heldBytes: this.heldBytes });
    channel.flush();
  }

  private flushIfDue(): void {
    const { batcher } = this;
    if (this.isFlushing || batcher.isEmpty) return;
    const { outcomes, discoveries } = batcher.batch;
    const isFull = outcomes.length >= BATCH_PAGES || discoveries.length >= BATCH_LINKS || batcher.bytes >= BATCH_BYTES;
    const isAwaited = this.needsEarlyCommit && this.arrivals.length === 0 && outcomes.length > 0;
    if (!isFull && !isAwaited && !this.isBatchOld) {
      this.batchTimer ??= setTimeout(() => {
        this.isBatchOld = true;
        this.planTurn();
      }, BATCH_MS);
      return;
    }
    clearTimeout(this.batchTimer);
    this.batchTimer = undefined;
    this.isBatchOld = false;
    this.startFlush();
  }

  private sealIfDue(timer: SealTimer): void {
    if (this.batcher.isEmpty) return;
    const isDue = timer.poll(this.needsEarlyCommit && this.arrivals.length === 0, performance.now());
    if (isDue && !this.isFlushing) this.startFlush();
    this.batchTimer ??= setTimeout(() => {
      this.batchTimer = undefined;
      this.planTurn();
    }, SEAL_POLL_MS);
  }

  private startFlush(): void {
    this.isFlushing = true;
    const flushed = this.batcher.flush().then(() => {
      this.isFlushing = false;
      this.planTurn();
    });
    this.watch(flushed);
  }

  private async settle(arrival: Arrival): Promise<void> {
    const { ticket, fetched } = arrival;
    const { result, recording, discoveries } = await this.verdict(arrival);
    this.heldBytes -= heldBytesOf(arrival);
    if (this.isStopped) return;
    const capture = recording ? this.batcher.record(ticket.id, recording) : null;
    if (ticket.seed && fetched.ok) this.side.noteSeed(ticket.url);
    this.batcher.settle(
      { urlId: ticket.id, at: recording?.exchange.fetchedAt ?? Date.now(), result, capture },
      discoveries,
    );
    this.planTurn();
  }

  private verdict({ ticket, fetched, blame }: Arrival): Promise<Verdict> {
    if (ticket.band === CHECK_BAND) return this.links.result(ticket, fetched).then((result) => ({ result }));
    return ticket.notes.unchecked ? this.validate(ticket, fetched) : this.responses.verdict(ticket, fetched, blame);
  }

  /** Some servers refuse HEAD or get it wrong, so only a failed GET drops a link. */
  private async validate(ticket: Ticket, head: Fetched): Promise<Verdict> {
    if (head.ok) this.batcher.record(null, { exchange: head.exchange });
    const reply = head.ok && head.exchange.status < 400 ? head : await this.side.send(ticket.url, {}, false);
    const exchange = reply.ok ? reply.exchange : null;
    if (exchange && exchange.status < 400) return { result: { type: 'validated' } };
    const cause = reply.ok ? httpCause(reply.exchange.status) : reply.cause;
    const failure = this.responses.failure(ticket, exchange, cause);
    if (failure.retryInMs !== null && (!exchange || isPassing(exchange.status))) return { result: failure };
    return { result: { type: 'barred', cause: { reason: 'cannot-open', detail: cause.detail } } };
  }
}
