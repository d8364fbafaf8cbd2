import http from 'node:http';
import { Duplex } from 'node:stream';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { propertyRuns } from '../../support/property.js';
import { parseResponse } from './parser-kit.js';

const latin1 = (maxLength: number) =>
  fc.uint8Array({ maxLength }).map((bytes) => Buffer.from(bytes).toString('latin1'));
const chunk = (data: string) => (data ? `${data.length.toString(16)}\r\n${data}\r\n` : '');

const wellFormed = fc
  .record({
    interim: fc.constantFrom('', 'HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n'),
    status: fc.constantFrom(200, 206, 301, 404, 503, 999),
    reason: fc.constantFrom('', 'OK', 'Not Found'),
    headers: fc.array(fc.tuple(fc.stringMatching(/^X[\w.!-]{0,8}$/), fc.stringMatching(/^[\t -~\x80-\xff]{0,30}$/))),
    parts: fc.array(latin1(300), { maxLength: 5 }),
    framing: fc.constantFrom('length', 'chunked', 'close'),
  })
  .map(({ interim, status, reason, headers, parts, framing }) => {
    const body = parts.join('');
    const rest = {
      length: `Content-Length: ${body.length}\r\n\r\n${body}`,
      chunked: `Transfer-Encoding: chunked\r\n\r\n${parts.map(chunk).join('')}0\r\n\r\n`,
      close: `\r\n${body}`,
    }[framing];
    return `${interim}HTTP/1.1 ${status} ${reason}\r\n${headers.map(([name, value]) => `${name}:${value}\r\n`).join('')}${rest}`;
  });

const splinter = fc.oneof(latin1(4), fc.constantFrom('\n', '\r\n', ' ', '0', 'HTTP/1.0 204 ', 'Content-Length: 3\n'));
const damaged = fc
  .tuple(wellFormed, fc.array(fc.tuple(fc.nat(), fc.nat(6), splinter), { maxLength: 4 }))
  .map(([wire, edits]) =>
    edits.reduce(
      (text, [at, cut, add]) => text.slice(0, at % text.length) + add + text.slice((at % text.length) + cut),
      wire,
    ),
  );

function split(wire: string, cuts: number[]) {
  const bytes = Buffer.from(wire, 'latin1');
  const ends = [...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  return ends.map((end, i) => bytes.subarray(ends[i - 1] ?? 0, end));
}

function parseWithNode(wire: string) {
  const socket = new Duplex({
    read() {},
    write(_bytes, _encoding, done) {
      socket.push(wire, 'latin1');
      socket.push(null);
      done();
    },
  });
  return new Promise((resolve, reject) => {
    const request = http.get({ createConnection: () => socket }, async (response) => {
      const { statusCode: status, statusMessage: statusText, rawHeaders } = response;
      const headers = rawHeaders.flatMap((name, i) => (i % 2 ? [] : [[name, rawHeaders[i + 1]]]));
      resolve({ status, statusText, headers, text: Buffer.concat(await response.toArray()).toString('latin1') });
    });
    request.on('error', reject);
  });
}

it('agrees with node:http on well-formed responses', async () => {
  const property = fc.asyncProperty(wellFormed, fc.array(fc.nat()), async (wire, cuts) => {
    expect(parseResponse(split(wire, cuts))).toMatchObject({ ...(await parseWithNode(wire)), truncated: null });
  });
  await fc.assert(property, propertyRuns(300));
});

it('gives the same result however damaged bytes are split', () => {
  const property = fc.property(damaged, fc.array(fc.nat()), fc.nat(60), (wire, cuts, maxBytes) => {
    const whole = parseResponse(split(wire, []), { maxBytes });
    expect(parseResponse(split(wire, cuts), { maxBytes })).toEqual(whole);
    if ('code' in whole) return;
    expect(whole.payload.length).toBeLessThanOrEqual(maxBytes);
    expect([whole.statusText, ...whole.headers.flat()].join()).not.toMatch(/[\r\n\0]/);
  });
  fc.assert(property, propertyRuns(1000));
});

it('never passes off part of a framed body as the whole', () => {
  const framed = wellFormed.filter((wire) => /Content-Length|chunked/.test(wire));
  const property = fc.property(framed, fc.nat(), (wire, cut) => {
    const whole = parseResponse(split(wire, []));
    const part = parseResponse(split(wire, [cut]).slice(0, 1));
    if ('code' in part) expect(part.code).toBe('reset');
    else expect(part.text).toBe(part.truncated ? whole.text.slice(0, part.text.length) : whole.text);
  });
  fc.assert(property, propertyRuns(500));
});

it('reads a long head and long chunk lines, wherever their line ends fall', () => {
  for (let length = 0; length < 1100; length++) {
    const value = 'v'.repeat(length);
    const head = `HTTP/1.1 200 OK\r\nX: ${value}\r\nTransfer-Encoding: chunked\r\n\r\n`;
    const reply = parseResponse(split(`${head}1;${value}\r\na\r\n${chunk('b\nc')}0\r\nY: ${value}\r\n\r\n`, []));
    expect(reply).toMatchObject({ text: 'ab\nc', truncated: null });
    expect(reply.headers[0]).toEqual(['X', value]);
  }
});
