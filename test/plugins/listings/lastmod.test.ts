import { expect, test } from 'vitest';
import { readSitemap } from '../../../src/formats/sitemap/sitemap.js';
import { datesOf } from '../../../src/plugins/listings/lastmod.js';

function datesAt(lastmod: string, now: string) {
  const body = Buffer.from(`<urlset><url><loc>/a</loc><lastmod>${lastmod}</lastmod></url></urlset>`);
  return datesOf(readSitemap(body, { maxBytes: 1000 }).entries[0], 'map', Date.parse(now));
}

test.each([
  ['2024-03-01', '2024-03-02T12:00Z'],
  ['2024-03-01+02:00', '2024-03-02T12:00Z'],
  ['1 Mar 2024', '2024-03-02T12:00Z'],
  ['2024-02', '2024-03-01T12:00Z'],
  ['2023', '2024-01-01T12:00Z'],
  ['2024-03-01T10:00Z', '2024-03-01T10:00Z'],
])('an edit dated %s may be as late as %s', (lastmod, latest) => {
  expect(datesAt(lastmod, '2024-06-01')).toEqual({ modifiedAt: Date.parse(latest) });
});

test('a date that has not ended everywhere is open, and one that has begun nowhere is ignored', () => {
  expect(datesAt('2024-03-02', '2024-03-01T11:00Z')).toEqual({
    modifiedAt: Date.parse('2024-03-01T10:00Z'),
    notes: { openDate: { endsAt: Date.parse('2024-03-03T12:00Z'), sitemap: 'map' } },
  });
  expect(datesAt('2099-01-01', '2024-03-01')).toEqual({});
});
