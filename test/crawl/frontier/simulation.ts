// Plays the store, the workers and the web to a real frontier, on a clock of its own.
import assert from 'node:assert/strict';
import { resolveSettings } from '../../../src/config/resolve.js';
import { Sites } from '../../../src/config/sites.js';
import { Frontier } from '../../../src/crawl/frontier/frontier.js';
import { randomOf } from '../../support/random.js';

export interface Answer {
  /** Null is no answer at all. */
  status: number | null;
  ms: number;
  retryAfterMs?: number;
}

export interface SimulatedHost {
  address: string;
  pages: number;
  /** These do not count towards the page limit. */
  scripts?: number;
  crawlDelayMs?: number;
  /** For the host's request of this number, from 0. */
  answer(count: number): Answer;
}

export interface Request extends Answer {
  host: number;
  /** Null for robots.txt. */
  ticket: number | null;
  start: number;
  end: number;
  /** The requests under way once this one had started. */
  load: { all: number; host: number; address: number };
  /** The host's requests that had ended by then. */
  endedBefore: number;
}

export interface World {
  seed: number;
  settings: object;
  hosts: SimulatedHost[];
  /** One in this many requests takes its worker down. */
  deathEvery?: number;
  commitMs?: number;
  /** The share of each host's URLs that is found only during the run, by the pages of any host. */
  foundLater?: number;
}

const MOST_STEPS = 200_000;
const nameOf = (host: number) => `h${host}.test`;
const numberOf = (name: string) => Number.parseInt(name.slice(1), 10);

