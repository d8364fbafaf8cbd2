import fc from 'fast-check';
import { expect, it } from 'vitest';
import { encodeRequestHead } from '../../../src/formats/warc/http-message.js';
import { decodeExchange, decodeRecord } from '../../../src/formats/warc/read.js';
import { warcDate } from '../../../src/formats/warc/record.js';
import { DraglineError } from '../../../src/model/errors.js';
import { requestTarget } from '../../../src/model/request-target.js';
import { propertyRuns } from '../../support/property.js';
import { anyExchange, capture, sampleExchange } from './samples.js';

it('reads back every exchange that it wrote', () => {
  fc.assert(
    fc.property(anyExchange, (exchange) => {
      const { request, response } = capture(exchange);
      expect(decodeExchange(response, request)).toEqual(exchange);
    }),
    propertyRuns(200),
  );
});

it('lets no header text add a line or reach the payload', () => {
  const text = fc.string({
    unit: fc.constantFrom('\r', '\n', '\0', '\u010a', '\u010d', ':', ' ', '\t', 'a', '\ud800'),
  });
  fc.assert(
    fc.property(text, fc.array(fc.tuple(text, text)), (odd, headers) => {
      const changes = { url: `http://example.com/${odd}`, statusText: odd, protocol: odd, method: odd };
      const exchange = sampleExchange({ ...changes, address: `1${odd}`, headers, requestHeaders: headers });
      const { request, response } = capture(exchange);
      const read = decodeExchange(response, request);
      expect(read.payload).toEqual(exchange.payload);
      expect([read.headers.length, read.requestHeaders.length]).toEqual([headers.length, headers.length]);
      expect(decodeRecord(response).fields.size).toBe(8);
    }),
    propertyRuns(200),
  );
});

it('reports a cut member, or one with a changed byte, as damage', () => {
  fc.assert(
    fc.property(anyExchange, fc.nat(), (exchange, place) => {
      const member = Buffer.from(capture(exchange).response);
      expect(() => decodeExchange(member.subarray(0, place % member.length))).toThrow(DraglineError);
      member[10 + (place % (member.length - 10))] ^= 0xff;
      expect(() => decodeExchange(member)).toThrow(DraglineError);
    }),
    propertyRuns(200),
  );
});

it.each([9000, 65_000, 3_000_000])('keeps a compressed payload of %i bytes as it is', (bytes) => {
  const payload = Buffer.alloc(bytes, 'abc');
  const { response } = capture(sampleExchange({ headers: [['Content-Encoding', 'br']], payload }));
  expect(response.length).toBeGreaterThan(bytes);
  expect(payload.equals(decodeExchange(response).payload)).toBe(true);
});

it('writes dates as toISOString does, one after another', () => {
  const moment = fc.date({ min: new Date('1000-01-01'), max: new Date('+020000-01-01'), noInvalidDate: true });
  fc.assert(
    fc.property(moment, fc.array(fc.double({ min: -1500, max: 1500, noNaN: true })), (date, steps) => {
      for (const epochMs of steps.map((step) => date.getTime() + step))
        expect(warcDate(epochMs)).toBe(new Date(epochMs).toISOString());
    }),
    propertyRuns(200),
  );
});

it('stores the request target that the client sends', () => {
  const pieces = fc.array(fc.constantFrom(...`a/./?#%@:;' é\\`, '%2e', '..'), { maxLength: 8 });
  fc.assert(
    fc.property(fc.constantFrom('https://example.com/', 'http://u:p@a:81/'), pieces, (root, rest) => {
      const url = root + rest.join('');
      const head = Buffer.from(encodeRequestHead(sampleExchange({ url }))).toString('latin1');
      expect(head.split('\r\n')[0]).toBe(`GET ${requestTarget(new URL(url))} HTTP/1.1`);
    }),
    propertyRuns(5000),
  );
});
