import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createUrlResolver, webAddressOf } from '../../../src/formats/url/resolve.js';
import { propertyRuns } from '../../support/property.js';

const base = fc.constantFrom(
  'https://example.com',
  'https://example.com/a/b/c.html?q=/x/#top',
  'http://user:pw@example.com:8080/a//b/',
  'http://[::1]/a/',
  'HTTP://EXAMPLE.com/é/x',
  'file:///c:/a/b',
  'mailto:a@example.com',
  'not a URL',
);
const label = fc.constantFrom('a', 'b-', 'c--d', 'E', '1', '0x1', 'f1', 'xn--', 'xn--bcher-kva', 'é', '', 'g:80', 'h_');
const start = fc.oneof(
  {
    weight: 3,
    arbitrary: fc.constantFrom('', '', '/', './', '../', '../../../../', '//', 'https://example.com/', 'http:'),
  },
  fc.array(label, { minLength: 1, maxLength: 3 }).map((labels) => `http://${labels.join('.')}/`),
);
const plain = fc.constantFrom('a', 'B.html', '/', '/', '.', '..', '../', '%2e', '%2E', '%', '?', '#', 'x=1&', ';', '@');
const odd = fc.constantFrom(...':\\ \t\n\'"<>`{}|^[]~!$()*+,é\0');
const href = fc
  .tuple(start, fc.array(fc.oneof({ weight: 6, arbitrary: plain }, odd), { maxLength: 7 }))
  .map(([first, rest]) => first + rest.join(''));

test('resolves every link as the URL parser does', () => {
  fc.assert(
    fc.property(base, href, (baseUrl, link) => {
      const expected = URL.parse(link, URL.canParse(baseUrl) ? baseUrl : undefined)?.href.split('#')[0] ?? null;
      expect(createUrlResolver(baseUrl)(link)).toBe(expected);
    }),
    propertyRuns(20_000),
  );
});

test('writes a web address as the URL parser does, whichever came before it', () => {
  const root = fc.constantFrom('https://example.com/', 'http://u:p@example.com:8080/', 'HTTP://A.com:80/', 'ftp://a/');
  const url = fc.oneof(
    base,
    fc.tuple(root, href).map((parts) => parts.join('')),
  );
  fc.assert(
    fc.property(fc.array(url, { maxLength: 6 }), (urls) => {
      for (const given of urls) {
        const expected = URL.parse(given)?.href.match(/^https?:[^#]*/)?.[0] ?? null;
        expect(webAddressOf(given)).toBe(expected);
      }
    }),
    propertyRuns(5000),
  );
});
