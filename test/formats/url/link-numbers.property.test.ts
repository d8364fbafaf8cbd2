import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LinkNumbers, MOST_LINKS, UNNUMBERED } from '../../../src/formats/url/link-numbers.js';
import { createUrlResolver } from '../../../src/formats/url/resolve.js';
import { propertyRuns } from '../../support/property.js';

const numbersOf = (numbering, base, hrefs) => {
  const links = hrefs.map((href) => ({ href }));
  return [...numbering.ofLinks(base, links).subarray(0, hrefs.length)];
};

const PIECES = [
  'a',
  'b',
  'a/',
  '.a/',
  '/',
  '../',
  './',
  '..',
  '.',
  '%2e',
  '?',
  '#',
  ':',
  '@',
  ' ',
  '\t',
  '\\',
  'é',
  '\0',
];
const STARTS = ['', '', '', 'http:', 'http://h/', 'HTTP://h/', 'https://h/', '//h/', 'mailto:'];
const BASES = ['http://h/', 'http://h/a/', 'http://h/a/b', 'http://h/a//a/?a/b/#a/', 'https://u:p@h/a/', 'file:///a/b'];
const href = fc
  .tuple(fc.constantFrom(...STARTS), fc.array(fc.constantFrom(...PIECES), { maxLength: 4 }))
  .map(([start, pieces]) => start + pieces.join(''));
const page = fc.record({
  base: fc.constantFrom(...BASES),
  charset: fc.constantFrom('utf-8', 'windows-1252'),
  hrefs: fc.array(href, { maxLength: 8 }),
});

test('gives one number only to links that resolve to one URL', () => {
  const numbering = new LinkNumbers();
  const urls = new Map();
  let repeats = 0;
  const expectOneUrl = (number, url) => {
    if (number === UNNUMBERED) return;
    if (urls.has(number)) repeats++;
    else urls.set(number, url);
    expect(url).toBe(urls.get(number));
  };
  const property = fc.property(fc.array(page, { maxLength: 20 }), (pages) => {
    for (const { base, charset, hrefs } of pages) {
      for (const [i, number] of numbersOf(numbering, base, hrefs).entries()) {
        const url = createUrlResolver(base, charset)(hrefs[i]);
        expectOneUrl(number, url);
        if (url !== null) expectOneUrl(numbering.ofUrl(url), url);
      }
    }
  });
  fc.assert(property, propertyRuns(300));
  expect(repeats).toBeGreaterThan(1000);
});

test('knows a destination by its usual spellings, from any page', () => {
  const numbering = new LinkNumbers();
  const spellings = ['c.html', './c.html#top', '../b/c.html', '../../../a/b/c.html', '/a/b/c.html'];
  expect(numbersOf(numbering, 'http://h/a/b/?q=/', spellings)).toEqual([0, 0, 0, 0, 0]);
  expect(numbersOf(numbering, 'http://g/', ['c.html', 'http://h/a/b/c.html'])).toEqual([1, 0]);
  expect(numbering.ofUrl('http://h/a/b/c.html')).toBe(0);
});

test('leaves dot segments inside a link to the URL parser', () => {
  const hrefs = ['/o/.b/../c', '.b/../c', 'a-name-of-some-length/%2E%2e/c', 'c.d/%E8%AA%9E/'];
  expect(numbersOf(new LinkNumbers(), 'http://h/o/', hrefs)).toEqual([UNNUMBERED, UNNUMBERED, UNNUMBERED, 0]);
});

test.each([20, 500])('stops numbering when it is full of URLs of %i characters, until it is cleared', (length) => {
  const numbering = new LinkNumbers();
  const urlOf = (i) => `http://h/${i}/`.padEnd(length, 'x');
  let count = 0;
  for (let i = 0; i < 100_000 && !numbering.isFull; i++) if (numbering.ofUrl(urlOf(i)) === count) count++;
  expect(count).toBeGreaterThan(8000);
  expect([numbering.ofUrl(urlOf(7)), numbering.ofUrl('http://new/')]).toEqual([7, UNNUMBERED]);
  numbering.clear();
  expect([numbering.ofUrl('http://new/'), numbering.ofUrl(urlOf(7))]).toEqual([0, 1]);
});

test('takes the most links at their longest', () => {
  const hrefs = [...Array(MOST_LINKS - 2).fill('語'.repeat(512)), 'x'.repeat(513), 'last'];
  expect(numbersOf(new LinkNumbers(), 'http://h/', hrefs)).toEqual([...Array(MOST_LINKS - 1).fill(UNNUMBERED), 0]);
});
