import { decodeHTML, decodeHTMLAttribute } from 'entities/decode';
import { describe, expect, it } from 'vitest';
import { scanHtml } from '../../../src/formats/html/scan.js';

const scan = (html, options) => scanHtml(Buffer.from(html), options);
const hrefs = (html) => scan(html, { distinctLinks: true }).links.map(({ href }) => href);

describe('distinctLinks', () => {
  it('leaves out a link that repeats an earlier one but for its fragment', () => {
    const html = '<a href="a#1">A</a><a href=b>B</a><a href="a#2">C</a><a href="&#97;">D</a><a href=ab>E</a>';
    expect(hrefs(html)).toEqual(['a#1', 'b', 'ab']);
    expect(scan(html, { distinctLinks: true }).text).toBe('A B C D E');
    expect(scan(html).links).toHaveLength(5);
    expect(hrefs('<a href="#1">A</a><a href="#2">B</a>')).toEqual(['#1']);
  });

  it.each([
    ['the earlier one has no text', '<a href=a></a><a href=a>A</a>'],
    ['rel differs', '<a href=a rel=nofollow>A</a><a href=a>A</a>'],
    ['type differs', '<a href=a rel=x>A</a><a href=a type=x>A</a>'],
    ['it is another element', '<a href=a>A</a><link href=a>'],
    ['a space before the fragment changes the address', '<a href="a #1">A</a><a href="a ">A</a>'],
  ])('keeps a link when %s', (_, html) => {
    expect(hrefs(html)).toHaveLength(2);
  });

  it('reports the scripts of repeats', () => {
    const html = `<a href="javascript:go('#1')">A</a><a href="javascript:go('#2')">B</a><a href=a>C<a href=a onclick=f()>`;
    const codes = scan(html, { distinctLinks: true }).scripts.map(({ code }) => code);
    expect(codes).toEqual(["javascript:go('#1')", "javascript:go('#2')", 'f()']);
  });

  it('loses no link when its table is full, and forgets them after the page', () => {
    const all = Array.from({ length: 20_000 }, (_, i) => `page${i}`);
    const html = all.map((href) => `<a href=${href}>A</a>`).join('');
    expect(hrefs(html)).toEqual(all);
    expect(hrefs(html)).toEqual(all);
  });
});

describe('the kernel', () => {
  it('decodes numbered references as the library does', () => {
    const codes = [
      0, 9, 32, 126, 127, 128, 159, 160, 0x7ff, 0x800, 0xd7ff, 0xd800, 0xe000, 0x10000, 0x10ffff, 0x110000,
    ];
    const written = `${codes.map((code) => `&#${code};&#x${code.toString(16)};`).join('')}&#1a;&#x;&copy=&amp=`;
    expect(hrefs(`<a href="${written}">`)).toEqual([decodeHTMLAttribute(written)]);
    expect(scan('&#169;&#x20AC;&copy=').text).toBe(decodeHTML('&#169;&#x20AC;&copy='));
  });

  it('decodes a name the same each time, in text and in an attribute', () => {
    const names = 'auml Auml thetasym thetasy zscr nGt semi lt lta ltab not notin notit # #146 a'.split(' ');
    const written = names.map((name) => `&${name};`).join('|');
    for (let time = 0; time < 2; time++) {
      expect(scan(`${written}&;`).text).toBe(decodeHTML(`${written}&;`));
      expect(hrefs(`<a href="${written}">`)).toEqual([decodeHTMLAttribute(written)]);
    }
  });

  it('has room for output that is larger than the page', () => {
    const count = 50_000;
    expect(scan(`${'&nGt;'.repeat(count)}<a href=a>`).text).toBe(decodeHTML('&nGt;').repeat(count));
    const { links } = scan(`<img src=a poster=b srcset=c rel="${'\0'.repeat(count)}">`, { assets: true });
    expect(links.map(({ rel }) => rel)).toEqual(Array(3).fill('\ufffd'.repeat(count)));
    expect(scan(`<p ${'on=f '.repeat(count)}>`).scripts).toHaveLength(count);
  });

  it('sees nothing of an earlier, longer page', () => {
    const html = '<title>T</title><a href="a&amp;b">one &lt; two</a><!-- c --><script>f()</script>';
    for (let length = 0; length < html.length; length++) {
      scan(' '.repeat(html.length));
      const expected = scan(html.slice(0, length));
      scan(html);
      expect(scan(html.slice(0, length))).toEqual(expected);
    }
  });

  it('reads a huge page, and a small one after it', () => {
    expect(scan(`<!--${'x'.repeat(20 << 20)}--><a href=a>A</a>`).links).toHaveLength(1);
    expect(scan('<p>small').text).toBe('small');
  });
});
