import { describe, expect, it } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { frontMatter } from '../../../src/formats/markdown/front-matter.js';
import { blocksUnder, toSections } from '../../../src/formats/markdown/sections/sections.js';
import { blocksOf, markdownOf as convert, URL } from './of-html.js';

const sectionsOf = (html: string) => toSections(blocksOf(html), URL);

describe('toMarkdown', () => {
  it.each([
    ['headings', '<h1>One<br>line<a href="#x">¶</a></h1><h3>C #</h3><h2> </h2>', '# One line\n\n### C \\#'],
    ['emphasis', '<b> a <i>b</i></b> <del>c</del> x<em>(y)</em>z', '**a** ***b*** ~~c~~ x(y)z'],
    ['line breaks', 'a<br>b<br><br>c', 'a  \nb\n\nc'],
    ['the number of a first item', '<ol><li value=5>a<li>b</ol>', '5. a\n6. b'],
    ['numbers that jump', '<ol><li>a<li value=7>b<li>c</ol>', '1. a\n7. b\n8. c'],
    ['a countdown', '<ol reversed> <li>a<li>b</ol>', '2. a\n1. b'],
    [
      'a table in a table with a head',
      '<table><thead><tr><th>A<th>B<tbody><tr><td>a<td><h6>b</h6><table><tr><td>c<td>d</table></table>',
      '| A | B |\n| --- | --- |\n| a | b<br>c d |',
    ],
    ['rules', '<hr>a<hr>b<hr>', 'a\n\n***\n\nb'],
    ['linked code like a reference', '<a href=/><code>]:</code></a>', '[\\]:](http://example.com/)'],
    [
      'inline code',
      '<code>a `b`</code> <code><a href=/t>T</a>[]</code>',
      '`` a `b` `` [`T`](http://example.com/t)`[]`',
    ],
    ['links', '<base href=/b/>Hi!<a href="x y)">go</a>', 'Hi\\![go](http://example.com/b/x%20y\\))'],
    ['script links', '<a href="javascript:go()">go</a><img src="data:image/png,x" alt=" pic">', 'go pic'],
    [
      'images',
      '<a href=/><img src=i.png alt="[a]"></a>',
      '[![\\[a\\]](http://example.com/docs/i.png)](http://example.com/)',
    ],
    [
      'text like markup',
      '<p>1. *a* &lt;b> snake_case _x_ &amp;lt;<p># \x1b',
      '1\\. \\*a\\* \\<b> snake_case \\_x\\_ \\&lt;\n\n\\#',
    ],
    ['code', '<pre><code class="language-JS">\n  a\n\n```<br>b\n</code></pre>', '````js\n  a\n\n```\nb\n````'],
    [
      'highlighted code',
      '<div class=highlight-c><div><pre><span class=linenos>1</span>x</pre></div></div>',
      '```c\nx\n```',
    ],
    [
      'code in lines',
      '<div class=fragment><div class=line>a</div>\n<div class=line> b</div><p>tip</div>',
      '```\na\n b\n```',
    ],
    ['nested lists', '<ol start=9><li>a<ul><li>b</ul><li>c</ol>', '9. a\n   - b\n10. c'],
    ['a misplaced list', '<ul><li>a</li><ul><li>b</ul></ul>', '- a\n  - b'],
    ['code in a list', '<ul><li>a<pre>b\n\nc</pre></ul>', '- a\n\n  ```\n  b\n\n  c\n  ```'],
    ['definitions', '<dl><dt>a<dd>one<dt>b<dd>two</dl>', '- a\n\n  one\n\n- b\n\n  two'],
    ['quotations', '<blockquote><p>a<blockquote>b</blockquote></blockquote>', '> a\n>\n> > b'],
    ['formulas', '<math alttext="x^2"><mi>x</mi></math><span aria-hidden=true>x2</span>', '$x^2$'],
    [
      'tables',
      '<table><caption>T</caption><tr><th colspan=2>h<th>i<tr><td rowspan=2>a|b<td><p>c<p>d<td>e<tr><td>f</table>',
      'T\n\n| h |  | i |\n| --- | --- | --- |\n| a\\|b | c<br>d | e |\n|  | f |  |',
    ],
    [
      'a grid of cells',
      '<div><div class=table-header>a</div><div class=table-header>b</div><div>c</div><div>d</div></div>',
      '| a | b |\n| --- | --- |\n| c | d |',
    ],
    ['layout tables', '<table><tr><td>a<td>b<tr><td><h2>c</h2><td><pre>d</pre></table>', 'a b\n\n## c\n\n```\nd\n```'],
    ['layout lists', '<ul><li><h3>a</h3>b</ul>', '### a\n\nb'],
    ['what is not read', '<title>t</title><script>s</script><button>Copy</button><svg><text>v</text></svg>', ''],
  ])('writes %s', (_name, html, markdown) => {
    expect(convert(html)).toBe(markdown);
  });

  it('stops repeating a long address before it fills the memory', () => {
    const markdown = convert(`<a href="${'x'.repeat(100_000)}">${'<p>a'.repeat(6000)}<p>last`);
    expect(markdown.length).toBeLessThan(40_000_000);
    expect(markdown.slice(-7)).toBe('a\n\nlast');
  });

  it('lets selectors decide', () => {
    const html = '<nav><b class=k>menu</b></nav><main><i class=k>a<u>ad</u></i><p>b</main>';
    expect(convert(html, { main: true, keep: ['.k'], drop: ['u'] })).toBe('**menu**\n\n*a*');
    expect(convert(html, { main: true, keep: ['.absent'], drop: ['i'] })).toBe('b');
    expect(() => convert(html, { drop: ['a['] })).toThrow('Invalid selector');
  });
});

