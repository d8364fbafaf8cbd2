import { expect, it } from 'vitest';
import { toSections } from '../../../src/formats/markdown/sections/sections.js';
import { MarkdownSource } from '../../../src/formats/markdown/source.js';
import { blocksOf, markdownOf, URL } from './of-html.js';

const convert = (source: string) => markdownOf(source, {}, 'text/markdown');

it.each([
  '- [x] done\n- [ ] $a_1 * b_2$[^1]\n\n[^1]: Source',
  '```md\n# no heading [a](b.md) <script>\n```\n\n    indented',
  '| a | b |\n|:--|--:|\n| `[a](b)` | <kbd>C</kbd> |',
  '---\n\nbetween rules\n\n---',
])('leaves %j as it is', (source) => {
  expect(convert(source)).toBe(source);
});

it.each([
  ['[a](b.md "T") ![c](<../d e.png>)', '[a](http://example.com/docs/b.md "T") ![c](http://example.com/d%20e.png)'],
  ['[![a](b.png)](c)', '[![a](http://example.com/docs/b.png)](http://example.com/docs/c)'],
  ['See [it][1].\n\n[1]: /x', 'See [it](http://example.com/x).'],
  ['<p onclick=x><b>Hi</b><script>x</script></p>', '**Hi**'],
  ['[a](javascript:x)', '\\[a\\](javascript:x)'],
  ['---\r\ntitle: T\r\n---\r\nText\x1b', 'Text'],
  ['\n---\ntitle: T\n---\nText', 'Text'],
  ['Add <title> to List<Item>.\n\nMore', 'Add \\<title> to List\\<Item>.\n\nMore'],
  ['- [x] [a][1][^n] [^n](javascript:x)\n\n[1]: /x', '- [x] [a](http://example.com/x)[^n] \\[^n\\](javascript:x)'],
  ['<b>a</b> <q>`\\[^b\\]`</q>', '**a** `\\[^b\\]`'],
  ['<div><col>a', 'a'],
  ['\n---\n\nNote: a draft\n\n---', '---\n\nNote: a draft\n\n---'],
])('rewrites %j', (source, markdown) => {
  expect(convert(source)).toBe(markdown);
});

it("has sections with GitHub's anchors, and front matter", () => {
  const source = '---\ntitle: Guide\n---\nSet *up*!\n===\na\n## Run\nb\n## Run\nc\n## Own {#x}\nd';
  const sections = toSections(blocksOf(source, {}, 'text/markdown'), URL);
  expect(sections.map(({ url }) => url.slice(URL.length))).toEqual(['#set-up', '#run', '#run-1', '#x']);
  expect(sections[3]).toMatchObject({ headingPath: ['Set up!', 'Own'], text: '## Own\n\nd' });
  expect(new MarkdownSource(source).field('title')).toBe('Guide');
});

it.each([
  ['+++\ntitle = "Set up: part 1"\ndraft = false\n+++\nText'],
  ['---\ntitle: Set up: part 1\nlayout: post\n---\nText'],
])('reads the front matter of %j', (source) => {
  expect([new MarkdownSource(source).field('title'), convert(source)]).toEqual(['Set up: part 1', 'Text']);
});

it('keeps the text after a tag that only stands for a value', () => {
  expect(new MarkdownSource('Run add <script> now').toHtml()).toBe('<p>Run add &lt;script&gt; now</p>\n');
});
