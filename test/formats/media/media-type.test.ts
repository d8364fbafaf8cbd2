import { expect, it } from 'vitest';
import { isTextType, mediaTypeOf, resolveMediaType, typeOfExtension } from '../../../src/formats/media/media-type.js';

const zip = (rest) => `PK\x03\x04${'\0'.repeat(26)}${rest}`;

it.each([
  ['TEXT/HTML; charset=x', '/a.pdf', 'Not found', 'text/html'],
  ['text/html', '/get', '\r\n%PDF-1.7', 'application/pdf'],
  ['text/html', '/get', '\n%PDF-1.7', 'application/pdf'],
  ['application/pdf', '/a.pdf', '<!DOCTYPE html><p>Log in', 'text/html'],
  [undefined, '/a', '\xef\xbb\xbf <!-- c --><HTML>', 'text/html'],
  [undefined, '/a', '<?xml version="1.0"?><rss version="2.0">', 'application/rss+xml'],
  [undefined, '/a', '<?xml version="1.0"?><urlset>', 'application/xml'],
  [undefined, '/a', 'words', 'text/plain'],
  [undefined, '/a', '\0\x01', 'application/octet-stream'],
  ['text/plain', '/menu.JS?v=1.2', 'var a', 'text/javascript'],
  ['text/plain', '/source.html', '<html>', 'text/plain'],
  ['application/octet-stream', '/menu.js', '<!--\nvar a', 'text/javascript'],
  ['text/xml', '/map.xml', '\x1f\x8b\x08', 'application/gzip'],
  ['image/gif', '/a.gif', '\x89PNG\r\n', 'image/png'],
  ['application/zip', '/a', zip('[Content_Types].xml xl/workbook.xml'), typeOfExtension('xlsx')],
  [undefined, '/a', zip('mimetypeapplication/vnd.oasis.opendocument.textPK'), typeOfExtension('.ODT')],
  ['application/java-archive', '/a.jar', zip('META-INF'), 'application/java-archive'],
])('resolves %s at %s starting %j', (header, path, body, type) => {
  expect(resolveMediaType(header, `http://example.com${path}`, Buffer.from(body, 'latin1'))).toBe(type);
});

it('reads sloppy headers', () => {
  expect([' Text/Plain, text/html', 'html', undefined].map(mediaTypeOf)).toEqual(['text/plain', '', '']);
});

it('tells text from binary types', () => {
  const types = ['application/ld+json', 'application/x-javascript', 'image/svg+xml', typeOfExtension('docx')];
  expect(types.map(isTextType)).toEqual([true, true, true, false]);
});