describe('toSections', () => {
  const html = `Before<h1 id=top>Guide</h1><section id=set-up><span id=old></span><h2>Set <i>up</i></h2>Install
    <h3><a name="é 1"></a>Notes</h3>One<h3>Notes</h3>Two</section><h2>Use-cases</h2>Run`;

  it('gives each heading its path, link and text', () => {
    expect(sectionsOf(html).map(({ headingPath, url, text }) => [headingPath, url, text])).toEqual([
      [[], URL, 'Before'],
      [['Guide', 'Set up'], `${URL}#set-up`, '## Set *up*\n\nInstall'],
      [['Guide', 'Set up', 'Notes'], `${URL}#%C3%A9%201`, '### Notes\n\nOne'],
      [['Guide', 'Set up', 'Notes'], `${URL}#:~:text=Notes`, '### Notes\n\nTwo'],
      [['Guide', 'Use-cases'], `${URL}#:~:text=Use%2Dcases`, '## Use-cases\n\nRun'],
    ]);
  });

  it('finds a section with those under it', () => {
    const outline = [
      { kind: 'heading', text: 'Use-cases', anchor: null },
      { kind: 'term', anchor: 'run' },
    ];
    const under = (wanted) =>
      blocksUnder(blocksOf(html), URL, wanted, outline as never)?.map(({ markdown }) => markdown);
    expect(under('set-up')).toEqual(['## Set *up*', 'Install', '### Notes', 'One', '### Notes', 'Two']);
    expect(under('%C3%A9%201')).toEqual(['### Notes', 'One']);
    for (const wanted of ['use-cases', ':~:text=Use%2Dcases', 'run', sectionsOf(html)[4].id])
      expect(under(wanted)).toEqual(['## Use-cases', 'Run']);
    expect(under('absent')).toBeUndefined();
  });

  it('keeps ids through edits, while digests follow the text', () => {
    const before = sectionsOf(html);
    const after = sectionsOf(html.replace('<h2>Use-cases</h2>Run', '<h2>New</h2>x<h2>Use-cases</h2>Walk'));
    expect(new Set(before.map(({ id }) => id)).size).toBe(5);
    expect(after.slice(0, 4)).toEqual(before.slice(0, 4));
    expect(after[5].id).toBe(before[4].id);
    expect(after[5].digest).not.toBe(before[4].digest);
  });
});

it('writes front matter that reads back the same', () => {
  const fields = { title: 'a: "b"\n---\n\x85\x1b', no: 'yes', 'x: y': ['1', '#'], status: 200 };
  const text = frontMatter({ ...fields, empty: '', absent: undefined });
  expect(text.match(/^---$/gm)).toHaveLength(2);
  expect(parseYaml(text.slice(4, -5), { version: '1.1' })).toEqual(fields);
});
