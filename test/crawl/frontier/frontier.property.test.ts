import { describe, expect, test } from 'vitest';
import { propertyRuns } from '../../support/property.js';
import { randomOf } from '../../support/random.js';
import { type Answer, type Request, simulate } from './simulation.js';

const { numRuns, seed: firstSeed } = propertyRuns(150);

function randomWorld(seed: number) {
  const random = randomOf(seed);
  const pick = <Value>(...values: Value[]) => values[random(values.length)];
  const faulty = (): Partial<Answer> =>
    pick(
      { status: 301 },
      { status: 404 },
      { status: 500 },
      { status: null },
      { status: 429 },
      {
        status: 503,
        retryAfterMs: pick(300, 5000, 90_000, 500_000),
      },
    );
  const hosts = Array.from({ length: 1 + random(8) }, () => {
    const [faultEvery, slowestMs] = [pick(1, 3, 10, 1000), pick(5, 100, 3000)];
    return {
      address: `192.0.2.${random(3)}`,
      pages: 1 + random(50),
      scripts: random(4),
      crawlDelayMs: pick(0, 0, 0, 2000),
      answer: () => ({ status: 200, ms: 1 + random(slowestMs), ...(random(faultEvery) === 0 && faulty()) }),
    };
  });
  const settings = {
    delay: pick(0, 0, 0.05, 1),
    concurrency: pick(1, 3, 8, 64),
    hostConcurrency: pick(1, 2, 6),
    addressConcurrency: pick(1, 2, 4),
    order: pick('bfs', 'bfs', 'score'),
    ...(random(2) === 0 && { maxPages: 1 + random(80) }),
  };
  return { seed, settings, hosts, deathEvery: pick(0, 5, 40), foundLater: pick(0, 0.5, 0.9) };
}

describe('in random crawls with faulty hosts and dying workers', () => {
  let crawls: (ReturnType<typeof randomWorld> & ReturnType<typeof simulate>)[];
  const all = () => {
    crawls ??= Array.from({ length: numRuns }, (_, n) => randomWorld(firstSeed + n)).map((world) => {
      try {
        return { ...world, ...simulate(world) };
      } catch (cause) {
        throw new Error(`In the world of seed ${world.seed}`, { cause });
      }
    });
    return crawls;
  };
  /** `slack` is how far a request kept from a limit. None may pass it, and some must reach it. */
  const expectTight = (slack: (request: Request, crawl: (typeof crawls)[number]) => number, within = 0) => {
    const closest = all()
      .flatMap((crawl) =>
        crawl.requests.map((request) => ({ seed: crawl.seed, request, slack: slack(request, crawl) })),
      )
      .reduce((a, b) => (b.slack < a.slack ? b : a));
    expect(closest.slack, JSON.stringify(closest)).toBeGreaterThanOrEqual(0);
    expect(closest.slack).toBeLessThanOrEqual(within);
  };
  const endedBefore = ({ host, endedBefore }: Request, { ended }): Request[] => ended[host].slice(0, endedBefore);
  const restBefore = (request: Request, crawl) => {
    const earlier = crawl.requests.slice(0, crawl.requests.indexOf(request));
    const lastStart = earlier.findLast(({ host }) => host === request.host)?.start ?? -Infinity;
    return request.start - Math.max(lastStart, endedBefore(request, crawl).at(-1)?.end ?? -Infinity);
  };

  test('a host rests for the delay after each request starts or ends', () => {
    expectTight((request, crawl) => restBefore(request, crawl) - (crawl.settings.delay * 1000 || -Infinity), 1);
  });

  test('Crawl-delay is kept, on one connection', () => {
    expectTight(
      (request, crawl) => restBefore(request, crawl) - (crawl.hosts[request.host].crawlDelayMs || -Infinity),
      1,
    );
    expectTight(({ host, load }, { hosts }) => (hosts[host].crawlDelayMs ? 1 - load.host : Infinity));
  });

  test('Retry-After holds the whole host', () => {
    const pauseEnd = ({ end, retryAfterMs = -Infinity }: Request) => end + retryAfterMs;
    expectTight((request, crawl) => request.start - Math.max(...endedBefore(request, crawl).map(pauseEnd)));
  });

  test('connections stay within the limits of the crawl, the host and the address', () => {
    // A limit of one is reached by any request, so the others are looked at by themselves.
    for (const applies of [(limit) => limit === 1, (limit) => limit > 1]) {
      const under = (limit: number, load: number) => (applies(limit) ? limit - load : Infinity);
      expectTight(({ load }, { settings }) => under(settings.concurrency, load.all));
      expectTight(({ load }, { settings }) => under(settings.hostConcurrency, load.host));
      expectTight(({ load }, { settings }) =>
        under(Math.max(settings.addressConcurrency, settings.hostConcurrency), load.address),
      );
    }
  });

  test('the page limit is met exactly, and nothing else is left in the queue', () => {
    for (const { seed, settings, pages, queued } of all()) {
      expect(pages, `seed ${seed}`).toBeLessThanOrEqual(settings.maxPages ?? Infinity);
      const owed = queued.filter(({ counts }) => !counts || pages !== settings.maxPages);
      expect(owed, `seed ${seed}`).toEqual([]);
    }
    expect(all().filter(({ queued }) => queued.length > 0).length).toBeGreaterThan(numRuns / 10);
  });

  test('each request for a ticket is settled or put back, once', () => {
    for (const { seed, requests, settled, putBack } of all()) {
      const answered = [...settled.values()].filter((result) => typeof result !== 'string');
      expect(requests.filter(({ ticket }) => ticket !== null).length, `seed ${seed}`).toBe(answered.length + putBack);
    }
    expect(all().filter(({ putBack }) => putBack > 0).length).toBeGreaterThan(numRuns / 10);
  });
});

