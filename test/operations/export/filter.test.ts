import { expect, test } from 'vitest';
import { compileFilter, type FilterOptions } from '../../../src/operations/export/filter.js';

const facts = { contentType: 'image/png', status: 404, fetchedAt: Date.parse('2025-03-01T23:30:10Z') };

test.each([
  [{ type: ['text/html,IMAGE/*'] }, true],
  [{ type: ['image/gif'] }, false],
  [{ status: ['200', '4xx'] }, true],
  [{ status: ['410'] }, false],
  [{ since: '2025-03-01', until: '2025-03-01' }, true],
  [{ until: '2025-03-01T23:30' }, true],
  [{ until: '2025-03-01T23:30:09Z' }, false],
  [{ since: '2025-03-02T00:00+01:00' }, true],
  [{ since: '2025-03-02' }, false],
])('%j gives %s', (options, accepted) => {
  expect(compileFilter(options).acceptsResponse(facts)).toBe(accepted);
  expect(compileFilter(options).acceptsResponse({ contentType: null, status: null, fetchedAt: null })).toBe(false);
});

test('URL filters all have to hold', () => {
  const filter = compileFilter({ url: ['https://EXAMPLE.com'], include: ['/docs/'], exclude: ['\\.pdf$'] });
  const urls = ['example.com/docs/a', 'example.com/docs/a.pdf', 'example.com/b', 'example.com.test/docs/a'];
  expect(urls.filter((url) => filter.acceptsUrl(`https://${url}`))).toEqual(['example.com/docs/a']);
});

test.each(['(?i)/DOCS/', '\\Q/docs/a.\\E', '/\\p{Lower}++/a', '\\.html\\z'])(
  '%s is read as a crawl reads it',
  (pattern) => {
    const urls = ['https://example.com/docs/a.html', 'https://example.com/1/a.htmlz'];
    const taken = (options: FilterOptions) => urls.filter(compileFilter(options).acceptsUrl);
    expect(taken({ include: [pattern] })).toEqual([urls[0]]);
    expect(taken({ exclude: [pattern] })).toEqual([urls[1]]);
  },
);

test.each([
  [{ since: '2025-02-30' }, '`since` needs a date'],
  [{ until: 'yesterday' }, '`until` needs a date'],
  [{ since: '2025-03-02', until: '2025-03-01' }, 'later than'],
  [{ type: ['html'] }, '`type` needs'],
  [{ status: ['ok'] }, '`status` needs'],
  [{ include: ['('] }, 'include is wrong'],
  [{ exclude: ['*.pdf'] }, 'not a glob'],
  [{ url: ['/docs'] }, '`url` needs'],
])('refuses %j', (options, message) => {
  expect(() => compileFilter(options)).toThrow(message);
});
