import { describe, expect, it } from 'vitest';
import { visibleText } from '../../../src/formats/content/extract.js';
import { scanHtml } from '../../../src/formats/html/scan.js';
import { extract, prose } from './pages.js';

describe('the outline', () => {
  const entries = (html: string) => extract(`<nav><h2>Menu</h2></nav><main>${html}</main>`).outline;

  it.each([
    ['<h2 id="a">T</h2>', 'a'],
    ['<h2><span id="a">T</span></h2>', 'a'],
    ['<p>x</p><a name="a"></a><h2>T</h2>', 'a'],
    ['<div id="a"><div><h2>T<a id="index"></a></h2></div></div>', 'a'],
    ['<section id="é"><span id="old"></span><h2>T<a href="#%C3%A9">¶</a></h2></section>', 'é'],
    ['<h2 id="f(A&lt;B&gt;)">T</h2>', 'f(A<B>)'],
    ['<div id="a"><p>Before</p><h2>T</h2></div>', null],
  ])('finds the anchor in %s', (html, anchor) => {
    expect(entries(html).at(-1)).toMatchObject({ text: 'T', level: 2, anchor });
  });

  it('has every level and each kind of term, at its place in the content', () => {
    const html = `<h1>😀 語</h1><h6><a href="/b">Six</a></h6><dl><dt id="f">f(x)<dd><dl><dt>Returns:<dd>y<dt>inner<dd>z</dl></dl>
      <p>A <dfn>berth</dfn> is a place.</p><table><tr id="r"><td>timeout<td>Seconds</table>`;
    expect(entries(html)).toEqual([
      { kind: 'heading', level: 1, text: '😀 語', anchor: null, start: 0 },
      { kind: 'heading', level: 6, text: 'Six', anchor: null, start: 5, linked: true },
      { kind: 'term', level: 1, text: 'f(x)', anchor: 'f', start: 9 },
      { kind: 'term', level: 2, text: 'inner', anchor: null, start: 25 },
      { kind: 'term', level: 1, text: 'berth', anchor: null, start: 35 },
      { kind: 'term', level: 1, text: 'timeout', anchor: 'r', start: 53 },
    ]);
  });
});

it.each([
  '<div role="tablist"><button role="tab">A</button><button role="tab">B</button></div><div role="tabpanel">a</div><div role="tabpanel" hidden>b</div>',
  '<div><label>A</label><label>B</label></div><div class="tabbed-content"><div class="tabbed-block">a</div><div class="tabbed-block">b</div></div>',
  '<ul class="nav nav-tabs"><li class="nav-item"><a href="#a">A</a><li class="nav-item"><a href="#b">B</a></ul><div class="tab-content"><div class="tab-pane">a</div><div class="tab-pane">b</div></div>',
  '<div class="tabs"><input><label>A</label><input><label>B</label></div><div><div class="language-js"><pre>a</pre></div><div class="language-ts"><pre>b</pre></div></div>',
  '<div class="tab"><button>A</button><button>B</button></div><div class="tabcontent">a</div><div class="tabcontent" style="display:none">b</div>',
  '<div id="tabs"><ul><li><a href="#a">A</a><li><a href="#b">B</a></ul><div id="a"><p>a</div><div id="b"><p>b</div></div>',
  '<ul class="tabs-menu"><li><a href="#a">A</a><li><a href="#b">B</a></ul><div class="tabs-pane">a</div><div class="tabs-pane">b</div>',
  '<div role="tablist"><button role="tab" aria-controls="b">B</button><button role="tab" aria-controls="a">A</button></div><div role="tabpanel" id="a">a</div><div role="tabpanel" id="b">b</div>',
  '<div class="ui-tabs__label"><div class="ui-tabs__label__item">A</div><div class="ui-tabs__label__item">B</div></div><div class="ui-tabs__content"><div>a</div><div>b</div></div>',
  '<div><div><button class="Tabs_tab__x7Kq2">A</button><button class="Tabs_tab__x7Kq2">B</button></div></div><div><section>a</section><section hidden>b</section></div>',
  '<ul class="pb_tabs_controls"><li><a href="#">A</a><li><a href="#">B</a></ul><div><div class="pb_tab pb_active">a</div><div class="pb_tab">b</div></div>',
  '<div><ul><li><button class="nav-tab">A</button><li><button class="nav-tab">B</button></ul><div class="item"><pre>a</pre></div><div class="item"><pre>b</pre></div></div>',
  '<ol><li><p><a class="ui-tab" href="#a">A</a> <a class="ui-tab" href="#b">B</a></p><div id="a">a</div><div id="b">b</div></ol>',
  '<div><button class="ui-tabs__tab">A</button><div class="ui-tabs__content">a</div><button class="ui-tabs__tab">B</button><div class="ui-tabs__content">b</div></div>',
  '<ul class="nav nav-pills"><li><a href="#a">A</a><li><a href="#b">B</a></ul><div class="tab-content"><div class="tab-pane" id="a">a</div><div class="tab-pane" id="b">b</div></div>',
  '<div class="tabbar"><a href="#a">A</a> <a href="#b">B</a></div><div id="a">a</div><div id="b">b</div>',
  '<ol><li><div id="mytabs"><ul><li><a href="#a">A</a><li><a href="#b">B</a></ul><div id="a">a</div><div id="b">b</div></div></ol>',
  '<div><div role="tablist"><button role="tab">A</button><button role="tab">B</button></div><div>a</div><div>b</div></div>',
  '<div><p role="tab" id="y">B</p><p role="tab" id="x">A</p></div><div role="tabpanel" aria-labelledby="x">a</div><div role="tabpanel" aria-labelledby="y">b</div>',
])('puts each label before its panel in %s', (tabs) => {
  expect(extract(`<main><h2>1</h2>${tabs}<h2>2</h2></main>`)).toMatchObject({
    text: '1\nA\na\nB\nb\n2',
    outline: [{ text: '1' }, { text: '2', start: 10 }],
  });
  expect(visibleText(scanHtml(Buffer.from(`<nav>Menu</nav>${tabs}<p>End`)))).toBe('Menu\nA\na\nB\nb\nEnd');
});

