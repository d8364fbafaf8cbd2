import { describe, expect, test } from 'vitest';
import { compileExtract } from '../../../src/formats/dom/extract.js';
import { domLinkExtractor } from '../../../src/formats/dom/link-extractor.js';
import { MAX_ELEMENTS, parseDom } from '../../../src/formats/dom/parse.js';
import { compileSelector } from '../../../src/formats/dom/selector.js';
import { compileMatcher } from '../../../src/formats/dom/text-matcher.js';

const url = 'https://example.com/docs/';
const links = (body, config = {}, more = {}) =>
  domLinkExtractor(config).extract({ url, contentType: 'text/html', body, ...more });
const paths = (...args) => links(...args).map((link) => link.url.replace(url, ''));

test('the default selectors see noscript and template, but not comments or raw text', () => {
  const body = `<link href=l><noscript><a href=n></a></noscript><template><img src=t></template><!--<a href=c>-->
    <textarea><a href=x></textarea><a href=" "></a><a href="http://["></a><area href=m>`;
  expect(paths(body)).toEqual(['n', 't', 'l']);
});

test.each([
  ['<base target=x><base href=v2/><base href=/no/>', 'v2/a'],
  ['<base href="http://[">', 'a'],
  ['<base href="javascript:x">', 'a'],
])('resolves against %s', (base, path) =>
  expect(paths(`${base}<p><a href=a>`, { extractSelectors: ['p'] })).toEqual([path]),
);

test('writes a query in the encoding of the page', () => {
  const body = Buffer.from('<a href="é?q=é">', 'latin1');
  expect(paths(body, {}, { contentType: 'text/html; charset=windows-1252' })).toEqual(['%C3%A9?q=%E9']);
});

test.each([
  ["1; URL = 'a b' x", ['a%20b']],
  ['0,next', ['next']],
  ['0;url=go?url=b', ['go?url=b']],
  ['30', []],
  ['5; url=', []],
])('meta refresh %s', (content, expected) =>
  expect(paths(`<meta http-equiv=REFRESH content="${content}">`)).toEqual(expected),
);

test('schemes and nofollow', () => {
  const body =
    '<a href=MAILTO:x></a><a href=a rel="me,NOFOLLOW"></a><a href=b rel=nofollowed></a><link href=c rel=nofollow>';
  expect(paths(body)).toEqual(['b', 'c']);
  expect(paths(body, { ignoreNofollow: true, schemes: [] })).toEqual(['a', 'b', 'c']);
  expect(paths(body, { schemes: ['MailTo'] })).toEqual(['mailto:x']);
});

test('keeps regions, then removes regions', () => {
  const body =
    '<a href=0></a><div><a href=1></a><div><a href=2></a></div><template><a class=ad href=3></a></template></div>';
  expect(paths(body, { extractSelectors: ['div'], noExtractSelectors: ['.ad', 'body a'] })).toEqual(['1', '2']);
  expect(paths(body, { extractSelectors: ['main'] })).toEqual([]);
});

test('the xml parser keeps CDATA and tolerates bad nesting', () => {
  const body = '<r><item><b><LINK><![CDATA[a&b]]></LINK></item></x><item><link>c</item>';
  const linkSelectors = [{ selector: 'r > item link' }];
  expect(paths(body, { parser: 'XML', linkSelectors })).toEqual(['a&b', 'c']);
  expect(paths(body, { linkSelectors })).toEqual([]);
});

test('the charset setting beats a declaration', () => {
  expect(paths(Buffer.from('<meta charset=utf-8><a href=\xe4>', 'latin1'), { charset: 'windows-1251' })).toEqual([
    '%D0%B4',
  ]);
});

test('link metadata', () => {
  const body = `${'<a href=a title=T lang="">Go  <b>on</b></a>'.repeat(2)}<a href=a>Back</a>`;
  const [first, ...rest] = links(body);
  expect(rest).toEqual([{ url: `${url}a`, referrer: url, metadata: { tag: 'a', attr: 'href', text: 'Back' } }]);
  expect(first).toEqual({
    url: `${url}a`,
    referrer: url,
    metadata: { tag: 'a', attr: 'href', text: 'Go on', markup: 'Go <b>on</b>', 'attr.title': 'T' },
  });
  expect(links(body, { ignoreLinkData: true })).toEqual([{ url: `${url}a`, referrer: url, metadata: {} }]);
});

test('reads fields instead of the body', () => {
  const fields = { note1: ['<a href=1>', '<a href=2>'], note2: '<a href=3>', other: '<a href=4>' };
  expect(paths('<a href=0>', { fieldMatcher: { method: 'wildcard', pattern: 'note?' } }, { fields })).toEqual([
    '1',
    '2',
    '3',
  ]);
});

