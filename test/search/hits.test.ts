import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { OutageRetry } from '../../src/model/outage-retry.js';
import { findHits } from '../../src/search/hits.js';
import { parseQuery } from '../../src/search/query.js';
import { S3Segments } from '../../src/storage/segments/s3.js';
import { S3Bucket } from '../../src/storage/segments/s3-bucket.js';
import { storedCrawl } from './feed/stored-crawl.js';

/** One hit, whose segment is in an S3 server that gives every request the same answer. */
async function searchWith(status: number, secret = 'secret') {
  const server = createServer((_, response) => response.writeHead(status, { 'content-length': 4 }).end('junk'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('AWS_ACCESS_KEY_ID', 'key').stubEnv('AWS_SECRET_ACCESS_KEY', secret);
  const url = `s3://bucket/web?region=us-east-1&endpoint=http://127.0.0.1:${server.address().port}`;
  const segments = new S3Segments(new S3Bucket(url, Object.assign(new OutageRetry(), { timeoutMs: 0 })));
  const { storage, idOf } = await storedCrawl({ '/': { title: 'Front', text: 'word' } });
  const index = { find: async () => ({ total: 1, best: [{ urlId: await idOf('/'), score: 1 }] }) };
  return findHits({ database: storage.database, segments }, index, parseQuery('word'), { offset: 0, limit: 10 });
}

test.each([
  ['wrong keys', 403, 'secret', 'Check AWS_ACCESS_KEY_ID'],
  ['missing keys', 200, '', 'needs the variables AWS_ACCESS_KEY_ID'],
  ['an outage', 503, 'secret', 'Cannot use s3://bucket/web/000001.warc.gz'],
])('a search fails on %s of the segment store', async (_, status, secret, message) => {
  await expect(searchWith(status, secret)).rejects.toThrow(message);
});

test.each([
  ['missing', 404],
  ['damaged', 200],
])('a %s segment in S3 costs only the snippet', async (_, status) => {
  expect((await searchWith(status)).hits).toMatchObject([{ title: 'Front', snippet: '' }]);
});
