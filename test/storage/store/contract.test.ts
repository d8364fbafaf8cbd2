import { randomBytes } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Result } from '../../../src/model/batch.js';
import { document, drive, failure, link, onBothDatabases, POLICY, urlOf } from './kit.js';

const GONE: Result = { type: 'gone', status: 404 };
const each = (paths: string[], result: (path: string) => Result) =>
  Object.fromEntries(paths.map((p) => [p, result(p)]));

onBothDatabases('the crawl store', (open) => {
  test('queues a URL once, shallowest first, and leaves out what is held or skipped', async () => {
    const crawl = await drive(await open());
    const skip = { reason: 'scope', detail: null };
    await crawl.commit({ discoveries: [link('deep', { depth: 3 }), link('b'), link('b'), link('out', { skip })] });
    expect(await crawl.queue()).toEqual(['b', 'deep']);
    const { hosts } = await crawl.commit({ discoveries: [link('deep', { depth: 0 }), link('out')] });
    expect(hosts).toMatchObject([{ name: 'a.test', known: 3, queued: 3 }]);
    expect(await crawl.queue()).toEqual(['deep', 'b', 'out']);
    expect(await crawl.queue([0, 2])).toEqual(['b']);
  });

  test('refills several hosts at once, each with its own limit', async () => {
    const { add, store } = await drive(await open());
    await add('1', '2', '3', 'https://b.test/1', 'https://b.test/2');
    const ids = async (held: number[]) => {
      const requests = [
        { host: 'b.test', limit: 5, held: [] },
        { host: 'none', limit: 1, held: [] },
        { host: 'a.test', limit: 2, held },
      ];
      return (await store.refill(requests, false)).tickets.map(({ id }) => id);
    };
    expect(await ids([])).toEqual([3, 4, 0, 1]);
    expect(await ids([0])).toEqual([3, 4, 1, 2]);
    expect((await store.dueHosts(1, 10)).map(({ name }) => name)).toEqual(['b.test']);
  });

  test.each<[string, Result, object]>([
    ['a document', document('x'), { state: 'fetched', wait: 'schedule', counted: 1 }],
    [
      'a redirect',
      { type: 'redirect', status: 301, target: urlOf('z'), permanent: true },
      { state: 'redirected', counted: 0 },
    ],
    ['a 404', GONE, { state: 'gone', detail: 'HTTP 404' }],
    ['a passing failure', failure(500), { state: 'queued', wait: 'retry', dueAt: 2500, attempts: 1 }],
    ['a last failure', failure(null), { state: 'failed', wait: 'next-run' }],
    [
      'a deferral',
      { type: 'deferred', cause: { reason: 'dns', detail: null }, until: 9 },
      { state: 'deferred', dueAt: 9 },
    ],
    ['a ban', { type: 'barred', cause: { reason: 'robots', detail: null } }, { state: 'skipped', reason: 'robots' }],
  ])('%s takes a URL out of the queue', async (_, result, expected) => {
    const crawl = await drive(await open());
    await crawl.add('a');
    await crawl.settle({ a: result });
    expect(await crawl.record('a')).toMatchObject({ band: null, ...expected });
    expect(await crawl.queue()).toEqual([]);
  });

  test('a retry comes back when it is due, and a failed revisit keeps the page', async () => {
    const crawl = await drive(await open());
    await crawl.add('a');
    expect((await crawl.settle({ a: failure(500) })).nextRetryAt).toBe(2500);
    expect((await crawl.store.advance(2499, 0, 10)).moved).toBe(0);
    expect(await crawl.store.advance(2500, 0, 10)).toMatchObject({ moved: 1, nextRetryAt: null });
    await crawl.settle({ a: document('x') });
    await crawl.store.beginRun(POLICY, 3000, true);
    await crawl.store.advance(3000, 3000, 10);
    const { tickets } = await crawl.store.refill([{ host: 'a.test', limit: 1, held: [] }], true);
    expect(tickets).toMatchObject([{ counts: false, prior: { etag: '"1"', position: { documentBytes: 3 } } }]);
    await crawl.settle({ a: failure(null) });
    expect(await crawl.record('a')).toMatchObject({ state: 'fetched', reason: 'http' });
    expect(await crawl.indexed()).toEqual(['a']);
  });

  test('a batch that is committed twice counts once', async () => {
    const crawl = await drive(await open());
    await crawl.add('a');
    const batch = crawl.pack({
      ...(await crawl.outcomesOf({ a: failure(1) })),
      discoveries: [link('b', { share: 1 })],
    });
    const first = await crawl.store.commit([batch, batch]);
    expect((await crawl.store.commit([batch])).counters).toEqual(first.counters);
    expect(first.counters.captures).toBe(1);
    expect([(await crawl.record('a'))?.attempts, (await crawl.record('b'))?.score]).toEqual([1, 1]);
  });

  test('a commit that fails leaves nothing behind', async () => {
    const crawl = await drive(await open());
    const outcomes = [{ urlId: 99, at: 1, result: GONE, capture: null }];
    await expect(crawl.commit({ outcomes, discoveries: [link('a')] })).rejects.toThrow('URL number 99');
    const duplicate = crawl.database.write((sql) =>
      sql.insert(
        'seed',
        [0, 0].map((position) => ({ position, url: 'u', named: 0 })),
      ),
    );
    await expect(duplicate).rejects.toThrow(/unique/i);
    expect(await crawl.database.all('SELECT name FROM writer UNION SELECT url FROM seed')).toEqual([]);
  });

  test('folds duplicates and canonical links, and fills the place of a page that goes', async () => {
    const crawl = await drive(await open());
    await crawl.add('long', 'a', 'print', 'loop1', 'loop2');
    await crawl.settle({ long: document('same'), print: document('p', { canonical: urlOf('a') }) });
    expect(await crawl.indexed()).toEqual(['long', 'print']);
    const loop = {
      loop1: document('1', { canonical: urlOf('loop2') }),
      loop2: document('2', { canonical: urlOf('loop1') }),
    };
    await crawl.settle({ a: document('same'), ...loop });
    expect(await crawl.indexed()).toEqual(['a', 'loop1', 'loop2']);
    await crawl.settle({ a: GONE });
    await crawl.store.endRun(2500, false);
    expect(await crawl.indexed()).toEqual(['long', 'loop1', 'loop2', 'print']);
  });

  test('holds many deletions until they are accepted, and lets a few through', async () => {
    const crawl = await drive(await open());
    const paths = Array.from({ length: 40 }, (_, i) => `p${i}`);
    await crawl.add(...paths);
    await crawl.settle(each(paths, document));
    const loseInNextRun = async (lost: string[]) => {
      await crawl.store.beginRun(POLICY, 3000, true);
      const left = paths.slice(paths.indexOf(lost.at(-1)) + 1);
      const unchanged = { type: 'unchanged', status: 304, etag: null, lastModified: null };
      await crawl.settle({ ...each(lost, () => GONE), ...each(left, () => unchanged) }, 3500);
      await crawl.store.endRun(4000, false);
      return (await crawl.indexed()).length;
    };
    await crawl.store.endRun(2500, false);
    expect(await loseInNextRun(paths.slice(0, 2))).toBe(38);
    expect(await loseInNextRun(paths.slice(2, 30))).toBe(38);
    await crawl.store.endRun(5000, true);
    expect(await crawl.indexed()).toHaveLength(10);
  });

  test('new links wait for their round, and postponed ones for an empty queue', async () => {
    const crawl = await drive(await open(), { rounds: true });
    await crawl.commit({ discoveries: [link('far', { depth: 2 }), link('near')] });
    expect(await crawl.queue()).toEqual([]);
    await crawl.store.beginRound(1);
    expect(await crawl.queue()).toEqual(['near']);
    await crawl.commit({ postponed: [link('map.xml')] });
    expect(await crawl.record('map.xml')).toBeUndefined();
    await crawl.settle({ near: GONE });
    expect(await crawl.record('map.xml')).toMatchObject({ wait: 'round' });
  });

  test('never gives two segments one number, and forgets empty ones', async () => {
    const { store, commit } = await drive(await open());
    expect([await store.openSegment(), await store.openSegment()]).toEqual([1, 2]);
    await commit({ segments: [{ id: 1, committedBytes: 2 ** 33, sealed: false }] });
    await store.sealSegments([2]);
    expect(await store.unsealedSegments()).toEqual([{ id: 1, committedBytes: 2 ** 33, sealed: 0 }]);
    expect(await store.openSegment()).toBe(3);
  });

  test('takes whatever text a site sends', async () => {
    const crawl = await drive(await open());
    const long = randomBytes(4000).toString('hex');
    const odd = 'a"b\\c\'{,}?NULL é😀';
    await crawl.commit({ discoveries: [link(odd), link(`https://${long}/`)], postponed: [link(long)] });
    const facts = { title: 'a\0b\ud800', canonical: urlOf(long), contentType: `text/${long}` };
    await crawl.settle({ [odd]: document(odd, facts), [`https://${long}/`]: failure(0.5) });
    expect(await crawl.indexed()).toEqual([odd]);
    const [known] = await crawl.reader.describe(await crawl.store.lookUp([urlOf(odd)]));
    expect(known?.visit).toMatchObject({
      signature: odd,
      canonical: urlOf(long),
      title: expect.stringMatching(/^a.b/),
    });
    const [row] = await crawl.database.all<{ targets: Uint8Array }>('SELECT targets FROM outlinks');
    expect([...new Float64Array(Uint8Array.from(row?.targets ?? []).buffer)]).toEqual([1, 2 ** 52]);
  });

  test('counters equal recounts after any history', async () => {
    const crawl = await drive(await open());
    const paths = Array.from({ length: 12 }, (_, i) => `https://h${i % 3}.test/${i}`);
    await crawl.add(...paths);
    const results = fc.constantFrom(
      document('x'),
      document('y'),
      document('z', { exclusion: 'noindex' }),
      GONE,
      failure(1),
      failure(null),
    );
    const steps = fc.sample(fc.dictionary(fc.constantFrom(...paths), results), { seed: 8, numRuns: 25 });
    for (const [i, step] of steps.entries()) {
      await crawl.settle(step);
      if (i % 4 === 0) await crawl.store.beginRun(POLICY, 3000, true);
      if (i % 3 === 0) await crawl.store.advance(3000, 3000, 5);
      const recounts = await crawl.database.all<{ name: string; n: number }>(
        `SELECT 'state:' || state AS name, count(*) AS n FROM url GROUP BY state
        UNION ALL SELECT 'wait:' || wait, count(*) FROM url WHERE wait IS NOT NULL GROUP BY wait
        UNION ALL SELECT 'status:' || status, count(*) FROM visit GROUP BY status
        UNION ALL SELECT 'index:' || index_state, count(*) FROM visit WHERE index_state <> 'out' GROUP BY index_state
        UNION ALL SELECT 'queued', count(band) FROM url UNION ALL SELECT 'pages', sum(counted) FROM url
        UNION ALL SELECT 'captures', count(*) FROM capture`,
      );
      const kept = Object.entries(await crawl.reader.counters()).filter(([name]) =>
        /^(state:|wait:|status:|index:|queued|pages|captures)/.test(name),
      );
      expect(Object.fromEntries(kept)).toEqual(
        Object.fromEntries(recounts.filter(({ n }) => n).map(({ name, n }) => [name, n])),
      );
      const wrong = 'SELECT name FROM host h WHERE queued <> (SELECT count(band) FROM url WHERE host_id = h.id)';
      expect(await crawl.database.all(wrong)).toEqual([]);
    }
  });
});