const healthy = (address: string, pages: number, ms = 20) => ({ address, pages, answer: () => ({ status: 200, ms }) });
const forPages = (requests: Request[]) => requests.filter(({ ticket }) => ticket !== null);
const waits = (requests: Request[]) => requests.slice(1).map(({ start }, n) => start - requests[n].end);

describe('no host starves', () => {
  test.each([
    ['one connection', { concurrency: 1 }, (n) => `192.0.2.${n}`],
    ['three connections', { concurrency: 3, hostConcurrency: 4 }, (n) => `192.0.2.${n}`],
    ['one connection to their address', { addressConcurrency: 1, hostConcurrency: 1 }, () => '192.0.2.1'],
    ['four connections to their address', { addressConcurrency: 4, hostConcurrency: 4 }, () => '192.0.2.1'],
  ])('when ten share %s', (_, limits, addressOf) => {
    const hosts = Array.from({ length: 10 }, (_, n) => healthy(addressOf(n), 100));
    const { ended } = simulate({ seed: firstSeed, settings: { delay: 0, ...limits }, hosts });
    const firstDoneAt = Math.min(...ended.map((requests) => requests.at(-1).end));
    const progress = ended.map((requests) => requests.filter(({ end }) => end <= firstDoneAt).length);
    expect(Math.min(...progress), String(progress)).toBeGreaterThan(80);
  });

  test('behind one that is slow, and one that has asked for a pause', () => {
    const pausing = { ...healthy('192.0.2.1', 3), answer: () => ({ status: 429, ms: 1, retryAfterMs: 60_000 }) };
    const hosts = [pausing, healthy('192.0.2.1', 3, 60_000), healthy('192.0.2.1', 100)];
    const { ended } = simulate({ seed: firstSeed, settings: { delay: 0, concurrency: 2, hostConcurrency: 1 }, hosts });
    expect(ended[2].at(-1).end).toBeLessThan(3000);
  });
});

describe('back-off', () => {
  const answering = (statuses: number[], pages: number, settings = {}) => {
    const hosts = [{ address: '192.0.2.1', pages, answer: (n) => ({ status: statuses[n] ?? 200, ms: 10 }) }];
    const crawl = simulate({ seed: firstSeed, settings: { delay: 0, hostConcurrency: 1, ...settings }, hosts });
    return { requests: forPages(crawl.requests), results: [...crawl.settled.values()] };
  };
  // Each wait has a millisecond more, for the step of the clock.

  test('doubles with each 429 or 503, and halves with each good answer, but not with an error', () => {
    const { requests } = answering([429, 503, 429, 500, 200, 404], 11);
    expect(waits(requests)).toEqual([501, 1001, 2001, 2001, 1001, 501, 251, 126, 63.5, 0]);
  });

  test('starts from twice the delay, stops at 30 s, and defers the host after seven in a row', () => {
    const { requests, results } = answering(Array(10).fill(429), 10, { delay: 1 });
    expect(waits(requests)).toEqual([2001, 4001, 8001, 16_001, 30_001, 30_001]);
    expect(results).toEqual([...Array(7).fill(429), ...Array(3).fill('deferred')]);
  });

  test('counts refusals that were under way together as one, and drops to one connection', () => {
    const { requests } = answering([429, 429, 429, 429], 20, { hostConcurrency: 4 });
    expect(requests.slice(0, 10).map(({ load }) => load.host)).toEqual([1, 2, 3, 4, 1, 1, 1, 1, 1, 2]);
    expect(waits(requests)[3]).toBe(501);
  });

  test('does not stay for a Retry-After of over two minutes', () => {
    const hosts = [{ address: '192.0.2.1', pages: 3, answer: () => ({ status: 503, ms: 1, retryAfterMs: 121_000 }) }];
    const { settled } = simulate({ seed: firstSeed, settings: { delay: 0, hostConcurrency: 1 }, hosts });
    expect([...settled.values()]).toEqual([503, 'deferred', 'deferred']);
  });
});

test.each([
  [64, 1000],
  [700, 1400],
])('with %i connections and slow commits, a kill can cost %i pages', (concurrency, most) => {
  const hosts = Array.from({ length: 50 }, (_, n) => healthy(`192.0.2.${n}`, 32, 1));
  const crawl = simulate({ seed: 1, settings: { delay: 0, concurrency }, hosts, commitMs: 100_000 });
  expect([crawl.mostUnsettled, crawl.pages]).toEqual([most, 1600]);
});
