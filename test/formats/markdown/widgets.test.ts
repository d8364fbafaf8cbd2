import { describe, expect, it } from 'vitest';
import { markdownOf, URL } from './of-html.js';

const TABS = '**One**\n\nfirst\n\n**Two**\n\nsecond';
const code = (text: string, language = '') => `\`\`\`${language}\n${text}\n\`\`\``;
const annotated = (tex: string) =>
  `<math><semantics><mi>x</mi><annotation encoding="application/x-tex">${tex}</annotation></semantics></math>`;

const CASES: Record<string, [name: string, html: string, markdown: string][]> = {
  'listings without pre': [
    [
      'a coverage report',
      `<main>${['if x:', '', '    go()'].map((line, i) => `<p><span class="n"><a href="#t${i + 1}">${i + 1}</a></span><span class="t">${line}&nbsp;</span></p>`).join('\n  ')}</main>`,
      code('if x:\n\n    go()'),
    ],
    [
      'a patch',
      '<table class=diff><tr><td><div class=hunk>@@ -1 +1 @@</div><div class=ctx> if a:</div><div class=del>-  b</div><div class=add>+  c</div></table>',
      code('@@ -1 +1 @@\n if a:\n-  b\n+  c'),
    ],
    [
      'two versions side by side',
      '<table class=diff><tr><th>Old<th>New<tr><td>a<td>b</table>',
      '| Old | New |\n| --- | --- |\n| a | b |',
    ],
    [
      'a blame',
      '<table><tr><th>By<th>Line<tr><td>Ann<td class=lines-code><code>  b</code></table>',
      '| By | Line |\n| --- | --- |\n| Ann | `  b` |',
    ],
    ['not for the previous page', '<div><div class="pre">Back</div></div>', 'Back'],
    [
      'pasted from an editor',
      '<div style="font-family: monospace; white-space: pre"><div>if a:</div><div>  b()</div></div>',
      code('if a:\n  b()'),
    ],
    [
      'a block for each line',
      '<div>\n<div class="pre">if a:</div>\n<div class="pre">&nbsp;&nbsp;b()</div>\n</div>',
      code('if a:\n  b()'),
    ],
  ],
  'lines of the source': [['a break in a Japanese word', 'リポジ\n  トリ 設定\nGit', 'リポジトリ 設定 Git']],
  'raised and lowered text': [
    ['an area', '5 m<sup>2</sup>', '5 m²'],
    ['cents and fractions', '$19<sup>99</sup> for 1<sup>1</sup>&frasl;<sub>2</sub>', '$19.99 for 1 1⁄₂'],
    ['powers', '10<sup>4</sup> l, 2<sup>n+1</sup>, 10<sup>3</sup>m', '10^4 l, 2^(n+1), 10^(3)m'],
    ['a power by style', '10<span style="vertical-align: super">4</span>', '10^4'],
    ['a power by class', '10<span class="superscript">4</span>', '10^4'],
    ['a raised word alone', '<b><sup>Syntax</sup></b>', '**Syntax**'],
    [
      'a separator that style draws',
      'Json<span class="sep"></span>parse 1<span class="sep">,</span>299',
      'Json parse 1,299',
    ],
    ['the letter of an affiliation', '<sup>a</sup>Physics', '^(a)Physics'],
    ['a label lined up by style', 'Go <span style="vertical-align: sub">Download</span>', 'Go Download'],
    ['indices', 'H<sub>2</sub>O, x<sub>max</sub>', 'H₂O, x_max'],
    ['ordinals', 'the 2<sup>nd</sup> of Acme<sup>®</sup>', 'the 2nd of Acme®'],
    ['badges', 'Port<span class=badge>new</span><i>now</i> (<span class=badge>7</span>)', 'Port new *now* (7)'],
    ['neighbours', '<b>Ann Author</b><span><i>The Book</i></span>', '**Ann Author** *The Book*'],
    ['a time', '<span>Tides</span><time>2026</time><span>news</span> <time>1990</time>s', 'Tides 2026 news 1990s'],
    [
      'a listing in a cell',
      `<table><tr><th>A<th>B${'<tr><td>1<td>2'.repeat(3)}<tr><td>if<td> <pre> if x:\n    y()</pre></table>`,
      `| A | B |\n| --- | --- |\n${'| 1 | 2 |\n'.repeat(3)}| if | \` if x:\`<br>\`    y()\` |`,
    ],
    ['neighbouring links', '<a href=#a>refs</a><a href=#b>log</a>', `[refs](${URL}#a) [log](${URL}#b)`],
    [
      'parts of a word',
      '<span>20</span><span>19</span> <code><span>get</span><span>Name</span></code>',
      '2019 `getName`',
    ],
    [
      'a note amid its sentence',
      'Skagen<span class="ltx_note"><sup class="ltx_note_mark">1</sup><span class="ltx_note_outer"><sup class="ltx_note_mark">1</sup><span class="ltx_tag ltx_tag_note">1</span>A town.</span></span> is',
      'Skagen \\[1\\] A town. is',
    ],
    ['a footnote', 'Skagen<sup><a href=#n>3</a></sup> daily', `Skagen [\\[3\\]](${URL}#n) daily`],
    ['a footnote, link outside', 'Skagen<a href=#n><sup>[3]</sup></a>', `Skagen [\\[3\\]](${URL}#n)`],
    ['the way back from one', 'Source. <a class=footnote-backref href=#r>↩</a>', 'Source.'],
    ['ruby', '<ruby>図<rp>(</rp><rt>と</rt><rp>)</rp>書<rt>しょ</ruby>館', '図書館'],
  ],
  'tasks without a checkbox': [
    ['Confluence', '<ul class=inline-task-list><li class=checked>a<li>b</ul>', '- [x] a\n- [ ] b'],
    [
      'Asciidoctor',
      '<ul><li><p><i class="fa fa-check-square-o"></i> a<li><p><i class="fa fa-square-o"></i> b</ul>',
      '- [x] a\n- [ ] b',
    ],
  ],
  'what only looks like a control': [
    [
      'a button that ends an instruction',
      '<p>Then click <button>Save</button></p><p>Fine. <button>More</button></p>',
      'Then click Save\n\nFine.',
    ],
    ['what is sold out', '<p>£10</p><button disabled>Sold out</button><button>Buy</button>', '£10\n\nSold out'],
    [
      'variants with prices',
      '<select><option>Small £5<option>Large £9</select><select><option>Red</select>',
      'Small £5 Large £9',
    ],
    ['a price', '<ins aria-hidden=true>20 EUR</ins><i aria-hidden=true>shopping_cart</i>', '20 EUR'],
    [
      'a tick in a table',
      '<table><tr><th>a<th>b<tr><td><svg aria-label=Yes></svg><td><a href=#e><i aria-label=Edit></i></a></table>',
      '| a | b |\n| --- | --- |\n| Yes |  |',
    ],
    [
      'tabs that only their wrapper names',
      '<div id=tabs><ul><li><a href=#a>One</a><li><a href=#b>Two</a></ul><div id=a>first</div><div id=b>second</div></div>',
      TABS,
    ],
    ['a button with a paragraph', '<button><b>200</b><p>Saved</p></button>', '**200**\n\nSaved'],
    ['a button in a sentence', '<p>Press <button>Save</button> now</p>', 'Press Save now'],
    ['a picture to enlarge', '<button><img src=/a.jpg alt=Map></button>', '![Map](http://example.com/a.jpg)'],
  ],
  accordions: [
    [
      'ARIA',
      '<button aria-expanded=false aria-controls=a>Returns</button><div id=a hidden>Yes</div>',
      'Returns\n\nYes',
    ],
    ['a plain question', '<div><button>Why?</button><div>Because</div></div>', 'Why?\n\nBecause'],
    ['details', '<details><summary>Why</summary>Because</details>', 'Why\n\nBecause'],
  ],
  tabs: [
    [
      'a row that is named as one tab',
      '<div class="tab"><button>One</button><button>Two</button></div><div class="tabcontent">first</div><div class="tabcontent" style="display:none">second</div>',
      TABS,
    ],
    [
      'ARIA, panels in another order',
      `<div role=tablist><button role=tab aria-controls=b>Two</button><button role=tab aria-controls=a>One</button></div>
      <div role=tabpanel id=a>first</div><div role=tabpanel id=b hidden>second</div>`,
      TABS,
    ],
    [
      'labels that are named, and panels that are not',
      '<div><div class=ui-tabs__label__item>One</div><div class=ui-tabs__label__item>Two</div></div><div class=ui-tabs__content><div>first</div><div>second</div></div>',
      TABS,
    ],
    [
      'the selected panel alone',
      '<div><div><div><div class="tab_0a1b2 not-selected_6e7f8">One</div><div class="tab_0a1b2 selected_3c4d5">Two</div></div></div><div><div><p>second<p>more</div></div></div>',
      'One\n\n**Two**\n\nsecond\n\nmore',
    ],
    [
      'the selected panel alone, by its role',
      '<div role=tablist><button role=tab>One</button><button role=tab aria-selected=true>a &lt;b&gt; &amp;c</button></div><div role=tabpanel>second</div>',
      '**a \\<b> \\&c**\n\nsecond',
    ],
    [
      'one tab',
      '<ul class="nav nav-tabs"><li><a role=tab href="">One</a></ul><div class=tab-content><div class=tab-pane>first</div></div>',
      '**One**\n\nfirst',
    ],
    [
      'an accordion with the roles of tabs',
      '<div role=tablist><button class=faq-tab><h3>Why?</h3></button><div class=faq-tab-body>first</div></div>',
      '### Why?\n\nfirst',
    ],
    [
      'a label with no panel, and one with no words',
      `<ul class=nav-tabs><li><a role=tab href=#a>One</a><li><a role=tab href=#c><i></i></a><li><a role=tab href=#b>Two</a><li><a>Soon</a></ul>
      <div id=a>first</div><div id=b>second</div><div id=c>third</div>`,
      `- Soon\n\n${TABS}\n\nthird`,
    ],
    [
      'labels with pictures',
      '<ul><li role=tab><img src=/a.jpg alt=One><li role=tab><h3>Two</h3></ul><div role=tabpanel>first</div><div role=tabpanel>second</div>',
      '![One](http://example.com/a.jpg)\n\nfirst\n\n### Two\n\nsecond',
    ],
    [
      'panels that repeat their labels',
      '<ul><li role=tab>One<li role=tab>Two</ul><div role=tabpanel><h3>One</h3>first</div><div role=tabpanel><h3>Two</h3>second</div>',
      '### One\n\nfirst\n\n### Two\n\nsecond',
    ],
    [
      'an empty panel',
      '<ul role=tablist><li role=tab>One<li role=tab>Two</ul><div role=tabpanel>first</div><div role=tabpanel></div>',
      '**One**\n\nfirst',
    ],
    [
      'panels that are items of a list',
      '<ul class=ui-tabs><li><a href=#a>One</a><li><a href=#b>Two</a></ul><ul><li id=a>first<li id=b>second</ul>',
      '- **One**\n- first\n- **Two**\n- second',
    ],
    [
      'filters of one panel',
      '<div role=tablist><button role=tab aria-controls=a>All</button><button role=tab aria-controls=a>Some</button></div><div role=tabpanel id=a>first</div>',
      'All\n\nfirst',
    ],
    [
      'panels too deep to be sure of',
      '<div><div><div class="tab active">One</div><div class=tab>Two</div></div><div><div><div>first</div><div>second</div></div></div></div>',
      'One\n\nTwo\n\nfirst\n\nsecond',
    ],
    [
      'roles alone',
      '<ul role=tablist><li role=tab>One<li role=tab>Two</ul><div><div role=tabpanel>first</div><div role=tabpanel hidden>second</div></div>',
      TABS,
    ],
    [
      'Bootstrap',
      `<ul class="nav nav-tabs"><li><a data-toggle=tab href=#a>One</a><li><a data-toggle=tab href=#b>Two</a></ul>
      <div class=tab-content><div class=tab-pane id=a>first</div><div class=tab-pane id=b>second</div></div>`,
      TABS,
    ],
    [
      'radio buttons',
      `<div><div class=tabs><input type=radio id=a><label for=a>One</label><input type=radio id=b><label for=b>Two</label></div>
      <div class=blocks><div>first</div><div>second</div></div></div>`,
      TABS,
    ],
    [
      'labels between panels',
      '<input type=radio><label>One</label><div>first</div><input type=radio><label>Two</label><div>second</div>',
      TABS.replaceAll('*', ''),
    ],
  ],
  admonitions: [
    [
      'Sphinx',
      '<div class="admonition note"><p class=admonition-title>Note<p>Mind it</div>After',
      '> **Note**\n>\n> Mind it\n\nAfter',
    ],
    [
      'with a title',
      '<div class="alert alert--danger"><div>Loss</div><p>Mind it</div>',
      '> **Danger**\n>\n> Loss\n>\n> Mind it',
    ],
    ['DocBook', '<div class=caution><h3 class=title>Caution</h3><p>Mind it</div>', '> **Caution**\n>\n> Mind it'],
    [
      'Asciidoctor',
      '<div class="admonitionblock tip"><table><tr><td class=icon><div>Tip</div><td class=content>Mind it</table></div>',
      '> **Tip**\n>\n> Mind it',
    ],
    ['an aside', '<aside class="starlight-aside starlight-aside--tip"><p>Mind it</aside>', '> **Tip**\n>\n> Mind it'],
    ["GitHub's mark", '<blockquote><p>[!WARNING]\nMind it</blockquote>', '> [!WARNING]\n> Mind it'],
    ['a sentence that begins as its kind', '<div class=note>Note the tide.</div>', '> **Note**\n>\n> Note the tide.'],
    ['no page of notes', '<div class=note><h2>A</h2>a<h2>B</h2>b</div>', '## A\n\na\n\n## B\n\nb'],
  ],
  'task lists': [
    [
      'boxes',
      '<ul><li><label><input type=checkbox checked></label> Done<li><p><input type=checkbox> Open</ul>',
      '- [x] Done\n- [ ] Open',
    ],
  ],
  'lazy images': [
    ['a template', '<img src=/p.jpg data-src="/p_{width}x.jpg" alt=P>', '![P](http://example.com/p.jpg)'],
    ['an attribute', '<img src=/blank.gif data-original=/p.jpg alt=P>', '![P](http://example.com/p.jpg)'],
    ['a set', '<img src="data:," data-srcset="/s.jpg 1x, /p.jpg 2x" alt=P>', '![P](http://example.com/p.jpg)'],
    ['a picture', '<picture><source srcset=/p.jpg><img alt=P></picture>', '![P](http://example.com/p.jpg)'],
    ['a twin', '<img src="data:," alt=P><noscript><img src=/p.jpg alt=P></noscript>', '![P](http://example.com/p.jpg)'],
  ],
  maths: [
    ['MathML', 'Add <math><mfrac><mn>3</mn><mn>4</mn></mfrac></math> cup', 'Add $\\frac{3}{4}$ cup'],
    [
      'KaTeX',
      `<span class=katex-display><span class=katex><span class=katex-mathml>${annotated('a_1 * b_2')}</span><span class=katex-html aria-hidden=true>a1</span></span></span>`,
      '$$\na_1 * b_2\n$$',
    ],
    [
      'MathJax 2',
      '<p>So <span class=MathJax_Preview>x2</span><span class=MathJax><nobr>x2</nobr></span><script type=math/tex>x^2</script>.',
      'So $x^2$.',
    ],
    [
      'MathJax 3',
      '<mjx-container display=true><mjx-math aria-hidden=true></mjx-math><mjx-assistive-mml><math><msqrt><mi>x</mi></msqrt></math></mjx-assistive-mml></mjx-container>',
      '$$\n\\sqrt{x}\n$$',
    ],
    [
      'marked source',
      '<span class="math notranslate">\\(a_1\\)</span><div class=arithmatex>\\[\nb_2\n\\]</div>',
      '$a_1$\n\n$$\nb_2\n$$',
    ],
    [
      'source marked as code',
      '<code class=language-math>a*b</code><pre><code class="language-math display">c_2\n</code></pre><code class=language-mathematica>d</code>',
      '$a*b$\n\n$$\nc_2\n$$\n\n`d`',
    ],
    [
      'source in text',
      '<script src=/mathjax.js></script><p>If \\(a_*\\) or $b^*$, pay $5 or $6',
      'If $a_*$ or $b^*$, pay $5 or $6',
    ],
    ['brackets on a page without maths', '<p>Match \\(a*\\)', 'Match \\\\(a\\*\\\\)'],
    ['an image', '<img class=latex src=/f.png alt="e^x">', '$e^x$'],
    ['no tag or link', annotated('&lt;script>[a](b)'), '$< script>[a] (b)$'],
  ],
  code: [
    [
      'a title and a column of numbers',
      `<div class=highlight-py><div><table><tr><th colspan=2>a.py<tr><td class=linenos><div><pre>1\n2</pre></div>
      <td><div><pre>if a:\n    b</pre></div></table></div></div>`,
      `a.py\n\n${code('if a:\n    b', 'py')}`,
    ],
    [
      'listings side by side',
      '<table><tr><th>In<th>Out<tr><td><pre>a\n b</pre><td><pre>c</pre></table>',
      `**In**\n\n${code('a\n b')}\n\n**Out**\n\n${code('c')}`,
    ],
    ['an unnamed column', '<table><tr><td><pre>7\n8</pre><td><pre>a\n b</pre></table>', code('a\n b')],
    [
      'a row for each line',
      '<table>\n<tr><td class=blob-num>1</td>\n<td class=blob-code>if a:</td></tr>\n<tr><td class=blob-num>2</td><td class=blob-code>    b</td></tr></table>',
      code('if a:\n    b'),
    ],
    [
      'unselectable numbers',
      '<pre><span style="user-select:none">1</span>a\n<span style="user-select:none">2</span> b</pre>',
      code('a\n b'),
    ],
    ['figures that are the code', '<pre class=line-numbers><code>1\n2</code></pre>', code('1\n2')],
    [
      'lines by style',
      '<pre><span class=line>a</span><span class=line></span><span class=line> b</span></pre>',
      code('a\n\n b'),
    ],
    [
      'a label',
      '<div class=language-sh><button>Copy</button><span class=lang>sh</span><pre>ls</pre></div>',
      code('ls', 'sh'),
    ],
    [
      'an unnamed label',
      '<div><div><span>Python</span></div><pre data-lang=python>f()</pre></div>',
      code('f()', 'python'),
    ],
    [
      'changed lines',
      '<pre><span class=line>a</span>\n<span class="line diff remove">b</span>\n<span class="line diff add">c</span></pre>',
      code(' a\n-b\n+c'),
    ],
    [
      'a table of line numbers inside a listing',
      '<pre><table><tr>\n  <td class=line-numbers><pre>1\n2</pre></td>\n  <td><pre>a:\n  b</pre></td></table></pre>',
      code('a:\n  b'),
    ],
    ['a language with no prefix', '<figure class="highlight python"><pre>a</pre></figure>', code('a', 'python')],
    ['a title inside', '<pre><div class=caption>app.js</div><code>b();</code></pre>', `app.js\n\n${code('b();')}`],
    [
      'lines that are blocks',
      `<div class="ltx_listing ltx_lst_language_Python">${['if a:', '&nbsp;&nbsp;b'].map((line, i) => `<div class=ltx_listingline>\n<span class=ltx_tag_listingline>${i + 1}</span><span>${line}</span>\n</div>`).join('\n')}</div>`,
      code('if a:\n  b', 'python'),
    ],
    [
      'lines that are rows',
      '<blockquote class=SCodeFlow><table><tr><td>(f<tr><td>&nbsp; x)</table></blockquote>',
      code('(f\n  x)'),
    ],
    ['a signature', '<div class=tsd-signature><b>A</b> {<br>&nbsp;&nbsp;b<br>}</div>', code('A {\n  b\n}')],
    [
      'a sign apart from its line',
      '<pre><span class="token inserted-sign prefix">+</span><span class="token inserted-sign line"> a\n</span></pre>',
      code('+ a'),
    ],
    [
      'a sign with a style of its own',
      '<pre class="src src-diff"><b class=diff-indicator-removed>-</b><b class=diff-removed> a</b>\n+ b</pre>',
      code('- a\n+ b', 'diff'),
    ],
    [
      'rows that were changed',
      `<table>${['del', 'add'].map((kind) => `<tr class=${kind}-code><td class=lines-num></td><td class=lines-code>\n\t<code class=code-inner>  ${kind}\n</code>\n</td></tr>`).join('\n')}</table>`,
      code('-  del\n+  add'),
    ],
    ['changed tags', '<pre><del>&lt;b></del>\n<ins>&lt;i></ins></pre>', code('-<b>\n+<i>')],
    ['an added entry', '<pre>- a\n<ins>- b</ins></pre>', code(' - a\n+- b')],
    ['changed words', '<pre>x = <del>1</del><ins>2</ins></pre>', code('-x = 1\n+x = 2')],
    [
      'a diff with its signs',
      '<pre>a\n<span class="token deleted">-b\n</span><span class="token inserted">+c</span></pre>',
      code('a\n-b\n+c'),
    ],
  ],
};