/** Runs until nothing is left to happen. Throws if a ticket is handed out twice, or if the frontier is stuck. */
export function simulate({ seed, hosts, deathEvery, commitMs = 250, foundLater = 0, ...world }: World) {
  const random = randomOf(seed);
  const settings = resolveSettings(world.settings);
  let now = 0;
  const events: { at: number; run(): void }[] = [];
  const after = (ms: number, run: () => void) =>
    events.splice(events.findLastIndex(({ at }) => at <= now + ms) + 1, 0, { at: now + ms, run });

  const tickets = hosts
    .flatMap(({ pages, scripts = 0 }, host) =>
      Array.from({ length: pages + scripts }, (_, n) => ({ host, n, counts: n >= scripts })),
    )
    .map(({ host, n, counts }, id) => {
      const url = `http://${nameOf(host)}/${n}`;
      return { id, host, url, counts, kind: counts ? 'page' : 'script', band: 0, attempts: 0, notes: {} };
    });
  const undiscovered = tickets.filter(({ id }) => id > 0 && random(100) < 100 * foundLater);
  const known = tickets.filter((ticket) => !undiscovered.includes(ticket));
  const queues = hosts.map((_, host) => new Set(known.filter((ticket) => ticket.host === host)));
  const queuedHosts = (numbers: Iterable<number>) =>
    [...numbers]
      .map((host) => ({ name: nameOf(host), queued: queues[host].size, partitionId: 0, guessDebt: 0, notBefore: 0 }))
      .filter(({ queued }) => queued > 0);

  const requests: Request[] = [];
  const ended: Request[][] = hosts.map(() => []);
  const asked = hosts.map(() => 0);
  const inFlight = new Map<number, Request>();
  const handedOut = new Set<number>();
  /** By ticket, its status or the type of its refusal. */
  const settled = new Map<number, number | string | null>();
  const totals = { pages: 0, putBack: 0, mostUnsettled: 0 };
  let batch = new Map<number, number | string | null>();

  function commit() {
    const touched = new Set<number>();
    for (const [id, result] of batch) {
      const ticket = tickets[id];
      settled.set(id, result);
      handedOut.delete(id);
      queues[ticket.host].delete(ticket);
      touched.add(ticket.host);
      if (ticket.counts && typeof result !== 'string' && result !== 301) totals.pages++;
      for (let links = 3; links > 0 && undiscovered.length > 0; links--) {
        const [found] = undiscovered.splice(random(undiscovered.length), 1);
        queues[found.host].add(found);
        touched.add(found.host);
      }
    }
    frontier.settle([...batch.keys()], { counters: { pages: totals.pages }, hosts: queuedHosts(touched) }, now);
    batch = new Map();
  }

  function finish(id: number, result: number | string | null) {
    if (batch.size === 0) after(1 + random(commitMs), commit);
    batch.set(id, result);
  }

  function handOut({ id }) {
    assert(!handedOut.has(id) && !settled.has(id), `ticket ${id} is handed out twice`);
    totals.mostUnsettled = Math.max(totals.mostUnsettled, handedOut.add(id).size);
  }

  function request(slot, ticket: number | null, answer: Answer, then: () => void) {
    const host = numberOf(slot.host.name);
    const others = [...inFlight.values()];
    const load = {
      all: 1 + others.length,
      host: 1 + others.filter((other) => other.host === host).length,
      address: 1 + others.filter((other) => hosts[other.host].address === hosts[host].address).length,
    };
    const made = { ...answer, host, ticket, start: now, end: now + answer.ms, load, endedBefore: ended[host].length };
    requests.push(made);
    inFlight.set(slot.id, made);
    const dies = ticket !== null && deathEvery && random(deathEvery) === 0;
    after(answer.ms, () => {
      inFlight.delete(slot.id);
      ended[host].push(made);
      if (dies) {
        Object.assign(made, { status: null, retryAfterMs: undefined });
        totals.putBack++;
        handedOut.delete(ticket);
        frontier.release(slot.id, null, now);
        return frontier.putBack([ticket], now);
      }
      const { status, ms, retryAfterMs = null } = answer;
      frontier.release(slot.id, { slot: slot.id, status, failure: null, latencyMs: ms, retryAfterMs }, now);
      then();
    });
  }

  const frontier = new Frontier(settings, new Sites(settings), {
    hasRoom: () => true,
    pause() {},
    refuse(ticket, { type }) {
      handOut(ticket);
      finish(ticket.id, type);
    },
    dispatch(ticket, slot) {
      handOut(ticket);
      const answer = hosts[ticket.host].answer(asked[ticket.host]++);
      request(slot, ticket.id, answer, () => finish(ticket.id, answer.status));
    },
    check(host, origin) {
      if (origin.checking) return;
      origin.checking = Promise.resolve();
      const { address, crawlDelayMs = 0 } = hosts[numberOf(host.name)];
      const addresses = [address];
      const open = (closure) => {
        Object.assign(origin, { addresses, closure, checking: null, silences: 0, validUntil: now + 300_000 });
        host.pace.crawlDelayMs = crawlDelayMs;
        frontier.review(host, now);
      };
      const grant = (slot) => request(slot, null, { status: 200, ms: 5 }, () => open(null));
      const deny = (cause) => after(0, () => open({ type: 'deferred', cause, until: now + 300_000 }));
      after(1, () => frontier.addSideRequest(host, { origin, addresses, forRobots: true, grant, deny }, now));
    },
  });

  let isRefilling = false;
  function refill() {
    isRefilling = true;
    const wanted = frontier.hosts.takeRefillRequests();
    const { isSpent } = frontier.budget;
    after(random(8), () => {
      const heads = wanted.flatMap(({ host, held, limit }) =>
        [...queues[numberOf(host)]]
          .filter(({ id, counts }) => !held.includes(id) && !(isSpent && counts))
          .slice(0, limit),
      );
      isRefilling = false;
      frontier.refilled(wanted, { tickets: heads, robots: [] }, now);
    });
  }

  for (let step = 0; Number.isFinite(now); step++) {
    assert(step < MOST_STEPS, 'the frontier never comes to an end');
    if (events[0]?.at <= now) events.shift().run();
    if (frontier.hosts.hasOverflow) {
      frontier.hosts.hasOverflow = false;
      frontier.wake(queuedHosts(hosts.keys()), now);
    }
    frontier.dispatchDue(now);
    if (frontier.hosts.needsRefill && !isRefilling) refill();
    now = Math.min(events[0]?.at ?? Infinity, frontier.nextWakeAt);
  }
  assert(frontier.isIdle, 'the frontier has work, but waits for nothing');
  return { ...totals, tickets, requests, ended, settled, queued: queues.flatMap((queue) => [...queue]) };
}
