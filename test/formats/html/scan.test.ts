import { describe, expect, it } from 'vitest';
import { scanHtml } from '../../../src/formats/html/scan.js';

const scan = (html, options?) => scanHtml(Buffer.from(html), options);
const hrefs = (html, options?) => scan(html, options).links.map((link) => link.href);

describe('links', () => {
  it.each([
    [`<A HREF=/a/>x<a title="1 > 0" href = '/b' href=/c>`, ['/a/', '/b']],
    ['<a href="?a=1&amp;b=2&copy=3&copy;&#47;">', ['?a=1&b=2&copy=3©/']],
    ['<a href=" /a\r\n\0">', [' /a\n\ufffd']],
    ['<!-- <a href=1> --!><a href=2><!--><a href=3>', ['2', '3']],
    ['<textarea><a href=1></textarea><noscript><a href=2></noscript><template><a href=3></template>', ['2']],
    ['<template shadowrootmode=open><a href=1></template>', ['1']],
    ['<script><!--<script></script><a href=1>--></script><a href=2>', ['2']],
    ['<svg><style><a xlink:href=1 /></style></svg><style><a href=2></style>', ['1']],
    ['<div><svg></div><style><a href=1></style>', []],
    ['<frame src=1><iframe src=2></iframe><area href=3><object data=4><embed src=5><img src=6>', [...'12345']],
    ['<a href=1></html><a href=2><a href="3', ['1', '2']],
  ])('in %j', (html, expected) => {
    expect(hrefs(html)).toEqual(expected);
  });

  it('carry their text, rel and type', () => {
    const html = `<a href=1 rel="NoFollow"> one <div>two</div></a>after<a href=2><img alt=" A\npicture"></a>
      <link href=3 type="Text/CSS"><table><td><a href=4>cell<td>next</table>`;
    expect(scan(html).links).toEqual([
      { href: '1', tag: 'a', text: 'one two', rel: 'nofollow', type: '' },
      { href: '2', tag: 'a', text: 'A picture', rel: '', type: '' },
      { href: '3', tag: 'link', text: '', rel: '', type: 'text/css' },
      { href: '4', tag: 'a', text: 'cell', rel: '', type: '' },
    ]);
  });

  it('cut long text between characters', () => {
    expect(scan(`<a href=1>${'語'.repeat(500)}`).links[0].text).toBe('語'.repeat(85));
  });

  it('include assets on request', () => {
    const html = '<style>a{}</style><img src=1 srcset="2,x 2x, 3, 4 9w" style="b:c"><video poster=5><track src=6>';
    expect(hrefs(html, { assets: true })).toEqual(['1', '2,x', '3', '4', '5', '6']);
    expect(scan(html, { assets: true }).styles).toEqual(['a{}', 'b:c']);
    expect(scan(html).styles).toEqual([]);
  });

  it('follow an empty script element in XHTML', () => {
    expect(hrefs('<script src="1"/><a href="2"/>', { xhtml: true })).toEqual(['1', '2']);
    expect(hrefs('<script src="1"/><a href="2"/>')).toEqual(['1']);
  });
});

describe('text', () => {
  it.each([
    [' <ul> <li>one </li><li> two</ul><p>un<b>broken</b>  a<br>b ', 'one\ntwo\nunbroken a\nb'],
    ['<title>t</title><script>s</script><style>s</style><template>t</template>shown', 'shown'],
    ['a&nbsp;\u00a0b hy&shy;ph\u00aden \0&notit; &#x1F600; 1 < 2 &', 'a b hyphen ¬it; 😀 1 < 2 &'],
    ['<svg><title>icon</title><text><![CDATA[<&amp;>]]></text></svg><![CDATA[x]]>', '<&amp;>'],
    ['<xmp><b>&lt;</xmp><textarea><b>&lt;</textarea><plaintext></plaintext>', '<b>&lt;\n<b><\n</plaintext>'],
    ['', ''],
  ])('of %j', (html, text) => {
    expect(scan(html).text).toBe(text);
  });

  it('has room for references that grow', () => {
    expect(scan('&nGt;'.repeat(100_000)).text).toBe('\u226b\u20d2'.repeat(100_000));
  });
});

it('reads what a page says about itself', () => {
  const html = `<html lang=" en-GB"><svg><title>Icon</title></svg><TITLE>\n Fish &amp;\n <chips></TITLE><title>2</title>
    <base target=_top><base href=/a/><base href=/b/><META CONTENT="All" NAME="Description" property="og:description">
    <meta charset=utf-8><h1>One <i>1</i></h1><h2></h2><h4>Four</h4><h3>Three</h2>rest`;
  expect(scan(html)).toMatchObject({
    title: 'Fish & <chips>',
    language: 'en-GB',
    baseHref: '/a/',
    metas: [
      { name: 'description', content: 'All' },
      { name: 'og:description', content: 'All' },
    ],
    headings: ['One 1', 'Three'],
  });
});

it('lists scripts in document order', () => {
  const html = `<p onClick="a(&quot;)" onkeyup=b><script type=Module>c&lt;</script><a href=" JavaScript&colon;d">`;
  expect(scan(html).scripts).toEqual([
    { place: 'handler', code: 'a(")', type: '' },
    { place: 'handler', code: 'b', type: '' },
    { place: 'inline', code: 'c&lt;', type: 'module' },
    { place: 'href', code: ' JavaScript:d', type: '' },
  ]);
});

it('carries nothing over from one page to the next', () => {
  scan('<title>t</title><base href=x><h1><a href=1>a<svg><style><template>');
  expect(scan('b')).toMatchObject({ title: '', text: 'b', baseHref: null, headings: [], links: [] });
});

it.each(['<div><font>', '<svg><g></x>', '<', '&a', '<h1><a href=x>y', '<!-- -->'])(
  'gets past a flood of %s',
  (unit) => {
    expect(hrefs(`${unit.repeat(100_000)}<p><a href=last>`).at(-1)).toBe('last');
  },
);
