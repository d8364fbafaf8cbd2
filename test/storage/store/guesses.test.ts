import { expect, test } from 'vitest';
import type { Discovery, Result } from '../../../src/model/batch.js';
import { type GuessRefusal, needsBudget } from '../../../src/storage/policy/guesses.js';
import { drive, link, onBothDatabases, POLICY, urlOf } from './kit.js';

const OVER_BUDGET: GuessRefusal = { type: 'barred', cause: { reason: 'guess-budget', detail: null } };
const PUT_OFF: GuessRefusal = { ...OVER_BUDGET, laterBand: 300 };
const GONE: Result = { type: 'gone', status: 404 };
const NOFOLLOW = { reason: 'nofollow', detail: null };
const guess = (path: string, rest: Partial<Discovery> = {}) => link(path, { guess: true, via: 'script-auto', ...rest });
const movesTo = (path: string): Result => ({ type: 'redirect', status: 301, target: urlOf(path), permanent: true });
const hop = (path: string) => guess(path, { via: 'redirect', notes: { hops: 1 } });

onBothDatabases('guesses in the store', (open) => {
  async function withGuesses(...paths: string[]) {
    const crawl = await drive(await open());
    const see = (...discoveries: Discovery[]) => crawl.commit({ discoveries });
    await see(...paths.map((path) => guess(path)));
    const unbudgeted = async () => {
      const { tickets } = await crawl.store.refill([{ host: 'a.test', limit: 100, held: [] }], false);
      return tickets.filter((ticket) => !needsBudget(ticket)).map(({ url }) => url.slice(15));
    };
    return { ...crawl, see, unbudgeted };
  }

  test('a link, a sitemap entry or a redirect frees a guess from the budget, before or after its refusal', async () => {
    const sightings = { link, entry: (path: string) => link(path, { inSitemap: true }), hop };
    const cases = Object.entries(sightings).flatMap(([name, sighting]) =>
      [OVER_BUDGET, PUT_OFF].flatMap((result, i) =>
        [true, false].map((isFirst) => ({ path: `${name}-${i}-${isFirst}`, sighting, result, isFirst })),
      ),
    );
    const crawl = await withGuesses(...cases.map(({ path }) => path));
    for (const { path, sighting, result, isFirst } of cases) {
      if (isFirst) await crawl.see(sighting(path));
      const { hosts } = await crawl.settle({ [path]: result });
      const woken = isFirst ? hosts : (await crawl.see(sighting(path))).hosts;
      expect(woken, path).toHaveLength(1);
      expect(await crawl.record(path), path).toMatchObject({ state: 'queued', reason: null, band: 1 });
    }
    expect(await crawl.unbudgeted()).toEqual(cases.map(({ path }) => path));
  });

  test('another guess does not, nor a link that is not to be followed', async () => {
    const crawl = await withGuesses('a', 'b');
    await crawl.settle({ a: OVER_BUDGET, b: PUT_OFF });
    await crawl.see(guess('a'), link('a', { skip: NOFOLLOW }), link('b', { skip: NOFOLLOW }));
    expect(await crawl.queue()).toEqual(['b']);
    expect(await crawl.unbudgeted()).toEqual([]);
  });

  test('a link confirms the whole chain of redirects, also under a ticket that is older than the link', async () => {
    const crawl = await withGuesses('a', 'x');
    await crawl.commit({ ...(await crawl.outcomesOf({ a: movesTo('b') })), discoveries: [hop('b')] });
    await crawl.commit({ ...(await crawl.outcomesOf({ b: movesTo('c') })), discoveries: [hop('c')] });
    expect(await crawl.record('c')).toMatchObject({ guess: 1 });
    await crawl.add('a', 'x');
    await crawl.commit({ ...(await crawl.outcomesOf({ x: movesTo('y') })), discoveries: [hop('y')] });
    for (const path of ['b', 'c', 'y']) expect(await crawl.record(path), path).toMatchObject({ guess: 0 });
  });

  test('a wrong guess is asked for again when a later run finds a link to it', async () => {
    const crawl = await withGuesses('now', 'later');
    await crawl.settle({ now: GONE, later: GONE });
    await crawl.add('now');
    expect(await crawl.record('now')).toMatchObject({ guess: 0, band: null, wait: 'schedule' });
    await crawl.store.endRun(3000, false);
    await crawl.store.beginRun(POLICY, 4000, false);
    await crawl.add('later');
    expect(await crawl.queue()).toEqual(['later']);
  });

  test('a run takes up what an older crawl holds as over the budget in spite of a link or a redirect', async () => {
    const crawl = await withGuesses('linked', 'source', 'target', 'wrong');
    await crawl.settle({ linked: OVER_BUDGET, source: movesTo('target'), target: OVER_BUDGET, wrong: OVER_BUDGET });
    await crawl.database.write((statements) => statements.run('UPDATE url SET guess = 0 WHERE id = 0'));
    await crawl.store.beginRun(POLICY, 4000, false);
    expect(await crawl.queue()).toEqual(['linked', 'target']);
    expect(await crawl.unbudgeted()).toEqual(['linked', 'target']);
  });
});
