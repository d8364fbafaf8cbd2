import { expect, it } from 'vitest';
import { cssLinks } from '../../../src/formats/html/css-links.js';
import { parseLinkHeader } from '../../../src/formats/html/link-header.js';
import { parseRefresh } from '../../../src/formats/html/refresh.js';

it.each([
  ['5', 5, null],
  [" 0; URL = '/a?b=1'junk", 0, '/a?b=1'],
  ['1.9,/a;b', 1, '/a;b'],
  ['.5 url="/a', 0, '/a'],
  ['2;urls.html', 2, 'urls.html'],
  ['3; url=', 3, null],
])('reads the refresh %j', (content, delaySeconds, url) => {
  expect(parseRefresh(content)).toEqual({ delaySeconds, url });
});

it.each(['', '-1; url=/a', 'url=/a', '1x; url=/a'])('ignores the refresh %j', (content) => {
  expect(parseRefresh(content)).toBeNull();
});

it('reads a Link header', () => {
  const header = '</a,b;c>; title="x, <y>; \\"z"; REL="Next Last"; rel=prev, junk, </feed>;type=text/xml;rel=alternate';
  expect(parseLinkHeader(header)).toEqual([
    { href: '/a,b;c', rel: 'next last', type: '' },
    { href: '/feed', rel: 'alternate', type: 'text/xml' },
  ]);
});

it.each([
  [`@import "a.css"; @import url( 'b.css' ) print; p { background: URL( c.png ) }`, ['a.css', 'b.css', 'c.png']],
  ['/* url(a) */ p { content: "url(b)"; fill: url(#c); src: url("data:x") } @namespace url(d);', []],
  ['p { a: url(a\\ b\\29 .png); b: url("c).png") }', ['a b).png', 'c).png']],
  ['p { a: image-set("a" type("image/avif"), url(b) 2x, "c" 3x) "d" }', ['a', 'b', 'c']],
])('finds the links in %s', (css, links) => {
  expect(cssLinks(css)).toEqual(links);
});
