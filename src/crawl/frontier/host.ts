import type { SiteSettings } from '../../config/site-settings.js';
import type { Robots } from '../../formats/robots/robots.js';
import { partitionOf } from '../../formats/url/fingerprint.js';
import type { Result, Ticket } from '../../model/batch.js';
import type { Cause, RobotsRecord } from '../../model/records.js';
import type { CutShapes } from '../../storage/shapes/cut.js';
import type { GuessBudget } from './guess-budget.js';
import type { Pace } from './pace.js';

/** What is known about reaching one scheme, host and port. */
export class Origin {
  /** Until this time, the fields below hold. After it, the origin is checked again before its next request. */
  validUntil = 0;
  /** Set while that check is under way. */
  checking: Promise<void> | null = null;
  /** The latest check was dropped, since the host was being handed over. */
  wasCheckDropped = false;
  addresses: readonly string[] = [];
  /** Its certificate is not checked. */
  insecure = false;
  robots: Robots | null = null;
  /** One seed's folder may be exempt on a site whose other seeds are not. */
  obeysRobots: (url: string) => boolean = () => true;
  /** The deferral of a URL whose secret this run lacks. */
  missingSecret: ((url: string) => Origin['closure']) | undefined;
  /** The stored or last fetched robots.txt. */
  robotsRecord: RobotsRecord | null = null;
  /** What becomes of every URL here while the origin is closed. */
  closure: Extract<Result, { type: 'deferred' | 'barred' }> | null = null;
  /** Requests in a row that got no answer. */
  silences = 0;

  constructor(readonly name: string) {}

  defer(cause: Cause, until: number): void {
    this.closure = { type: 'deferred', cause, until };
    this.validUntil = until;
  }

  /**
   * Why a URL here may not be requested, if so. While the origin is out of reach, its last robots.txt still bars what
   * it did, but takes away no page that `isStored`.
   */
  refusal(url: string, isStored = false): Origin['closure'] {
    const closure = this.closure ?? this.missingSecret?.(url);
    if (closure && (closure.type === 'barred' || isStored)) return closure;
    return this.ban(url) ?? closure ?? null;
  }

  private ban(url: string): Origin['closure'] {
    const verdict = this.robots?.decide(url);
    if (!verdict || verdict.allowed || !this.obeysRobots(url)) return null;
    return { type: 'barred', cause: { reason: 'robots', detail: `robots.txt line ${verdict.line}: ${verdict.rule}` } };
  }
}

/** One request under way. */
export interface Slot {
  id: number;
  host: Host;
  origin: Origin;
  address: string | undefined;
  startedAt: number;
  forRobots: boolean;
}

/** A request on the side. It goes ahead of the host's tickets, since a page or a check is waiting for it. */
export interface SideRequest {
  origin: Origin;
  addresses: readonly string[];
  forRobots: boolean;
  grant(slot: Slot): void;
  deny(cause: Cause): void;
}

/** Why a side request is denied when its host is going to another machine. */
export const HANDED_OVER: Cause = { reason: 'handed-over', detail: null };

const LARGEST_WINDOW = 512;
const WINDOW_MS = 4000;

/** A host that has work in memory, or had it lately. */
export class Host {
  /** The head of its queue in the store. */
  window: Ticket[] = [];
  readonly sideRequests: SideRequest[] = [];
  readonly origins = new Map<string, Origin>();
  /** Tickets that have left the window, and whose outcome is not yet committed. */
  readonly unsettled = new Set<number>();
  /** The store may have more of its queue. */
  hasMore = false;
  isRefilling = false;
  inFlight = 0;
  lastBand = 0;
  /** As the store has it. */
  guessDebt = 0;
  guesses: GuessBudget | undefined;
  cutShapes: CutShapes | null = null;
  /** Tickets since it was loaded. */
  spent = 0;
  /** The time of its entry in the heap of waiting hosts. */
  wakeAt = Number.POSITIVE_INFINITY;
  /** The worker that holds its connection. */
  worker = -1;
  readonly partition: number;

  constructor(
    readonly name: string,
    readonly pace: Pace,
    public settings: SiteSettings,
    /** That of the `Sites` from which it has its settings. */
    public version: number,
  ) {
    this.partition = partitionOf(name);
  }

  /** A few seconds' worth of tickets. */
  get windowSize(): number {
    return Math.max(4, Math.min(LARGEST_WINDOW, Math.ceil(WINDOW_MS / this.pace.delayMs), 32 + 2 * this.spent));
  }

  get isBusy(): boolean {
    if (this.window.length + this.sideRequests.length + this.unsettled.size + this.inFlight > 0) return true;
    return this.hasMore || this.isRefilling || [...this.origins.values()].some((origin) => origin.checking);
  }

  /** Spares a hand-over the wait for robots.txt, which the host's next holder has to read anyway. */
  dropChecks(): void {
    for (const request of this.sideRequests.splice(0)) {
      if (request.forRobots) request.deny(HANDED_OVER);
      else this.sideRequests.push(request);
    }
  }

  origin(name: string): Origin {
    let origin = this.origins.get(name);
    if (!origin) {
      origin = new Origin(name);
      this.origins.set(name, origin);
    }
    return origin;
  }
}