it.each([
  ['the selected label, where only its panel is written', ['a', 'b'], 'B\nA\na'],
  ['the last label, where all are filters of one panel', ['a', 'a'], 'A\nB\na'],
])('puts %s before it', (_, [first, second], text) => {
  const labels = `<p role="tab" aria-selected="true" aria-controls="${first}">A</p><p role="tab" aria-controls="${second}">B</p>`;
  const tabs = `<div role="tablist">${labels}</div><div role="tabpanel" id="a">a</div>`;
  expect(extract(`<main><h2>1</h2>${tabs}</main>`).text).toBe(`1\n${text}`);
});

it.each([
  ['tab_0a1b2 selected_3c4d5', 'tab_0a1b2 not-selected_6e7f8', 'B\nA\na'],
  ['tab is-active', 'tab inactive', 'B\nA\na'],
  ['tab', 'tab', 'A\nB\na'],
  ['step active', 'step', 'A\nB\na'],
])('finds the label of a panel with no name, between "%s" and "%s"', (first, second, text) => {
  const labels = `<div><div><div class="${first}">A</div><div class="${second}">B</div></div></div>`;
  expect(extract(`<main><div>${labels}<div><div>a</div></div></div></main>`).text).toBe(text);
});

it.each([
  (line: number) => `<p class="run"><span class="n"><a id="t${line}" href="#t${line}">${line}</a></span>`,
  (line: number) => `<p id="t${line}" class="run"><span class="n"><a href="#t${line}">${line}</a></span>`,
])('reads the paragraphs of a coverage report as code', (start) => {
  const remark = '<span class="annotate short">1 to 2</span><span class="annotate long">never jumped</span>';
  const lines = ['if x:', '', '    go()'].map(
    (code, i) => `${start(i + 1)}<span class="t">${code}&nbsp;</span><span class="r">${i ? '' : remark}</span></p>`,
  );
  expect(extract(`<main>${lines.join('\n    ')}</main>`)).toMatchObject({ text: 'if x:\n    go()', outline: [] });
});

it('keeps the number of a paragraph that links to itself', () => {
  const clause = '<p><span class="n"><a id="p7" href="#p7">7</a></span> <span class="t">Rent is due.</span></p>';
  expect(extract(`<main>${clause}</main>`).text).toBe('7 Rent is due.');
});