describe.each(Object.entries(CASES))('%s', (_group, cases) => {
  it.each(cases)('%s', (_name, html, markdown) => {
    expect(markdownOf(html)).toBe(markdown);
    expect(markdownOf(`<nav><a href=/>Home</a></nav><main><h1>T</h1>${html}</main>`, { main: true })).toBe(
      `# T\n\n${markdown}`,
    );
  });
});

it('converts a table of 100,000 rows whole', () => {
  const lines = markdownOf(`<table><tr><th>a<th>b${'<tr><td>1<td>2'.repeat(99_999)}<tr><td>last<td>row`).split('\n');
  expect([lines.length, lines.at(-1)]).toEqual([100_002, '| last | row |']);
});

it.each(['<div>', '<p><b>', '<p><font size=1>', '<ul><li>', '<blockquote>', '<table><tr><td>', '<span><a href=#>'])(
  'keeps every word after 3,000 of %s',
  (unit) => {
    const html = `${Array.from({ length: 3000 }, (_, n) => `${unit}w${n} `).join('')}<h2>End</h2>`;
    const markdown = markdownOf(html, { main: true });
    expect(markdown.match(/w\d+|End/g)).toHaveLength(3001);
    expect(markdown.length).toBeLessThan(html.length * 10);
  },
);
