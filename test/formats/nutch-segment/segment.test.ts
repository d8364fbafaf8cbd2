import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { findNutchSegments, readNutchSegment } from '../../../src/formats/nutch-segment/segment.js';
import { collect, exchangesOf, scratchFolder } from '../warc/files.js';
import { content, contentFile, crawlDatum, sequenceFile, writeSegment } from './writer.js';

const scratch = scratchFolder();
const read = (folders) => collect(readNutchSegment(findNutchSegments(writeSegment(scratch.path(), folders))[0]));
const url = 'http://example.com/';

it('finds one segment, a folder of them, or those of a Nutch crawl folder', () => {
  const crawl = scratch.path();
  const fetched = writeSegment(join(crawl, 'segments/20200101000000'), { content: contentFile([]) }, 'part-r-00000');
  const generated = join(crawl, 'segments/20200102000000');
  mkdirSync(join(generated, 'crawl_generate'), { recursive: true });
  mkdirSync(join(crawl, 'content'));
  const both = [
    { path: fetched, parts: ['part-r-00000'] },
    { path: generated, parts: [] },
  ];
  expect(findNutchSegments(fetched)).toEqual([both[0]]);
  expect(findNutchSegments(join(crawl, 'segments'))).toEqual(both);
  expect(findNutchSegments(crawl)).toEqual(both);
  expect(findNutchSegments(scratch.path())).toEqual([]);
  expect(findNutchSegments(scratch.file('.warc', []))).toEqual([]);
});

it("drops Nutch's own keys and makes the headers match the decoded body", async () => {
  const metadata = {
    _ip_: '192.0.2.1',
    _fst_: '33',
    'nutch.crawl.score': '1.0',
    Date: 'Thu, 01 Jan 2015 00:00:00 GMT',
    'Content-Encoding': 'gzip',
    'Content-Length': '25',
    Link: ['a', 'b'],
    _request_: 'GET / HTTP/1.0\r\nAccept: */*\r\n\r\n',
  };
  expect(await read({ content: contentFile([{ url, body: 'plain', metadata }]) })).toMatchObject([
    {
      mediaType: 'text/html',
      exchange: {
        url,
        status: 200,
        address: '192.0.2.1',
        fetchedAt: Date.UTC(2015, 0),
        truncated: null,
        payload: Buffer.from('plain'),
        requestHeaders: [['Accept', '*/*']],
        headers: [
          ['Date', metadata.Date],
          ['X-Crawler-Content-Encoding', 'gzip'],
          ['X-Crawler-Content-Length', '25'],
          ['Link', 'a'],
          ['Link', 'b'],
          ['Content-Length', '5'],
        ],
      },
    },
  ]);
});

it('takes the time and status from crawl_fetch, passing over entries that are no fetch', async () => {
  const pages = ['a', 'c', 'd'].map((name) => ({
    url: url + name,
    metadata: { _fst_: '35', 'nutch.fetch.time': '9' },
  }));
  const fetches = [
    ['a', 67, 1],
    ['a', 36, 2],
    ['b', 37, 3],
    ['d', 37, 4, '410'],
  ].map(([name, ...datum]) => [url + name, crawlDatum(...datum)]);
  const items = await read({ content: contentFile(pages), crawl_fetch: sequenceFile('crawl.CrawlDatum', fetches) });
  expect(exchangesOf(items).map(({ status, fetchedAt }) => [status, fetchedAt])).toEqual([
    [301, 2],
    [302, 9],
    [410, 4],
  ]);
});

it('marks a body that Nutch cut', async () => {
  const pages = [
    { url, body: 'abc', metadata: { 'Content-Length': '900' } },
    { url, metadata: { 'http.content.truncated': 'true', 'http.content.truncated.reason': 'time' } },
  ];
  expect(exchangesOf(await read({ content: contentFile(pages) })).map(({ truncated }) => truncated)).toEqual([
    'length',
    'time',
  ]);
});

it('reads the Content of Nutch 0.9', async () => {
  const file = sequenceFile('protocol.Content', [[url, content({ url, body: 'old' }, true)]], { compression: 'none' });
  expect(await read({ content: file })).toMatchObject([{ exchange: { url, payload: Buffer.from('old') } }]);
});

it.each([
  [/SnappyCodec" is not supported/, contentFile([{ url }], { codec: 'SnappyCodec' })],
  [/found "org.apache.nutch.parse.ParseText"/, sequenceFile('parse.ParseText', [])],
  [/not a Hadoop SequenceFile/, []],
])('refuses a file with %s', async (message, file) => {
  expect(await read({ content: file })).toMatchObject([
    { damage: { offset: 0, message: expect.stringMatching(message) } },
  ]);
});