it.each([
  [
    'switches above as many cards',
    '<div><div><button class="price-tab active">Monthly</button><button class="price-tab">Yearly</button></div><div><div class="plan">a</div><div class="plan">b</div></div></div>',
    'a\nb',
  ],
  [
    'short panels with no labels',
    '<div><div><div class="ui-tabs__item active"><p>a</div><div class="ui-tabs__item"><p>b</div></div><div>c</div></div>',
    'a\nb\nc',
  ],
  [
    'labels after their panels',
    '<div><div role="tabpanel" class="ui-tab-pane">a</div><div role="tabpanel" class="ui-tab-pane">b</div></div><div><div role="tab" aria-selected="true">A</div><div role="tab">B</div></div>',
    'a\nb\nA\nB',
  ],
  [
    'labels that their panels repeat',
    '<ul class="ui-tabs"><li><a href="#a">A</a><li><a href="#b">B</a><li><a href="#c">C</a></ul><div id="a"><h3>A</h3>a</div><div id="b"><h3>B</h3>b</div><div id="c"><h3>C</h3>c</div>',
    'A\nB\nC\nA\na\nB\nb\nC\nc',
  ],
  [
    'buttons that only have such names',
    '<nav><button class="nav-tab active">A</button><button class="nav-tab">B</button></nav><p>a</p><p>b</p><button class="feedback-tab">C</button>',
    'a\nb',
  ],
  [
    'steps in a panel',
    '<div class="tab-pane"><ol><li>A<li>B</ol><div><pre>a</pre></div><div><pre>b</pre></div></div>',
    'A\nB\na\nb',
  ],
  [
    'a menu above as many questions',
    '<nav class="tabs"><a href="/a">A</a><a href="/b">B</a></nav><div class="faq-item">a</div><div class="faq-item">b</div>',
    'a\nb',
  ],
  [
    'links to sections',
    '<nav class="tabs"><a href="#a">To A</a><a href="#b">To B</a></nav><section id="a"><h3>A</h3></section><section id="b"><h3>B</h3></section>',
    'A\nB',
  ],
])('moves nothing for %s', (_, html, text) => {
  expect(extract(`<main><h2>1</h2>${html}</main>`).text).toBe(`1\n${text}`);
});

it('puts each label before a panel that has a wrapper of its own', () => {
  const labels = '<p role="tab">A</p><p role="tab" aria-selected="true">B</p><p role="tab">C</p>';
  const panels = [...'abc'].map((text) => `<div><div role="tabpanel">${text}</div></div>`).join('');
  expect(extract(`<main><div role="tablist">${labels}</div>${panels}</main>`).text).toBe('A\na\nB\nb\nC\nc');
});

it('puts the inner label of nested tabs before their one panel', () => {
  const bar = (one: string, other: string) =>
    `<div role="tablist"><p role="tab" aria-selected="true">${one}</p><p role="tab">${other}</p></div>`;
  const tabs = `${bar('A', 'B')}<div role="tabpanel">${bar('C', 'D')}<div role="tabpanel">c</div></div>`;
  expect(extract(`<main>${tabs}</main>`).text).toBe('A\nB\nD\nC\nc');
});

it('leaves the columns of numbers and counts out of a listing', () => {
  const columns =
    '<td class="line-count"><a href="#L1">1</a>\n<a href="#L2">2</a><td class="line-coverage quiet">3x\n1x';
  expect(extract(`<pre><table><tr>${columns}<td><pre>a();\n  b();</pre></table></pre>`).text).toBe('a();\n  b();');
});

it('keeps a figure of coverage in a table', () => {
  expect(extract('<table><tr><td>a.js<td class="line-coverage">85%</table>').text).toBe('a.js\n85%');
});

it('lists the links and files of the content alone', () => {
  const content =
    extract(`<nav><a href="n.pdf">n</a><img src="logo.png"></nav><main>${prose('A')}<a href="a.html#b.c">a</a>
    <a href="//example.com">b</a> <a href="c.PDF?d=1&amp;e">c</a><img src="blank.gif" data-src="d.jpg"></main>`);
  expect(content.links()).toEqual(['a.html#b.c', '//example.com', 'c.PDF?d=1&e']);
  expect(content.files()).toEqual(['c.PDF?d=1&e', 'd.jpg']);
});

