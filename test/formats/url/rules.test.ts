import { expect, test } from 'vitest';
import { basicUrlNormalizer } from '../../../src/formats/url/basic-normalizer.js';
import { compileFilterRules, regexUrlFilter } from '../../../src/formats/url/regex-filter.js';
import { regexUrlNormalizer } from '../../../src/formats/url/regex-normalizer.js';

test('the first matching filter rule decides and is named', () => {
  const decide = compileFilterRules('\uFEFF# rules\r\n -indented\r\n\r\n+/open/\r\n-\\.zip$\r\n+^https:', 'rules.txt');
  expect(decide('https://example.com/open/a.zip')).toEqual({ accepted: true, line: 4, rule: '+/open/' });
  expect(decide('https://example.com/a.zip')).toEqual({ accepted: false, line: 5, rule: '-\\.zip$' });
  expect(decide('https://example.com/indented').accepted).toBe(true);
  expect(decide('http://example.com/')).toEqual({ accepted: false, line: null, rule: null });
});

test('a > block holds for one host or domain', () => {
  const accepts = regexUrlFilter('> Example.com\n-/a\n> docs.example.org\n-/b\n<\n+.');
  const urls = ['www.example.com/a', 'www.example.com/b', 'docs.example.org/b', 'example.org/b'];
  expect(urls.map((url) => accepts(`https://${url}`))).toEqual([false, true, false, true]);
});

test.each([
  ['+.\nexample', 'rules.txt, line 2: a rule starts with + or -, not "e"'],
  ['\n\n-(a', 'rules.txt, line 3: invalid pattern "(a": a ( is not closed'],
  ['>', 'rules.txt, line 1: > needs a host or domain name, not ""'],
])('a bad filter rule names its line: %j', (text, message) => {
  expect(() => compileFilterRules(text, 'rules.txt')).toThrow(message);
});

test('rewrite rules apply in order, each to every match', () => {
  const normalize = regexUrlNormalizer([{ pattern: '(?i)ref=\\w++&?' }, { pattern: '(\\d)&$', substitution: '$1' }]);
  expect(normalize('https://example.com/?REF=a&p=2&ref=b')).toBe('https://example.com/?p=2');
  expect(() => regexUrlNormalizer([{ pattern: 'a' }, { pattern: 'b', substitution: '$1' }])).toThrow(
    /^rewrite rule 2: /,
  );
});

test.each([
  [' HTTP://u:p@Example.COM:80//a/./b/..//c?x=//y+z#top ', 'http://example.com/a/c?x=//y+z'],
  ['http://example.com/%7e%2f%41%/é😀?[a]=|%e9', 'http://example.com/~%2FA%25/%C3%A9%F0%9F%98%80?%5Ba%5D=%7C%E9'],
  ['ftp://me@example.com:2121', 'ftp://me@example.com:2121/'],
  ['http://faß.example./', 'http://xn--fa-hia.example./'],
  ['mailto:A@example.com#x', 'mailto:A@example.com'],
  ['http://', null],
])('the basic normalizer turns %j into %j', (url, expected) => {
  expect(basicUrlNormalizer()(url)).toBe(expected);
});

test('the basic normalizer can drop the final dot of a host', () => {
  expect(basicUrlNormalizer({ trimTrailingDot: true })('http://example.com.:81/a.')).toBe('http://example.com:81/a.');
});
