import { expect, test } from 'vitest';
import { compileExtract } from '../../../src/formats/dom/extract.js';
import { parseDom } from '../../../src/formats/dom/parse.js';
import { compileSelector } from '../../../src/formats/dom/selector.js';

const html = parseDom(
  `<div id="menu"><a id="a" class="Big red" href="One.PDF" lang="en-GB">First\n stop</a><hr>
  <a id="b" href="/x?q=[1]" data-k=" V ">It's <b id="c">(new)</b></a></div>
  <p id="d">up<br>down<!-- Hidden --></p><p id="e" class="w:1"></p><script id="f">var Tree</script>
  <svg><use id="g" xlink:href="#i"/></svg>`,
  'html',
);
const xml = parseDom('<Doc id="r"><Media:Item id="m" Src="s"/><item id="i"><![CDATA[<x>]]></item></Doc>', 'xml');
const ids = (selector, root = html) =>
  compileSelector(selector)
    .select(root, 'https://example.com/dir/')
    .map((element) => compileExtract('id').read(element))
    .join(' ');

test.each([
  ['a:contains(FIRST  STOP)', 'a'],
  ["a:contains(it's (new))", 'b'],
  ['a:contains(new\\))', 'b'],
  ['a:containsOwn(new)', ''],
  ['p:contains(up down)', 'd'],
  ['script:contains(tree)', ''],
  ['script:containsData(tree), p:containsData(hidden)', 'd f'],
  ['a:containsWholeText(First\n stop)', 'a'],
  ['a:containsWholeText(first)', ''],
  ["a:containsWholeOwnText(It's )", 'b'],
  ['a:matches(^first)', ''],
  ['a:matches((?i)^first)', 'a'],
  ['a:matches([(]new)', 'b'],
  ['a:matchesOwn(s$)', 'b'],
  ['a:matchesWholeText(t\\n s)', 'a'],
  ['p:matchesWholeOwnText(up\\ndown)', 'd'],
  ['a:eq(1)', ''],
  ['a:eq(2)', 'b'],
  ['a:lt(2)', 'a'],
  ['a:gt(0)', 'b'],
  ['div:has(> a b:contains(new))', 'menu'],
  ['div:has(> b)', ''],
  ['a:not(:has(b), .none)', 'a'],
  [':is(a, p):is(div > *)', 'a b'],
  ['[href~=(?i)\\.[a-z]{3}$]', 'a'],
  ['[class~=^red]', ''],
  ['[^DATA-]', 'b'],
  ['[href=one.pdf]', 'a'],
  ['[data-k=v]', 'b'],
  ['[ href $= "[1]" i]', 'b'],
  ['[href*=?q=[1]]', 'b'],
  ['a[lang!=en-gb]', 'b'],
  ['[lang|=en]', 'a'],
  ['[abs:href^=https://example.com/dir/]', 'a'],
  ['[xlink:href]', 'g'],
  ['A.big.RED', 'a'],
  ['#MENU', ''],
  ['.w\\:1, #\\61', 'a e'],
  ['p:empty', 'e'],
])('%s', (selector, expected) => expect(ids(selector)).toBe(expected));

test.each([
  ['media|item', 'm'],
  ['*|ITEM', 'm i'],
  ['media|*', 'm'],
  ['item', 'i'],
  ['doc > [src]', 'm'],
  [':root:contains(<x>)', 'r'],
])('in XML, %s', (selector, expected) => expect(ids(selector, xml)).toBe(expected));

test('an element as the root is searched too, and what is above it is not', () => {
  const [menu] = compileSelector('#menu').select(html);
  expect([ids('div, b', menu), ids('> a', menu), ids('body a', menu)]).toEqual(['menu c', 'a b', '']);
});

test.each([
  '',
  'a,',
  'a >',
  'a[',
  'a[href="x]',
  '[=x]',
  'a:nope',
  'a:eq(x)',
  'a:eq',
  'a:has(b',
  'a)',
  'a:matches(*)',
  'a:empty(1)',
  'a:constructor',
  'p:nth-child(n2)',
  ':is('.repeat(5000),
])('refuses bad selector %#', (selector) => {
  const refusal = { name: 'UsageError', message: expect.stringContaining(`Invalid selector "${selector}": `) };
  expect(() => compileSelector(selector)).toThrow(expect.objectContaining(refusal));
});

test('copes with very wide and very deep trees', () => {
  expect(compileSelector('u ~ i, i:nth-last-child(2)').select(parseDom('<i></i>'.repeat(50_000), 'html'))).toHaveLength(
    1,
  );
  expect(compileSelector('p div div div div div').select(parseDom('<div>'.repeat(500), 'html'))).toEqual([]);
});