it('gives the share of the content that links to other pages', () => {
  expect(
    extract('<nav><a href="/">Home</a></nav><main><a href="/a">12</a>3<a href="#b">45</a>678</main>').linkShare(),
  ).toBe(0.25);
});

it('gives a page with nothing but a notice no content', () => {
  expect(extract('<noscript>Turn on JavaScript.</noscript><div id="app"></div>').text).toBe('');
});

it('loses no text of a page with more elements than the table holds', () => {
  const { table, text } = extract(`<main>${'<p>'.repeat(1_100_000)}End</main>`);
  expect([table.length, text]).toEqual([1_000_000, 'End']);
});

describe('settings', () => {
  const PAGE = '<nav>é menu</nav><main><p>one <b>two</b> three<img src="a.png"></p><table><tr><td>cell</table></main>';

  it.each([
    [{ main: false }, 'é menu\none two three\ncell'],
    [{ main: false, drop: ['main'] }, 'é menu'],
    [{ drop: ['b', 'tbody'] }, 'one three'],
    [{ keep: ['nav', 'p'], drop: ['b'] }, 'é menu\none three'],
    [{ keep: ['body'] }, 'é menu\none two three\ncell'],
    [{ keep: ['.absent'] }, 'one two three\ncell'],
    [{ drop: ['main'] }, 'é menu'],
  ])('%j', (options, text) => {
    expect(extract(PAGE, options).text).toBe(text);
  });

  it('drop an image', () => {
    const content = extract(PAGE, { drop: ['img'] });
    expect([content.files(), content.markup().includes('img')]).toEqual([[], false]);
  });
});

it.each([
  ['a table of 100,000 rows', `<table>${'<tr><td>a<td>b'.repeat(100_000)}`, 200_000],
  ...['div', 'font', 'sup', 'li', 'h2', 'section class="sidebar"', 'div class="toc"', 'dl'].map((tag) => [
    `20,000 open <${tag}>`,
    `<${tag}>a<br>`.repeat(20_000),
    20_000,
  ]),
])('reads %s whole', (_, html, lines) => {
  expect(extract(html as string).text.split('\n')).toHaveLength(lines as number);
});

it.each([
  ['<p><del>30</del><ins>20</ins>, <s>5</s>4, <s>a</s>.', '30 20, 5 4, a.'],
  ['<pre><span style="user-select:none">1</span>  a</pre><p><b style="user-select:none">42</b>', '  a\n42'],
])('keeps the figures of %s apart', (html, text) => {
  expect(extract(`<h1>T</h1>${html}`).text).toBe(`T\n${text}`);
});

it.each([
  [
    'a\n<span class="line diff remove"><b>  b</b> c</span>\n<span class="line diff add">  d</span>\ne',
    'a\n-  b c\n+  d\ne',
  ],
  ['<ins>a\n\nb\n</ins><del>c</del> \nd', '+a\n+b\n-c\nd'],
  ['<div class="ec-line ins"><span class=ln>1</span>- a</div><div class=ec-line>b</div>', '+- a\nb'],
  ['<span class="token deleted">-a\n</span><span class="token inserted">+b</span>', '-a\n+b'],
  ['<del>a</del><ins>b</ins> = 1', ' a b = 1'],
])('tells added from removed lines in %j', (listing, text) => {
  expect(extract(`<h1>T</h1><pre>${listing}</pre><p class=added>z`).text).toBe(`T\n${text}\nz`);
});

it('has room for a sign on each of many short lines', () => {
  expect(extract(`<pre><ins>${'a\n'.repeat(50_000)}`).text).toBe('+a\n'.repeat(50_000).trimEnd());
});

it.each([
  ['<pre><span class=code-line>if a:</span><span class=code-line>  b</span></pre>', 'if a:\n  b'],
  ['<pre><b>+</b><span class="token line">a\n</span><b>+</b><span class="token line">b</span></pre>', '+a\n+b'],
  ['<table><tr><td class=blob-code>if a:<tr><td class="blob-code blob-code-addition">  b</table>', 'if a:\n+  b'],
])('keeps the lines of %j', (html, text) => {
  expect(extract(`<h1>T</h1>${html}`).text).toBe(`T\n${text}`);
});
