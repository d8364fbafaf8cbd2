import FlatQueue from 'flatqueue';
import type { Settings } from '../../config/schema.js';
import type { Sites } from '../../config/sites.js';
import { originOf } from '../../formats/url/fingerprint.js';
import type { Result, Ticket } from '../../model/batch.js';
import type { HostRecord } from '../../model/records.js';
import { GUESS_BAND, SITEMAP_BAND } from '../../storage/policy/band.js';
import { isNewGuess, needsBudget } from '../../storage/policy/guesses.js';
import { LONGEST_WAIT_MS } from '../../storage/policy/retry.js';
import { shapeRefusal } from '../../storage/shapes/cut.js';
import type { Receipt, Refill, RefillRequest } from '../../storage/store/crawl-store.js';
import type { Release } from '../worker/messages.js';
import { AddressGate } from './address-gate.js';
import { GuessBudget } from './guess-budget.js';
import type { Host, Origin, SideRequest, Slot } from './host.js';
import { HostTable } from './host-table.js';
import { PageBudget } from './page-budget.js';

/** What the frontier asks of the world. None of these may call back into it at once. */
export interface FrontierOutlet {
  /** False holds tickets back: the workers have enough in hand. */
  hasRoom(): boolean;
  dispatch(ticket: Ticket, slot: Slot): void;
  /** Commits the outcome of a ticket that is not to be requested. */
  refuse(ticket: Ticket, result: Result): void;
  /** Resolves the origin and reads its robots.txt, then calls `review`. */
  check(host: Host, origin: Origin): void;
  /** Keeps a Retry-After across runs. */
  pause(host: Host): void;
}

/** The most that a kill can cost. */
const MAX_UNSETTLED = 1000;
/** After this many requests without an answer, robots.txt is asked for again, to see if the origin is down. */
export const SILENCES_BEFORE_CHECK = 5;
const THROTTLES_BEFORE_DEFERRAL = 7;
/** How long a host that is down, or keeps refusing, is left alone. */
export const DEFERRAL_MS = 600_000;
/** A commit comes within this time anyway. */
const BATCH_MS = 250;

const startsLastGuesses = (host: Host, { band }: Ticket): boolean => band >= GUESS_BAND && host.lastBand < GUESS_BAND;

/**
 * Decides which request goes out when. It does no I/O and reads no clock.
 * A host with work is `runnable`, in the `waiting` heap, or held up by something whose end calls `review`.
 * Every ticket that leaves a window is either settled by a commit or put back.
 */
export class Frontier {
  readonly hosts: HostTable;
  readonly budget: PageBudget;
  /** Lowered when the process runs out of file descriptors. */
  connections: number;
  maxUnsettled: number;
  private readonly runnable = new Set<Host>();
  private readonly withSideRequests = new Set<Host>();
  private readonly waiting = new FlatQueue<Host>();
  /** Hosts that can go on only when outcomes have been committed. */
  private readonly awaitingCommit = new Set<Host>();
  private readonly slots = new Map<number, Slot>();
  private readonly unsettled = new Map<number, { ticket: Ticket; host: Host; isReserved: boolean }>();
  private readonly gate = new AddressGate();
  private slotCount = 0;

  constructor(
    private readonly settings: Settings,
    sites: Sites,
    private readonly outlet: FrontierOutlet,
  ) {
    this.hosts = new HostTable(settings, sites);
    this.budget = new PageBudget(settings.maxPages);
    this.connections = settings.concurrency;
    this.maxUnsettled = Math.max(MAX_UNSETTLED, 2 * settings.concurrency);
  }

  get inFlight(): number {
    return this.slots.size;
  }

  get isIdle(): boolean {
    return this.hosts.busy.size === 0 && !this.hosts.hasOverflow;
  }

  /** Whether a quicker commit would let a request go out sooner. */
  get needsEarlyCommit(): boolean {
    if (this.unsettled.size >= this.maxUnsettled) return true;
    if (this.awaitingCommit.size === 0 || this.slots.size >= this.connections) return false;
    return this.settings.delay * 1000 < BATCH_MS || this.awaitingCommit.size === this.hosts.busy.size;
  }

  /** When `dispatchDue` has something to do, if nothing else happens first. */
  get nextWakeAt(): number {
    return this.waiting.peekValue() ?? Number.POSITIVE_INFINITY;
  }

