import { describe, expect, it } from 'vitest';
import { MAX_HEAD_BYTES } from '../../../src/net/http/response-parser.js';
import { parseResponse } from './parser-kit.js';

const OK = 'HTTP/1.1 200 OK\r\n';
const BODY = 'Content-Length: 2\r\n\r\nhi';
const CHUNKED = `${OK}Transfer-Encoding: chunked\r\n\r\n`;

function parse(wire: string, options = {}) {
  const bytes = Buffer.from(wire, 'latin1');
  const result = parseResponse([bytes], options);
  expect(
    parseResponse(
      Array.from(bytes, (byte) => Buffer.of(byte)),
      options,
    ),
  ).toEqual(result);
  return result;
}

describe('sloppy replies', () => {
  it.each([
    ['bare line feeds', 'HTTP/1.1 200 OK\nContent-Length: 2\n\nhi'],
    ['doubled carriage returns', 'HTTP/1.1 200 OK\r\r\nContent-Length: 2\r\r\n\r\r\nhi'],
    ['no reason', `HTTP/1.1 200\r\n${BODY}`],
    ['no status', `HTTP/1.1 OK\r\n${BODY}`],
    ['lower case and extra spaces', `http/1.1   200  OK\r\n${BODY}`],
    ['junk before the status line', `\r\nWarning: oops\n\xef\xbb\xbf${OK}${BODY}`],
    ['interim replies', `HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Hints\r\nContent-Length: 9\r\n\r\n${OK}${BODY}`],
    ['repeated lengths', `${OK}Content-Length: 2, 02\r\n${BODY}`],
    ['a chunk size with spaces, zeros and extensions', `${CHUNKED}001 \r\nh\r\n1;a="b"\r\ni\r\n000\r\n\r\n`],
    ['chunks with missing and doubled line breaks', `${CHUNKED}1\nh1\ni\r\n\r\n0\n\n`],
    ['trailers', `${CHUNKED}2\r\nhi\r\n0\r\nDigest: x\r\n\r\n`],
  ])('reads %s and keeps the connection', (_, wire) => {
    expect(parse(wire)).toMatchObject({ status: 200, text: 'hi', truncated: null, isReusable: true });
  });

  it.each([
    ['HTTP/1.0 without a length', 'HTTP/1.0 200 OK\r\n\r\nhi'],
    ['HTTP/1.0 that claims chunks', 'HTTP/1.0 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nhi'],
    ['a length that is no number', `${OK}Content-Length: -1\r\n\r\nhi`],
    ['a length beside chunks', `${OK}Content-Length: 1\r\nTransfer-Encoding: Chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n`],
    ['surplus bytes', `${OK}${BODY} there`],
    ['no blank line after the last chunk', `${CHUNKED}2\r\nhi\r\n0\r\n`],
    ['no line break after the last chunk', `${CHUNKED}2\r\nhi\r\n0`],
  ])('reads %s and gives up the connection', (_, wire) => {
    expect(parse(wire)).toMatchObject({ status: 200, text: 'hi', truncated: null, isReusable: false });
  });

  it.each([
    [
      'a: 1\r\nB:2\r\na:',
      [
        ['a', '1'],
        ['B', '2'],
        ['a', ''],
      ],
    ],
    ['A: one\r\n\t two\r\n three', [['A', 'one two three']]],
    ['A : 1\r\nCache Control: no\r\n folded\r\nno colon\r\n: x', [['A', '1']]],
    ['A: a\x01b\0c\rd', [['A', 'a\x01b c d']]],
    ['A: voil\xc3\xa0 ', [['A', 'voil\xc3\xa0']]],
  ])('reads the headers %j', (lines, headers) => {
    expect(parse(`${OK}${lines}\r\n\r\n`)).toMatchObject({ headers });
  });

  it('follows a redirect whose head lacks its blank line', () => {
    expect(parse('HTTP/1.1 302 Found\r\nLocation: /a\r\n')).toMatchObject({ status: 302, truncated: null });
  });

  it.each([
    ['HEAD', `${OK}Content-Length: 2\r\n\r\n`, true],
    ['HEAD', `${OK}${BODY}`, false],
    ['GET', 'HTTP/1.1 304 Not Modified\r\n\r\n', true],
    ['GET', 'HTTP/1.1 304 Not Modified\r\nContent-Length: 2\r\n\r\n', false],
    ['GET', `HTTP/1.1 204 No Content\r\n${BODY}`, false],
  ])('expects no body for %s from %j', (method, wire, isReusable) => {
    expect(parse(wire, { method })).toMatchObject({ text: '', truncated: null, isReusable });
  });
});

describe('broken replies', () => {
  it.each([
    ['reset', ''],
    ['reset', 'HTTP/1.'],
    ['reset', `${OK}Content-`],
    ['reset', 'HTTP/1.1 302 Found\r\nLocation: /cut-sho'],
    ['protocol', '<html>We need HTTP/1.1 here</html>\n\n'],
    ['protocol', 'HTTP/1.1 20 OK\r\n\r\n'],
    ['protocol', `${OK}Content-Length: 3\r\n${BODY}`],
    ['protocol', `${CHUNKED}<html>\n`],
  ])('gives %s for %j', (code, wire) => {
    expect(parse(wire)).toMatchObject({ code });
  });

  it.each([
    ['disconnect', `${OK}Content-Length: 99999999999999999999999\r\n\r\nhi`],
    ['disconnect', `${CHUNKED}2\r\nhi\r\n`],
    ['disconnect', `${CHUNKED}ffffffffffffffffff\r\nhi`],
    ['unspecified', `${CHUNKED}2\r\nhi there\r\n`],
  ])('keeps the body, cut by %s, of %j', (truncated, wire) => {
    expect(parse(wire)).toMatchObject({ text: 'hi', truncated, isReusable: false });
  });
});

describe('limits', () => {
  it.each([`${OK}Content-Length: 5\r\n\r\n12345`, `${CHUNKED}4\r\n1234\r\n1\r\n5\r\n0\r\n\r\n`, `${OK}\r\n12345`])(
    'marks %j only when a byte is lost',
    (wire) => {
      expect(parse(wire, { maxBytes: 4 })).toMatchObject({ text: '1234', truncated: 'length', isReusable: false });
      expect(parse(wire, { maxBytes: 5 })).toMatchObject({ text: '12345', truncated: null });
      expect(parse(wire, { maxBytes: 6 })).toMatchObject({ text: '12345', truncated: null });
    },
  );

  it('takes a head up to the limit', () => {
    const headOf = (size: number) => [Buffer.from(`${`${OK}A: `.padEnd(size - 4, 'a')}\r\n\r\n`)];
    expect(parseResponse(headOf(MAX_HEAD_BYTES))).toMatchObject({ status: 200 });
    expect(parseResponse(headOf(MAX_HEAD_BYTES + 1))).toMatchObject({ message: expect.stringContaining('256 KB') });
  });

  it.each([
    ['', 'HTTP/1.1 100 Continue\r\n\r\n'],
    ['', '\n'],
    [CHUNKED, ' '],
    [CHUNKED, '\r\n'],
  ])('gives up on %j followed by endless %j', (start, filler) => {
    const wire = Buffer.from(start + filler.repeat(30_000));
    expect(parseResponse([wire])).toMatchObject({ code: 'protocol' });
  });

  it('does not reserve memory on the word of Content-Length', () => {
    const { payload } = parseResponse([Buffer.from(`${OK}Content-Length: 30000000\r\n\r\nhi`)]);
    expect(payload.buffer.byteLength).toBeLessThanOrEqual(1 << 20);
  });
});