test('appliesTo', () => {
  const applies = (config, contentType, fields) => domLinkExtractor(config).appliesTo({ url, contentType, fields });
  const restrictions = [
    { field: 'a', pattern: '1' },
    { field: { method: 'csv', pattern: 'b,c' }, pattern: '2' },
  ];
  expect(applies({}, 'Image/SVG+XML; x=y')).toBe(true);
  expect(applies({}, 'text/plain')).toBe(false);
  expect(applies({ contentTypeMatcher: { pattern: 'TEXT/plain' } }, 'text/plain')).toBe(true);
  expect(applies({ restrictions }, 'text/html', { c: ['1', '2'] })).toBe(true);
  expect(applies({ restrictions }, 'text/html', { a: '2' })).toBe(false);
  expect(applies({ fieldMatcher: { pattern: 'a' } }, 'text/html', {})).toBe(false);
});

test.each([
  [{ pattern: 'a.c' }, 'a.c', 'abc'],
  [{ pattern: 'B', partial: true, ignoreCase: true }, 'abc', 'ac'],
  [{ method: 'csv', pattern: 'a, b' }, 'b', 'a, b'],
  [{ method: 'wildcard', pattern: 'a*b?' }, 'abxbc', 'abxb'],
  [{ method: 'regex', pattern: 'a|b' }, 'b', 'ab'],
  [{ method: 'regex', pattern: '\\d', partial: true }, 'a1', 'a'],
])('matcher %j', (matcher, yes, no) => expect([yes, no].map(compileMatcher(matcher))).toEqual([true, false]));

test.each([
  ['TEXT', 'one two three'],
  ['ownText', 'one three'],
  ['html', 'one<p>two</p> three<!--c--><style>s</style>'],
  ['outerHtml', '<div id="i" class="a b" value="v">one<p>two</p> three<!--c--><style>s</style></div>'],
  ['data', 'cs'],
  ['id', 'i'],
  ['tagName', 'div'],
  ['val', 'v'],
  ['className', 'a b'],
  ['cssSelector', '#i'],
  ['attr(VALUE)', 'v'],
  ['attr(abs:value)', `${url}v`],
  ['attr(none)', ''],
])('extract %s', (keyword, value) => {
  const tree = parseDom('<div id=i class="a b" value=v>one<p>two</p> three<!--c--><style>s</style></div>', 'html');
  expect(compileExtract(keyword).read(compileSelector('div').select(tree)[0], url)).toBe(value);
});

test('selectors can be added, removed and cleared', () => {
  const extractor = domLinkExtractor();
  const found = () =>
    extractor.extract({ url, body: '<a href=a></a><img src=b><q>c</q>' }).map((link) => link.url.at(-1));
  extractor.addLinkSelector('q');
  extractor.removeLinkSelector('[src]');
  expect(found()).toEqual(['a', 'c']);
  extractor.clearLinkSelectors();
  expect([found(), extractor.linkSelectors, domLinkExtractor().linkSelectors.length]).toEqual([[], [], 4]);
});

test.each([
  [{ linkSelectors: [{ selector: 'a' }, { selector: 'a[' }] }, /^linkSelectors\[1\]: Invalid selector "a\["/],
  [{ linkSelectors: ['a'] }, /^linkSelectors\[0\]: /],
  [{ noExtractSelectors: 'nav' }, /^noExtractSelectors: Expected list/],
  [{ extractSelectors: [':x'] }, /^extractSelectors\[0\]: /],
  [{ fieldMatcher: { method: 'regex', pattern: '(' } }, /^fieldMatcher: /],
  [{ contentTypeMatcher: { method: 'glob', pattern: '*' } }, /^contentTypeMatcher: Unknown method/],
  [{ restrictions: [{ pattern: 'x' }] }, /^restrictions\[0\]: /],
  [{ charset: 'utf-88' }, /^charset: /],
])('names the bad setting in %j', (config, message) => expect(() => domLinkExtractor(config)).toThrow(message));

test('warns of what it does not know, and goes on', () => {
  const warnings = [];
  const config = { parser: 'sgml', scheme: [], linkSelectors: [{ selector: 'q', extract: 'txt' }] };
  const extractor = domLinkExtractor(config, { warn: (message) => warnings.push(message.split(':')[0]) });
  expect(warnings).toEqual(['scheme', 'parser', 'linkSelectors[0].extract']);
  expect(extractor.extract({ url, body: '<q>a</q>' })[0].url).toBe(`${url}a`);
});

describe.each(['html', 'xml'])('the %s parser', (parser) => {
  test.each(['<div><font>', '<table><tr><td>', '<template>', '<svg><foreignObject>', '<ul><li><b>', '<span></i>'])(
    'finds a link under thousands of %s',
    (tags) =>
      expect(paths(`<a href="top">${tags.repeat(4000)}<a href="deep">x</a>`, { parser })).toEqual(
        expect.arrayContaining(['top', 'deep']),
      ),
  );

  test('stops at the cap on elements, and says so', () => {
    const warnings = [];
    const extractor = domLinkExtractor({ parser }, { warn: (message) => warnings.push(message) });
    const body = `<img src="a"/>${'<br/>'.repeat(MAX_ELEMENTS)}<img src="b"/>`;
    expect(extractor.extract({ url, body }).map((link) => link.url)).toEqual([`${url}a`]);
    expect(warnings).toEqual([expect.stringContaining('only the first')]);
  });
});
