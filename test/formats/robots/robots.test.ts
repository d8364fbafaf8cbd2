import { expect, test } from 'vitest';
import { parseRobots } from '../../../src/formats/robots/robots.js';

const forEveryone = (...lines) => parseRobots(['User-agent: *', ...lines].join('\n'), 'dragline');

test.each([
  ['/*/print/', '/doc/print/1', '/print/1'],
  ['/*.pdf$', '/a.pdf.pdf', '/a.pdf?x'],
  ['/a*ab$', '/aab', '/ab'],
  ['/a$b', '/a$b', '/a'],
  ['/%2a', '/*', '/a'],
  ['/%62%2f', '/b%2F', '/b/'],
  ['/voilà', '/voil%c3%a0', '/voil%C3'],
  ['/my file', '/my%20file', '/my'],
  ["/?q=it's", '/?q=it%27s', '/?q=it'],
  ['/*?', '/a?', '/a#?'],
  ['/', '?a', '/robots.txt'],
])('Disallow: %s bars %s and not %s', (pattern, barred, allowed) => {
  const robots = forEveryone(`Disallow: ${pattern} # why`);
  expect([barred, allowed].map((path) => robots.allows(`https://example.com${path}`))).toEqual([false, true]);
});

test('names the deciding rule', () => {
  const robots = forEveryone('disallow /café', 'Allow: /café/menu', 'Disallow:');
  expect(robots.decide('/caf%C3%A9')).toEqual({ allowed: false, line: 2, rule: 'Disallow: /café' });
  expect(robots.decide(new URL('http://example.com/café/menu'))).toMatchObject({ allowed: true, line: 3 });
  expect(robots.decide('/')).toEqual({ allowed: true, line: null, rule: null });
});

test('merges the groups that name us and then ignores *', () => {
  const text = [
    'Disallow: /before',
    'User-agent: *\rDisallow: /star',
    'User-agent: Dragline/2.0\r\nSitemap: https://example.com/s.xml\n\nUser-agent: other\nDisallow: /one',
    'User-agent: draglines\nDisallow: /longer',
    'USER-AGENT: alias\nDisallow: /two',
  ].join('\n');
  const barred = (agent) =>
    ['/before', '/star', '/one', '/longer', '/two'].filter((path) => !parseRobots(text, agent).allows(path));
  expect(barred(['dragline', 'Alias'])).toEqual(['/one', '/two']);
  expect(barred('drag')).toEqual(['/star']);
  expect(parseRobots(text, 'drag').sitemaps).toEqual(['https://example.com/s.xml']);
  expect(parseRobots('User-agent: *\nDisallow: /\nUser-agent: dragline', 'dragline').allows('/')).toBe(true);
});

test('reads any encoding, but a mark after the start spoils its line', () => {
  const text = 'User-agent: *\nDisallow: /é\n\uFEFFDisallow: /b';
  for (const encoding of ['utf8', 'utf16le']) {
    expect(['/é', '/b'].map(parseRobots(Buffer.from(`\uFEFF${text}`, encoding), 'x').allows)).toEqual([false, true]);
  }
  expect(parseRobots(Buffer.from(text, 'latin1'), 'x').allows('/%E9')).toBe(false);
});

test.each([
  ['User-agent: *\nDisallow: /a\nCrawl-delay: 1.5', 1.5],
  ['User-agent: dragline\nUser-agent: other\nCrawl-delay: 2\nCrawl-delay: 1', 2],
  ['User-agent: other\nCrawl-delay: 60\n\nUser-agent: *\nDisallow: /a', null],
  ['User-agent: *\nCrawl-delay: 1\n\nUser-agent: other\nCrawl-delay: 60', 1],
  ['Crawl-delay: 3\nUser-agent: *\nCrawl-delay: soon\nCrawl-delay: -1', null],
])('the delay in %j is %j', (text, seconds) => {
  expect(parseRobots(text, 'dragline').crawlDelaySeconds).toBe(seconds);
});

test('notices a web page served in its place', () => {
  expect(parseRobots('<!DOCTYPE html><p>We disallow nothing', 'x').looksLikeHtml).toBe(true);
  expect(forEveryone('# <html>').looksLikeHtml).toBe(false);
});

test('many wildcards and many rules do not hang it', () => {
  const many = Array.from({ length: 20_000 }, (_, index) => `Disallow: /p/${index}/`);
  const robots = forEveryone(`Disallow: /${'*a'.repeat(500)}b`, ...many);
  expect([`/${'a'.repeat(4000)}`, '/p/19999/x', '/p/20000/'].map(robots.allows)).toEqual([true, false, true]);
});
