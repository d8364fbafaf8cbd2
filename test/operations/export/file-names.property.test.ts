import fc from 'fast-check';
import { expect, test } from 'vitest';
import { markdownPath } from '../../../src/operations/export/file-names.js';
import { propertyRuns } from '../../support/property.js';

test.each([
  ['https://example.com/', 'example.com/index.md'],
  ['https://example.com/docs/intro.html', 'example.com/docs/intro.html.md'],
  ['http://example.com:8080/docs/', 'example.com@http-8080/docs/index.md'],
  ['https://example.com/api/HashMap.html', 'example.com/api/HashMap.html+11.md'],
  ['https://example.com/caf%C3%A9?q=1', expect.stringMatching(/^example\.com\/café_q_1\+[\da-f]{24}\.md$/)],
])('%s has a readable name', (url, path) => {
  expect(markdownPath(url)).toEqual(path);
});

const awkward = [
  '',
  'a',
  'A',
  'a.md',
  'A.MD',
  'index',
  'Index',
  'index.md',
  'A+1',
  'a.',
  '.a',
  '..',
  '%2e%2e',
  '..%2f..',
];
const more = [
  'con',
  'NUL.txt',
  'com%C2%B9',
  'a\\b',
  'a:b',
  '%00',
  '%C3%A9',
  'e%CC%81',
  '%FF',
  'x'.repeat(80),
  'é'.repeat(300),
];
const url = fc
  .tuple(
    fc.constantFrom(
      'https://a.example',
      'http://a.example',
      'https://a.example.',
      'https://con.example:81',
      'http://[::1]',
    ),
    fc.array(fc.oneof({ weight: 9, arbitrary: fc.constantFrom(...awkward, ...more) }, fc.string()), { maxLength: 4 }),
    fc.constantFrom('', '', '', '?', '?a', '?A', '?/../x'),
  )
  .map(([origin, segments, query]) => `${origin}/${segments.join('/')}${query}`);

test('names are portable, stay in the folder and never meet', () => {
  fc.assert(
    fc.property(fc.uniqueArray(url, { minLength: 100, maxLength: 200 }), (urls) => {
      const paths = urls.map((one) => markdownPath(one).normalize().toLowerCase());
      const files = new Set(paths);
      expect(files.size).toBe(urls.length);
      for (const path of paths) {
        const parts = path.split('/');
        expect(Buffer.byteLength(path)).toBeLessThanOrEqual(200);
        expect(parts.filter((part) => /^$|^\.|[. ]$|[\p{Cc}<>:"\\|?*]|^(con|nul|com[\d¹])(\.|$)/u.test(part))).toEqual(
          [],
        );
        expect(parts.some((_, depth) => files.has(parts.slice(0, depth).join('/')))).toBe(false);
      }
    }),
    propertyRuns(40),
  );
});