  /** Starts every request that may start now. Hosts take turns. */
  dispatchDue(now: number): void {
    while (this.nextWakeAt <= now) {
      const host = this.waiting.pop() as Host;
      if (host.wakeAt > now) continue;
      host.wakeAt = Number.POSITIVE_INFINITY;
      if (this.hosts.busy.has(host)) this.review(host, now);
    }
    for (const host of this.withSideRequests) {
      if (this.slots.size >= this.connections) return;
      this.withSideRequests.delete(host);
      if (this.startSideRequest(host, now)) this.review(host, now);
    }
    for (const host of this.runnable) {
      if (this.slots.size >= this.connections || this.unsettled.size >= this.maxUnsettled || !this.outlet.hasRoom())
        return;
      this.runnable.delete(host);
      if (this.startTicket(host, now)) this.review(host, now);
    }
  }

  /** Call after anything about a host has changed. */
  review(host: Host, now: number): void {
    this.hosts.file(host, now);
    this.awaitingCommit.delete(host);
    if (host.sideRequests.length > 0) this.withSideRequests.add(host);
    else if (host.window.length > 0) this.runnable.add(host);
    else if (host.unsettled.size > 0 && ((!host.hasMore && !host.isRefilling) || this.hosts.awaitsScores(host)))
      this.awaitingCommit.add(host);
  }

  wake(records: readonly HostRecord[], now: number): void {
    for (const record of records) {
      const host = this.hosts.wake(record);
      if (host) this.review(host, now);
    }
  }

  refilled(requests: readonly RefillRequest[], refill: Refill, now: number): void {
    for (const host of this.hosts.refilled(requests, refill)) this.review(host, now);
  }

  addSideRequest(host: Host, request: SideRequest, now: number): void {
    host.sideRequests.push(request);
    this.review(host, now);
  }

  /** Ends a request. Without `release`, it was given up and says nothing about the host. */
  release(slotId: number, release: Release | null, now: number): void {
    const slot = this.slots.get(slotId);
    if (!slot) return;
    const { host } = slot;
    this.slots.delete(slotId);
    host.inFlight--;
    // The last guesses then start anew, behind the redirect's target.
    if (host.guesses?.ended(slotId, release?.status ?? null)) host.lastBand = Math.min(host.lastBand, GUESS_BAND - 1);
    if (release) this.learn(slot, release, now);
    else host.pace.started(now);
    for (const waiter of this.gate.leave(slot.address)) this.review(waiter, now);
    this.review(host, now);
  }

  /** Takes in a commit that held the outcomes of these tickets. */
  settle(ticketIds: readonly number[], receipt: Receipt, now: number): void {
    const touched = new Set(this.awaitingCommit);
    for (const id of ticketIds) {
      const entry = this.takeUnsettled(id);
      if (entry) touched.add(entry.host);
    }
    const wasSpent = this.budget.isSpent;
    this.budget.update(receipt.counters.pages ?? 0, receipt.ownPages);
    // From the page limit on only revisits are read, so what the windows hold no longer applies.
    if (wasSpent !== this.budget.isSpent) {
      this.hosts.hasOverflow = true;
      for (const host of this.hosts.busy) touched.add(Object.assign(host, { window: [], hasMore: true }));
    }
    this.wake(receipt.hosts, now);
    for (const host of touched) this.review(host, now);
  }

  /** For the tickets of a worker that died. */
  putBack(ticketIds: Iterable<number>, now: number): void {
    for (const id of ticketIds) {
      const entry = this.takeUnsettled(id);
      entry?.host.window.unshift(entry.ticket);
      if (entry) this.review(entry.host, now);
    }
  }

  private takeUnsettled(id: number): { ticket: Ticket; host: Host } | undefined {
    const entry = this.unsettled.get(id);
    this.unsettled.delete(id);
    entry?.host.unsettled.delete(id);
    if (entry?.isReserved) this.budget.reserved--;
    return entry;
  }

  private learn({ host, origin, startedAt, forRobots }: Slot, release: Release, now: number): void {
    const { pace } = host;
    const { pausedUntil } = pace;
    pace.ended(release, startedAt, now, forRobots);
    if (pace.pausedUntil > pausedUntil) this.outlet.pause(host);
    if (release.failure?.reason === 'descriptors') this.connections = Math.max(1, Math.floor(this.slots.size * 0.75));
    else if (release.status !== null) origin.silences = 0;
    else if (!forRobots && ++origin.silences >= SILENCES_BEFORE_CHECK && !origin.closure) origin.validUntil = 0;
    if (pace.throttles >= THROTTLES_BEFORE_DEFERRAL) {
      pace.throttles = 0;
      origin.defer({ reason: 'throttled', detail: `the host keeps answering ${release.status}` }, now + DEFERRAL_MS);
    }
  }

