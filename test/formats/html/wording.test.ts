import { expect, it } from 'vitest';
import { scanHtml } from '../../../src/formats/html/scan.js';
import { parseTree } from '../../../src/formats/tree/parse.js';

const TEX = '<annotation encoding="application/x-tex">a_1 &lt; b</annotation>';

it.each([
  ['5 m<sup>2</sup> 3 g/cm<sup>3</sup> a sum<sup>2</sup>', '5 m² 3 g/cm³ a sum^2'],
  ['$10<sup>12</sup> 10<sup>6</sup>&frasl;mL 10<sup>3</sup>/<sub>µL</sub>', '$10^12 10^6⁄mL 10^3/µL'],
  ['０３\n１２', '０３ １２'],
  ['$19<sup>99</sup> $2<sup>n</sup> 2<sup>10</sup>', '$19.99 $2^n 2^10'],
  [
    '1<sup>1</sup>&frasl;<sub>2</sub> <sup>3</sup>/<sub>4</sub> m<sup>3</sup>/s x<sup>2</sup>/2',
    '1 1⁄2 3/4 m³/s x^2/2',
  ],
  ['<div class=math>\\[a % first\n+ b \\% c\\]</div>Next', '$$a + b \\% c$$\nNext'],
  ['<div class=math>50% of it\nis sums</div>', '50% of it is sums'],
  [
    'リポジ\n   トリの設定を読み込む、\r\n設定 ファイル\nGit\nです é\né 한\n글',
    'リポジトリの設定を読み込む、設定 ファイル Git です é é 한 글',
  ],
  ['<pre>設\n定</pre>', '設\n定'],
  ['10<sup>4</sup> 2<sup>n + 1</sup> m<sup>−2</sup>', '10^4 2^(n + 1) m^−2'],
  ['1<sup>st</sup> 2<sup>e</sup> x<sup>e</sup> Acme<sup>®</sup>', '1st 2e x^e Acme®'],
  ['10<span class="Superscript x">4</span> m<span class="sup">2</span> 1<span class="support">2</span>', '10^4 m² 12'],
  ['10<span style="vertical-align:super">4</span> log<sub>2</sub>8', '10^4 log2 8'],
  ['<b>$19</b><span class="price-cents">99</span>', '$19 99'],
  ['<ul><li><input type=checkbox checked> Buy<li><p><label><input type=CHECKBOX>Sell</ul>', '[x] Buy\n[ ] Sell'],
  [
    '<li><input type=checkbox name=c>Red<li><input type=checkbox id=t>Menu<li>or <input type=checkbox>',
    'Red\nMenu\nor',
  ],
  ['<li><input type=checkbox> <a href=r>Red</a><li><input disabled type=checkbox> <b>Go</b>', 'Red\n[ ] Go'],
  ['<b>$19</b><span class="cents">.99</span>', '$19.99'],
  [
    '<table><td><svg aria-label="Yes &amp; no"></svg><td><i aria-label=x></i>b<td><td><a href=e><i aria-label=Edit></i></a><td>c',
    'Yes & no\nb\nc',
  ],
  ['<div class="line number2 index1"><code>&nbsp;&nbsp;</code><code>b()</code></div>', '  b()'],
  ['<pre>│&nbsp;&nbsp; └ a\u00a0\u00a0b &amp; c&#160;d</pre>', '│   └ a  b & c d'],
  ['<div class="pre"><a class="linenr">3</a>&nbsp;&nbsp;b()</div>', '  b()'],
  [
    '<div style="font-family: monospace; white-space: pre"><div>if a:</div><div>  b()</div></div><div style="white-space: pre">c   d',
    'if a:\n  b()\nc d',
  ],
  ['<table><tr><td class="listing_lines"><pre>1\n2</pre><td><pre>a\n b</pre></table>', 'a\n b'],
  ['<pre class="src-line-numbers"><a href="#1">1</a>\n<span>2</span></pre><pre>a</pre>', 'a'],
  ['<span class="age">3 days</span>Mend <a>Json</a><span class="sep"></span>parse', '3 days Mend Json parse'],
  ['Term<sub>except lists</sub> tide<sup><a href="#n">1)</a></sup>', 'Term_(except lists) tide[1]'],
  ['1<span class="separator">,</span>299', '1,299'],
  [
    '<p><sup>a</sup>Physics <sup>14</sup>C <sup>t</sup>Bu <span class="date">1990</span>s<div class="pre">b   c</div>',
    'a Physics ^14C tBu 1990s\nb c',
  ],
  ['H<sub>2</sub>O 101<sub>2</sub>', 'H2O 101_2'],
  [
    'Skagen<span class="ltx_note"><sup class="ltx_note_mark">1</sup><span class="ltx_note_outer"><sup class="ltx_note_mark">1</sup><span class="ltx_tag ltx_tag_note">1</span>A town.</span></span> is',
    'Skagen [1] A town. is',
  ],
  [
    '<table class=diff><tr><td><div class=hunk>@@ -1 +1 @@</div><div class=ctx> if a:</div><div class=del>-  b</div><div class=add>+  c</div></table>',
    '@@ -1 +1 @@\n if a:\n-  b\n+  c',
  ],
  ['Skagen<sup><a href="#n">3</a></sup> daily', 'Skagen[3] daily'],
  ['Skagen<a href="#n"><sup>3</sup></a> Oslo<a role="doc-noteref" href="#m">4</a>', 'Skagen[3] Oslo[4]'],
  ['Skagen<sup><a href="#n"><span>[</span>3]</a></sup>', 'Skagen[3]'],
  ['<a href="/x">10<sup>4</sup></a>', '10^4'],
  ['<ruby>図<rp>(<rt>と<rp>)</rp>書<rt>しょ</ruby>館', '図書館'],
  ['<h2>Title<a href="#t">¶</a></h2><a href="/sharp">#</a>', 'Title\n#'],
  ['<pre>\nif a:\n\n  <b>  go</b>(1,   2)  \n\tend\n</pre>x', 'if a:\n    go(1,   2)\n\tend\nx'],
  ['<pre><b>-  a</b>\n+\t\ta \t\r\nb <i> </i> c</pre>', '-  a\n+\t\ta\nb   c'],
  ['<pre>j = <span class="annot"><span class="annottext">Parser\n</span>value</span></pre>', 'j = value'],
  ['a<sub>n−1</sub>x was 25<span class="sidenote">In 1998.</span>', 'a_(n−1)x was 25 In 1998.'],
  ['<pre><span class="ln"> 9</span>a\n<span class="ln">10</span>  b</pre>', 'a\n  b'],
  ['<table><tr><td class="gutter"><pre>1\n2</pre><td><pre>a\n b</pre></table>', 'a\n b'],
  ['<pre class="line-numbers">42</pre><span class="ln">Smith</span>', '42\nSmith'],
  ['<div class="line"><span class="lineno">1</span>&#160;&#160;a</div>', '  a'],
  ['Add <math><mfrac><mn>3</mn><mn>4</mn></mfrac></math> cup', 'Add $\\frac{3}{4}$ cup'],
  [
    `<math display="block"><semantics><mi>a</mi>${TEX}</semantics></math><span class="katex-html">a1</span>`,
    '$$a_1 < b$$',
  ],
  ['<span class="MathJax_Preview">x2</span><script type="math/tex">x^2</script>', '$x^2$'],
  ['a <span class="math">\\(x^2\\)</span> b<div class="arithmatex">\\[y\\]</div>', 'a $x^2$ b\n$$y$$'],
  ['is<code class="language-math"> h = a^2 </code>or <code class=language-math>$b$</code>', 'is $h = a^2$ or $b$'],
  [
    '<pre><code class="language-math display">a\n  + b\n</code></pre>c<code class=language-math></code>',
    '$$a\n  + b$$\nc',
  ],
  ['<pre><code class="language-mathematica">a^2</code></pre>', 'a^2'],
  ['<div class="math"><span class="eqno">(1)</span>\\[y\\]</div>', '(1)$$y$$'],
  ['<pre><a href=#9 id=9>9</a>a\n<a href="#L10">10</a>  b\n<a class=note>1</a>c <a href=#4>4</a></pre>', 'a\n  b\nc 4'],
  ['<pre><a href="#section-1">1</a>. Scope\n<a href="#2">two</a>\n<a href="/3">3</a></pre>', '1. Scope\ntwo\n3'],
  ['<h3><code class="api-tag">Optional</code><span>port</span><b class="VPBadge">new</b></h3>', 'Optional port new'],
  ['(<span class="badge">7</span>), <code>a<span class="hljs-tag">b</span>c</code>', '(7), abc'],
  ['<b>Ann Author</b><span><i>The Book</i></span> <i>сеть</i><b>Главная</b>', 'Ann Author The Book сеть Главная'],
  ['<a href=a>refs</a><span><a href=b>log</a></span> <a href=c>Exa</a><a href=c>mple</a>', 'refs log Example'],
  ['<a href=a>Tides</a><time>2026</time><b>news</b> <time>1990</time>s', 'Tides 2026 news 1990s'],
  ['<b>Hash</b><wbr><b>Map</b> <b>20</b><b>19</b> <b>3</b><b>D</b> Na<sub>2</sub><b>Cl</b>', 'HashMap 2019 3D Na2Cl'],
  ['<code><b>python</b><i><b>NN</b></i></code> <code>get</code><i>Name</i>', 'pythonNN getName'],
  [
    '<p>If \\( a < b \\), <a title="\\(">then</a> \\[x\\\\[2pt]y\\] <code>\\(c\\)</code></p><script src=mathjax.js></script>',
    'If $a < b$, then $$x\\\\[2pt]y$$ \\(c\\)',
  ],
  ['<pre><i>a   </i>\n<i>b   </i>c</pre>', 'a\nb   c'],
  ['<pre>a  <= b\t<< c\t<math><mi>x</mi></math></pre>', 'a  <= b\t<< c\t$x$'],
  ['<a href=1>東京</a><a href=2>大学</a> <sub>auto-generated</sub>', '東京大学 auto-generated'],
  ['<!--katex-->\\(x\\) <kbd>\\(a\\)</kbd> \\(<b>c</b>\\)', '$x$ \\(a\\) \\(c\\)'],
  ['<p>Write \\(a\\) in sed</p>', 'Write \\(a\\) in sed'],
  ['<div class="tsd-signature">type A = {<br>&nbsp;&nbsp;b: 1<br>}</div>', 'type A = {\n  b: 1\n}'],
  ['<pre><span class="linenr">9: </span>a\n<span class="linenr">10: </span>  b\n<a>1:2</a></pre>', 'a\n  b\n1:2'],
  ['<table><tr><td><pre class="lines">\n\n7\n8</pre><td><pre class="lines">a\n b</pre></table>', 'a\n b'],
  [
    '<pre><span class="token inserted-sign prefix">+</span><span class="token inserted-sign line"> a\n</span></pre>',
    '+ a',
  ],
  [
    `<table>${['del', 'add'].map((kind) => `<tr class=${kind}-code><td class=lines-num></td><td class=lines-code>\n\t<code class=code-inner>  ${kind}\n</code>\n</td></tr>`).join('\n')}</table>`,
    '-  del\n+  add',
  ],
])('reads %s', (html, text) => {
  expect(scanHtml(Buffer.from(html)).text).toBe(text);
});

it('leaves the addresses of a page with formulas alone', () => {
  const { links } = scanHtml(Buffer.from('<!--katex-->\\(x\\) <a onclick="x=>1" href="/\\(b\\)">b</a>'));
  expect(links[0].href).toBe('/\\(b\\)');
});

it('reads a page with a formula and millions of bare signs', () => {
  expect(scanHtml(Buffer.from(`<!--katex-->\\(x\\)${' <'.repeat(4e6)}`)).text.slice(0, 5)).toBe('$x$ <');
});

it('reads nothing of the declarations in an XHTML doctype', () => {
  const page = '<!DOCTYPE html [ <!ENTITY a "b"> <!ENTITY c "d"> ]><p>Tides [1]</p>';
  expect(scanHtml(Buffer.from(page), { xhtml: true }).text).toBe('Tides [1]');
  expect(parseTree(page, true).text).toBe('Tides [1]');
});
