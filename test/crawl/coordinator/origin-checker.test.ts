import { expect, test } from 'vitest';
import { OriginChecker } from '../../../src/crawl/coordinator/origin-checker.js';
import { Origin } from '../../../src/crawl/frontier/host.js';

test('a robots.txt that another machine read during an outage is obeyed afterwards', async () => {
  const site = { robots: true, maxCrawlDelay: 60 };
  const checker = new OriginChecker({
    ...{ startedAt: 0, frontier: { review() {} }, changed() {}, warn() {}, fail: expect.fail },
    router: { route: async () => ({ addresses: ['127.0.0.1'] }) },
    settings: { credentials: [], retries: 0, agentName: 'dragline', robotsAgents: [] },
    sites: { isHeldBack: () => false, ofOrigin: () => site, at: () => site },
    readRobots: async () => ({ cause: { reason: 'http', detail: 'HTTP 503' }, retryAfterMs: null }),
  });
  const origin = new Origin('http://a.test');
  const host = { name: 'a.test', pace: { pausedUntil: 0, crawlDelayMs: 0 } };
  await checker.check(host, origin);
  expect(origin.refusal('http://a.test/x')).toMatchObject({ type: 'deferred' });
  origin.robotsRecord = { fetchedAt: Date.now(), body: btoa('User-agent: *\nDisallow: /x') };
  await checker.check(host, origin);
  expect(origin.refusal('http://a.test/x')).toMatchObject({ type: 'barred' });
});