  /** False leaves the host to be reviewed when its time has come or a request has ended. */
  private mayConnect(host: Host, address: string | undefined, now: number): boolean {
    if (host.inFlight >= host.pace.connections) return false;
    const { nextAt } = host.pace;
    if (nextAt <= now) return this.gate.admits(address, host);
    if (nextAt < host.wakeAt) this.waiting.push(host, nextAt);
    host.wakeAt = Math.min(host.wakeAt, nextAt);
    return false;
  }

  private occupy(host: Host, origin: Origin, address: string | undefined, forRobots: boolean, now: number): Slot {
    const slot = { id: ++this.slotCount, host, origin, address, startedAt: now, forRobots };
    this.slots.set(slot.id, slot);
    this.gate.enter(address);
    host.inFlight++;
    host.pace.started(now);
    return slot;
  }

  private startSideRequest(host: Host, now: number): boolean {
    const [request] = host.sideRequests;
    const refusal = request && this.pauseRefusal(host, now);
    if (!request || (!refusal && !this.mayConnect(host, request.addresses[0], now))) return false;
    host.sideRequests.shift();
    if (refusal) request.deny(refusal.cause);
    else request.grant(this.occupy(host, request.origin, request.addresses[0], request.forRobots, now));
    return true;
  }

  private startTicket(host: Host, now: number): boolean {
    const [ticket] = host.window;
    if (!ticket || host.sideRequests.length > 0) return false;
    // A refill that was under way when the limit was reached may still bring new pages.
    if (ticket.counts && this.budget.isSpent) return Boolean(host.window.shift());
    if ((ticket.counts && !this.budget.hasRoom) || this.mustAwaitCommit(host, ticket)) {
      this.awaitingCommit.add(host);
      return false;
    }
    if (startsLastGuesses(host, ticket)) return this.readWindowAgain(host);
    const origin = host.origin(originOf(ticket.url));
    const paused = this.pauseRefusal(host, now);
    if (!paused && origin.validUntil <= now) {
      this.outlet.check(host, origin);
      return false;
    }
    const refusal =
      paused ??
      origin.refusal(ticket.url, ticket.prior !== null) ??
      (host.cutShapes && shapeRefusal(ticket, host.cutShapes)) ??
      (needsBudget(ticket) ? this.guessesOf(host).refusal(ticket) : null);
    if (refusal === 'wait') return false;
    if (!refusal && !this.mayConnect(host, origin.addresses[0], now)) return false;

    const isReserved = !refusal && ticket.counts;
    host.window.shift();
    host.unsettled.add(ticket.id);
    host.lastBand = ticket.band;
    host.spent++;
    this.unsettled.set(ticket.id, { ticket, host, isReserved });
    if (isReserved) this.budget.reserved++;
    if (refusal) this.outlet.refuse(ticket, refusal);
    else this.dispatch(ticket, this.occupy(host, origin, origin.addresses[0], false, now));
    return true;
  }

  private dispatch(ticket: Ticket, slot: Slot): void {
    if (isNewGuess(ticket)) this.guessesOf(slot.host).started(slot.id, ticket);
    this.outlet.dispatch(ticket, slot);
  }

  private mustAwaitCommit(host: Host, ticket: Ticket): boolean {
    if (host.unsettled.size === 0) return false;
    // Under a depth limit one level is finished before the next begins, so that no page is given too great a depth.
    const startsLevel = this.settings.maxDepth !== undefined || ticket.band === SITEMAP_BAND;
    return (startsLevel && ticket.band > host.lastBand) || startsLastGuesses(host, ticket);
  }

  /** The window was read while guesses were still being put off, so it may lack those whose turn is first. */
  private readWindowAgain(host: Host): boolean {
    if (host.isRefilling) return false;
    Object.assign(host, { window: [], hasMore: true, lastBand: GUESS_BAND });
    return true;
  }

  private pauseRefusal({ pace }: Host, now: number): Extract<Result, { type: 'deferred' }> | null {
    if (pace.pausedUntil - now <= LONGEST_WAIT_MS) return null;
    const detail = `the host asked for a pause until ${new Date(pace.pausedUntil).toISOString()}`;
    return { type: 'deferred', cause: { reason: 'throttled', detail }, until: pace.pausedUntil };
  }

  private guessesOf(host: Host): GuessBudget {
    host.guesses ??= new GuessBudget(this.settings.scripts.guessBudget, host.guessDebt);
    return host.guesses;
  }
}
