import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fingerprintOf } from '../../src/formats/url/fingerprint.js';
import type { Result } from '../../src/model/batch.js';
import { cutShapesOf, shapeRefusal } from '../../src/storage/shapes/cut.js';
import { fitsPattern, viewShapeOf } from '../../src/storage/shapes/pattern.js';
import { document, drive, link, onBothDatabases, POLICY, urlOf } from './store/kit.js';

test.each([
  ['wiki/Green_tea', 'index.php?title=Green_tea&action=edit&section=12', 'index.php?title=*&action=edit&section=*'],
  ['wiki/Help:Green_tea', 'login?returnto=Help%3AGreen+tea', 'login?returnto=*'],
  ['wiki/Th%C3%A9/Vert', 'wiki/Special:Links/Th%C3%A9/Vert', 'wiki/special:links/*'],
  ['2024/05/tea/', '2024/05/tea/?replytocom=7', '*/?replytocom=*'],
  ['doku.php?id=tea', 'doku.php?id=tea&do=revisions', 'doku.php?id=*&do=revisions'],
  ['docs/tea.html', 'print/tea?key=9f3a77c01b', 'print/*?key=*'],
  ['wiki/Tea', 'wiki/Teapot', undefined],
  ['news/', 'item/17', undefined],
  ['tag/tea/', 'tag/tea/page/2/', undefined],
  ['tag/tea', 'tag/tea?page=2', undefined],
  ['', 'tea?action=edit', undefined],
])('on /%s, /%s has the shape %s', (referrer, url, pattern) => {
  expect(viewShapeOf(urlOf(url), urlOf(referrer))?.pattern).toBe(pattern && urlOf(pattern));
});

test('a URL fits its own shape', () => {
  const target = fc.string({ unit: fc.constantFrom(...'ab1/?=&*%_.+é'), maxLength: 14 });
  const fits = fc.property(target, target, (one, other) => {
    const shape = viewShapeOf(urlOf(other + one), urlOf(one));
    return !shape || fitsPattern(urlOf(other + one), shape.pattern);
  });
  fc.assert(fits, { seed: 1, numRuns: 2000 });
});

onBothDatabases('shapes', (open) => {
  const names = Array.from('abcdefghijklmnop', (letter) => `tea-${letter}`);
  const views = names.map((name) => `${name}?do=edit`);
  const linking = (...paths: string[]) => Float64Array.from(paths.map(urlOf), fingerprintOf);
  const noindex = (...paths: string[]) => document('form', { exclusion: 'noindex', outlinks: linking(...paths) });

  /** Ten of sixteen views have been fetched, and have given these answers. */
  async function wiki(answer: (i: number) => Result = (i) => noindex(names[i], 'help')) {
    const crawl = await drive(await open(), { learnShapes: true });
    await crawl.add(...names, 'help', 'orphan');
    await crawl.settle(Object.fromEntries([...names, 'help'].map((name) => [name, document(name)])));
    await crawl.commit({ discoveries: views.map((view, i) => link(view, { referrerId: i })) });
    await crawl.settle(Object.fromEntries(views.slice(0, 10).map((view, i) => [view, answer(i)])));
    const shapes = async () => cutShapesOf((await crawl.database.all<never>('SELECT * FROM host'))[0]);
    const refuse = async (...paths: string[]) => {
      const cause = { reason: 'noindex-shape', detail: urlOf('*?do=edit') };
      await crawl.settle(Object.fromEntries(paths.map((path) => [path, { type: 'barred', cause } as const])));
    };
    return { ...crawl, shapes, refuse };
  }

  test('a shape is cut, tried again by the next run, and taken back when one of its pages is indexable', async () => {
    const crawl = await wiki();
    expect(await crawl.shapes()).toEqual({ [urlOf('*?do=edit')]: [] });
    await crawl.commit({ discoveries: [link(views[15], { inSitemap: true })] });
    await crawl.refuse(...views.slice(10));
    expect(await crawl.queue()).toEqual(['orphan', views[15]]);

    await crawl.store.endRun(3000, false);
    await crawl.store.beginRun({ ...POLICY, learnShapes: true }, 4000, false);
    const { tickets } = await crawl.store.refill([{ host: 'a.test', limit: 100, held: [] }], false);
    const shapes = (await crawl.shapes()) ?? {};
    expect(tickets.map((ticket) => shapeRefusal(ticket, shapes))).toEqual(Array(5).fill(null));

    const [, trial, other] = await crawl.queue();
    await crawl.settle({ [other]: noindex('help') }, 5000);
    expect(await crawl.database.all('SELECT url_id FROM visit WHERE change_run = 2')).toEqual([]);
    await crawl.settle({ [trial]: document('real') }, 5000);
    expect(await crawl.shapes()).toBeNull();
    await crawl.refuse(views[0]);
    expect((await crawl.queue()).sort()).toEqual([
      'orphan',
      ...views.filter((view) => view !== trial && view !== other),
    ]);
  });

  test.each<[string, Result]>([
    ['an indexable page', document('real')],
    ['a page that is only followed', document('real', { exclusion: 'follow-only' })],
    ['a redirect', { type: 'redirect', status: 302, target: urlOf('orphan'), permanent: false }],
    ['a link of its own', noindex('orphan')],
    ['a link of its own to a known page', noindex(names[12])],
  ])('%s keeps it', async (_, result) => {
    const crawl = await wiki((i) => (i === 4 ? result : noindex(names[i], 'help')));
    expect(await crawl.shapes()).toBeNull();
  });
});
