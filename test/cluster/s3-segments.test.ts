import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { Patience } from '../../src/model/patience.js';
import { openSegmentPlace } from '../../src/runtime/cluster-segments.js';
import { LocalSegments } from '../../src/segments/local.js';
import { scratch } from '../support/cli.js';
import { describeWith } from '../support/services.js';
import { s3Place, stubEnvironment } from './servers.js';

test('a session token is sent and signed, and named when it is refused', async () => {
  const asked: IncomingHttpHeaders[] = [];
  const server = createServer(({ headers }, response) => asked.push(headers) && response.writeHead(400).end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  stubEnvironment({ AWS_ACCESS_KEY_ID: 'id', AWS_SECRET_ACCESS_KEY: 'key', AWS_SESSION_TOKEN: 'hunter2' });
  const place = await openSegmentPlace(`s3://bucket/x?endpoint=${endpoint}`, new Patience());
  const { message } = await place.claim('crawl').catch((error) => error);
  expect(message).toContain('AWS_SESSION_TOKEN has not expired');
  expect(message).not.toContain('hunter2');
  expect(asked).toMatchObject([
    {
      'x-amz-security-token': 'hunter2',
      authorization: expect.stringMatching(/SignedHeaders=\S*;x-amz-security-token/),
    },
  ]);
});

describeWith('s3', 'segments in S3', () => {
  test('take a large file in parts, read any range of it, and say what is missing', async () => {
    const place = await s3Place();
    stubEnvironment(place.env);
    const { segments } = await openSegmentPlace(`${place.segments}/ü b`, new Patience());
    const bytes = randomBytes(17 << 20);
    const local = new LocalSegments(scratch());
    const writer = await local.create(1);
    await writer.append([bytes]).finally(() => writer.close());
    await segments.copyFrom?.(local, 1, bytes.length).finally(() => local.close());

    expect(await place.sizes()).toEqual({ 'ü b/000001.warc.gz': bytes.length });
    for (const [start, length] of [
      [0, 1],
      [(512 << 10) - 5, 10],
      [15 << 20, 2 << 20],
      [bytes.length - 3, 3],
    ] as const)
      expect(bytes.subarray(start, start + length).equals(await segments.read(1, start, length))).toBe(true);
    await segments.truncate(1, 100);
    expect(await segments.size(1)).toBe(100);
    await expect(segments.read(1, 90, 20)).rejects.toThrow('cut short');
    await segments.remove(1);
    expect(await segments.size(1)).toBeNull();
    await expect(segments.read(1, 0, 1)).rejects.toThrow('is missing');
  });
});
