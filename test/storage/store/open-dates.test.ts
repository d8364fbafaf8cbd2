import { expect, test } from 'vitest';
import { document, drive, link, onBothDatabases } from './kit.js';

const HOUR = 3_600_000;
const endsAt = 36 * HOUR;
const listed = (path: string, sitemap = 'map') =>
  link(path, { via: 'sitemap', inSitemap: true, modifiedAt: -14 * HOUR, notes: { openDate: { endsAt, sitemap } } });

onBothDatabases("a sitemap's date without a time", (open) => {
  test('keeps a page due until that date has ended everywhere, and no longer', async () => {
    const crawl = await drive(await open());
    const dueHours = async () =>
      Promise.all(['linked', 'unlinked'].map(async (path) => (await crawl.record(path)).dueAt / HOUR));
    const fetchAt = (hours: number) => crawl.settle({ linked: document('a'), unlinked: document('b') }, hours * HOUR);
    await crawl.add('linked');
    await crawl.settle({ linked: document('a') }, 9 * HOUR);
    await crawl.commit({ discoveries: [listed('linked'), listed('unlinked'), listed('linked', 'another map')] });
    expect(await crawl.queue()).toEqual(['unlinked']);
    await crawl.settle({ unlinked: document('b') }, 10 * HOUR);
    expect(await dueHours()).toEqual([33, 34]);

    await crawl.commit({ discoveries: [listed('linked'), listed('unlinked')] });
    expect(await crawl.queue()).toEqual(['linked', 'unlinked']);
    await fetchAt(34);
    expect(await dueHours()).toEqual([36, 36]);
    await fetchAt(37);
    await crawl.commit({ discoveries: [link('linked', { inSitemap: true, modifiedAt: endsAt })] });
    expect(await dueHours()).toEqual([37 + 720, 37 + 720]);
  });
});
