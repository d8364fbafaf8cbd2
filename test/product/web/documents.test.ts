import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { docx, paragraph, pdf } from '../../formats/documents/files.js';
import { page, redirect, serveSite, typed } from '../../support/site.js';
import { configuredCrawl } from './kit.js';

test('documents get a title, a language and whole words, and one with no text says so', async () => {
  const german = 'Der Hafen ist im Winter geschlossen, und alle Boote müssen bis Ende Oktober aus dem Wasser sein.';
  const file = (body: Uint8Array) => typed('application/octet-stream', body);
  const site = await serveSite({
    '/': page(
      'Hafen',
      `<p>${german}</p><a href="/download?id=1">Travel policy</a> <a href="/tides.xls">Download</a>
      <a href="/scan.pdf">Scan</a> <a href="/stamped.pdf">Stamped</a> <a href="/jobs.pdf">Jobs</a>`,
    ),
    '/download?id=1': redirect(302, '/store/81'),
    '/store/81': file(docx(paragraph('Book trains.'), { '[Content_Types].xml': '' })),
    '/tides.xls': file(readFileSync('test/fixtures/documents/tides.xls')),
    '/scan.pdf': file(pdf({ stream: '0 0 9 9 re f' })),
    '/stamped.pdf': file(pdf({ stream: '0 0 9 9 re f BT /F1 9 Tf 9 99 Td (1) Tj ET' })),
    '/jobs.pdf': file(
      pdf({ stream: 'BT /F1 9 Tf 9 99 Td (An inter-) Tj 0 -9 Td (national, sea-) Tj 0 -9 Td (going job) Tj ET' }),
    ),
  });
  const crawl = configuredCrawl({ seeds: [`${site.origin}/`] });
  await crawl.run();
  const rows = new Map((await crawl.rows()).map((row) => [row.url.slice(site.origin.length), row]));
  expect(rows.get('/').language).toBe('de');
  expect(rows.get('/store/81')).toMatchObject({ title: 'Travel policy', language: '' });
  expect(rows.get('/tides.xls').title).toBe('tides.xls');
  const [why, wet, found] = await Promise.all([
    crawl.command('why', '/scan.pdf'),
    crawl.command('export', '--format', 'wet', '--out', `${crawl.dir}.wet`),
    crawl.command('search', '"international" "sea-going" "seagoing"', '--json'),
  ]);
  for (const { stdout } of [why, await crawl.command('why', '/stamped.pdf')])
    expect(stdout).toContain('the document has no text');
  expect([wet.code, readFileSync(`${crawl.dir}.wet`, 'utf8')]).toEqual([
    0,
    expect.stringContaining('WARC-Identified-Content-Language: de\r\n'),
  ]);
  expect(JSON.parse(found.stdout).total).toBe(1);
});
