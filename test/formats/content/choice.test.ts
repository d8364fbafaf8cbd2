import { describe, expect, it } from 'vitest';
import { ADVERTS, ARTICLE, extract, menu, prose } from './pages.js';

const count = (text: string, word: string) => text.split(word).length - 1;
const KEEP = prose('KEEP');
const STORY = prose('KEEP', 8);
const LINK_ROWS = '<tr><th>Europe<td><a href="a">DROP Portugal</a> <a href="b">DROP Spain</a>'.repeat(3);
const FACTS = `<tr><th>By<td>Jo${'<tr><th>Tree<td><a href="a">KEEP 341d70e4975a</a> <a href="b">KEEP</a>'.repeat(3)}`;

const sidebar = (first: string, word: string) =>
  `<div class="aside-content"><div class="card-widget">${first}</div><div class="card-widget card-recent-post">${menu(word)}</div></div>`;

/** Each KEEP in a page must be in its content and its markup, and no DROP. */
function check(pages: Record<string, string>) {
  it.each(Object.entries(pages))('%s', (_, html) => {
    const content = extract(html);
    for (const output of [content.text, content.markup()])
      expect([count(output, 'KEEP'), count(output, 'DROP')], output).toEqual([count(html, 'KEEP'), 0]);
  });
}

describe('the frame goes', () => {
  check({
    'what stands in for an element on a narrow screen': `<p><span class="d-none d-md-inline">KEEP</span><span class="d-md-none">DROP</span></p><div class="hidden min-[900px]:contents">KEEP</div><p><span class="visible-xs visible-lg">KEEP</span>`,
    'a dialog that can be cancelled, but none that shows more': `<main>${KEEP}<div class="ui modal"><p>DROP</p><button>Cancel</button></div><div class="modal fade">${KEEP}<button>Close</button></div></main>`,
    'the heading of a search that was not made': `<main><h1>KEEP</h1>${KEEP}<div><h1 class="search-results-title">DROP</h1></div></main>`,
    'other posts after one whose headings have permalinks': `<main><div class="post-content"><h2 id="a"><a href="#a">#</a>KEEP</h2>${STORY}</div><div class="relatedPosts">${menu('DROP')}</div></main>`,
    "a blog's sidebar inside main": `<main><div><h1>KEEP</h1>${STORY}</div>${sidebar(prose('DROP', 3), 'DROP')}</main>`,
    'a cookie banner with no name': `<div class="fixed"><p>DROP We use cookies.</p><div><button>Accept all</button></div></div><h1>KEEP</h1>${KEEP}`,
    'links that print and close the window': `<a href="javascript:window.print()">DROP</a><h1>KEEP</h1>${KEEP}<p><a href="#" onclick="print();return false">DROP</a> | <a href="/">DROP</a></p>`,
    'a filter by price': `<main>${KEEP}<select><option>DROP Under $25<option>$25 to $50</select></main>`,
    'what is only for print': `<main><div class="onlyprint">DROP</div>${KEEP}<div class="print-source_url">DROP</div></main>`,
    'all around main': `<div>DROP</div><main><p>KEEP</p></main><div class="footer">${prose('DROP', 3)}</div>`,
    landmarks: `<header>DROP</header><nav>DROP</nav>${KEEP}<aside>DROP</aside><div role="contentinfo">DROP</div>`,
    names: `<div id="topNav">${menu('DROP')}</div>${KEEP}<div class="site-footer">${prose('DROP')}</div>`,
    'a menu in a layout table': `<table><tr><td>${menu('DROP')}<td><h2>KEEP</h2>${KEEP}</table>`,
    'a bar with the titles of its neighbours': `<div class="navfooter"><a href="a">DROP</a> <a href="b">Up</a>${prose('DROP')}</div>${KEEP}`,
    "the first page's bar": `<div class="navheader"><b>DROP the title of this manual</b> <a href="a">Next</a></div>${KEEP}`,
    'a bar of links in brackets': `<div class="chapter"><table class="header"><tr>${'<td>[<a href="a">DROP</a>]'.repeat(3)}</table>${KEEP}</div>`,
    'bare links to the next page': `<div><a class="next_page" href="a">next-&gt;<!--DROP--></a>${KEEP}</div>`,
    'a footer after the last paragraph': `${KEEP}<div id="footer">${prose('DROP')}</div><p>KEEP</p>`,
    'a table of labelled links': `<table>${LINK_ROWS}</table>${KEEP}`,
    'a table that is named as a footer': `${KEEP}<table class="footer">${'<tr><td>Phone<td>DROP'.repeat(3)}</table>`,
    'a cookie banner': `<main>${KEEP}<div class="cookie-bar">${prose('DROP We use cookies', 2)}</div></main>`,
    'one with a heading and no button': `<main>${KEEP}<div class="cookie-bar"><h2>DROP</h2><p>We use cookies.</div></main>`,
    'a notice about scripts': `<noscript>${prose('DROP')}</noscript><p>KEEP</p>`,
    'its own contents': `<main><h1>KEEP</h1><ul>${'<li><a href="#a">DROP</a>'.repeat(3)}</ul>${KEEP}</main>`,
    'contents that name the page': `<main><div class="toc"><a href="p.html#a">DROP</a> <a href="p.html#b">DROP</a></div><h2 id="b">KEEP</h2></main>`,
    'contents with short entries': `<main><div id="toc"><div>DROP of contents</div><a href="#a">A</a> <a href="#b">B</a></div>${KEEP}</main>`,
    'a command in a heading': `<main><h1>KEEP this type <button>Copy DROP path</button></h1>${KEEP}</main>`,
    "the site's name in its footer": `<title>DROP</title><main><h2>KEEP</h2>${KEEP}</main><footer><div><h2>DROP</h2></div></footer>`,
    'tabs that lead to other pages': `<main><ul class="nav">${'<li><a role="tab" href="/a">DROP</a>'.repeat(3)}</ul>${KEEP}</main>`,
    'an aside of links': `<main>${KEEP}<aside><p>More</p><a href="/a">DROP the tide tables.</a><a href="/b">DROP.</a></aside></main>`,
    'the bar above a node': `<div class="chapter"><div class="header">Next: <a href="b">DROP</a></div><h2>KEEP</h2>${KEEP}</div>`,
    'what a prefixed class hides': `<main>${KEEP}<div class="tw-hidden">DROP</div><div class="tw-hidden md:tw-block">KEEP</div></main>`,
    'a hidden notice with a heading': `<title>Keep.it</title><nav>${menu('DROP').repeat(3)}</nav><div hidden><noscript><h1>DROP</h1></noscript>${prose('DROP')}</div><div class="page-header"><h1><a href="/a">KEEP</a>.<a href="">it</a></h1></div><p>KEEP</p>`,
    'the labels of a byline, and the count of comments': `<main><h1>KEEP</h1><div class="entry-content">${KEEP}<p>KEEP ${'the tide '.repeat(7)}</p></div><div><p>Posted</p><div class="post-date">DROP</div></div><div class="comments"><h2>One DROP</h2><ol>${`<li class="comment">${prose('DROP')}`.repeat(2)}</ol><div class="comment-respond">${prose('DROP')}</div></div></main>`,
    'a form for comments': `<main>${KEEP}<div class="comment-respond"><h3>DROP</h3><form>${prose('DROP')}</form></div></main>`,
    'a link to edit the page': `<main>${KEEP}<footer><a href="https://example.com/edit/a.md">DROP</a></footer></main>`,
    'a sidebar with one address': `<main>${KEEP}<aside>${menu('DROP')}<a href="tel:1">DROP</a></aside></main>`,
    'a field that catches spam': `<main>${KEEP}<div class="gform_validation_container"><label>DROP</label></div></main>`,
    "a form's hidden errors": `<main>${KEEP}<form><input><div class="invalid-feedback">DROP is required.</div></form></main>`,
    'labels on code': `<main><div><button>DROP</button><span class="lang">DROP</span><pre>KEEP</pre></div></main>`,
    'what is hidden': `<main>${KEEP}<div style="display: none">DROP</div><p>KEEP <i class="sr-only">DROP</i></main>`,
    'a short section after main': `<main>${KEEP}</main><section><h2>DROP</h2>${prose('DROP', 2)}</section>`,
    'a section after a far longer main': `<main>${STORY}${STORY}</main><section><h2>DROP</h2>${prose('DROP', 4)}</section>`,
    'testimonials after main': `<main>${KEEP}</main><section><h2>DROP</h2><blockquote>${prose('DROP', 4)}</blockquote></section>`,
    'a column of sections after main': `<main>${KEEP}</main><div id="secondary"><section><h2>DROP</h2>${prose('DROP', 4)}</section></div>`,
    'teasers after main': `<main>${KEEP}</main><section>${`<h3><a href="/a">DROP</a></h3>${prose('DROP')}`.repeat(4)}</section>`,
    'sections after the footer': `<main>${KEEP}</main><footer>DROP</footer><section><h2>DROP</h2>${prose('DROP', 4)}</section>`,
    'a call to subscribe after main': `<main>${KEEP}</main><section class="newsletter"><h2>DROP</h2>${prose('DROP', 4)}</section>`,
    'comments on the news of a forum': `${ARTICLE}<meta property="og:url" content="https://example.com/forum/2027/talk-1"><main><h1>KEEP</h1>${STORY}<div class="comments">${prose('DROP')}</div></main>`,
    'a menu that is never closed, but not what follows': `<nav>${menu('DROP')}<h1>KEEP</h1>${STORY}`,
  });
});

describe('the content stays', () => {
  check({
    'a question that links back to the contents': `${KEEP}<section><h2><a href="#c">KEEP, can I cancel at any time?</a></h2><p>See <a href="#a">KEEP</a> and <a href="#b">KEEP</a>.</p></section>`,
    'a note that lists places on the page': `${KEEP}<div class="admonition"><p>See also</p><ul>${'<li><a href="#a">KEEP</a>'.repeat(3)}</ul></div>`,
    'a list that goes on from a sentence': `${KEEP}<p>It is one of</p><ul>${'<li><a href="#a">KEEP_THIS_VALUE</a>,'.repeat(3)}</ul>`,
    'a link to print in a sentence': `${KEEP}<p>Please <a href="javascript:print()">KEEP</a> it.</p>`,
    'a choice on the page about cookies': `<h1>Cookies</h1>${KEEP}<div><p>KEEP We use cookies.</p><button>Accept</button></div>`,
    'terms to agree to': `<h1>Join</h1>${KEEP}<div><p>KEEP We use your address under our privacy policy.</p><button>I agree</button></div>`,
    'a link to print between commas': `${KEEP}<p>To claim, <a href="javascript:print()">KEEP</a>, and sign.</p>`,
    'links that open something': `${KEEP}<p><a href="#" onclick="showBlueprint()">KEEP</a></p><p><a href="#" onclick="box.close()">KEEP</a></p>`,
    'a section with a map that needs cookies': `${KEEP}<section><h2>KEEP</h2><p>KEEP Street<p>Open daily<p>The map uses cookies.</p><button>Accept</button></section>`,
    'a section that fades in': `${KEEP}<div class="hideme">${KEEP}</div>`,
    'a wrapper of widgets': `<main><h1>KEEP</h1>${KEEP}${sidebar(STORY, 'a')}</main>`,
    'a sidebar with a price': `<main><div><h1>KEEP</h1>${STORY}</div>${sidebar(`KEEP €20 ${KEEP}${KEEP}`, 'a')}</main>`,
    'a sidebar of facts': `<main><div><h1>KEEP</h1>${STORY}</div><aside><div class="widget">${KEEP}${KEEP}</div><div class="widget">${menu('KEEP')}</div></aside></main>`,
    'in a short wrapper that has no sidebar':
      '<div id="header"><h1>Harbour</h1></div><div class="nosidebar"><p>KEEP</div><p>Help',
    'in a short wrapper under the name of its project': `<title>Ebb tide - Harbour - Wiki</title><div><h1>Harbour</h1></div><div class="sidebar-right"><h2>Ebb tide</h2><p>KEEP</div>`,
    'in a section of an outline': `<div id="outline-container-footer" class="outline-2"><h2>KEEP</h2><div class="outline-text-2" id="text-footer">${KEEP}</div></div>${STORY}`,
    'in a term that is all label':
      '<dl><dt><span class="ltx_tag_item">KEEP</span><dd>a</dl><ul><li><span class="ltx_tag_item">DROP</span> b</ul>',
    'in a box that is named after its subject': `${STORY}<div id="footer-margin">${KEEP}</div><h2>KEEP</h2>${KEEP}`,
    'in a table of facts that is named as a header': `<table class="object_header">${FACTS}</table>${KEEP}`,
    'in the linked rows of a table of facts': `<table>${FACTS}</table>${KEEP}`,
    'in sections after main': `<main><h1>KEEP</h1>${prose('KEEP', 2)}</main><section><h2>KEEP</h2>${prose('KEEP', 4)}<nav>DROP</nav></section><div class="section"><h2>KEEP</h2><p>KEEP £40</div><div>DROP</div>`,
    'in those of a page that calls itself an article': `${ARTICLE}<main><h1>KEEP</h1>${prose('KEEP', 2)}</main><section><h2>KEEP</h2>${prose('KEEP', 4)}</section>`,
    'in a title before them': `<title>Fees | Harbour</title><div><h1>Fees</h1><p>KEEP shut.</p></div><main>${KEEP}</main><section><h1>About</h1>${prose('KEEP', 4)}</section>`,
    'after a stray end tag has closed main': `<div><main><h1>KEEP</h1>${prose('KEEP', 2)}</div>${KEEP}<h2>KEEP</h2><button>DROP</button>${prose('KEEP', 3)}<ul><li><a href="a.pdf">KEEP</a></ul></main><footer>DROP</footer><p>DROP`,
    'in a wrapper named after a sidebar': `<header>${prose('DROP', 2)}</header><div class="sidebar-layout">${STORY}</div>`,
    'the header of a method': `<div class="functionHeader">def KEEP(): <a href="/s">(source)</a> <a href="#k">¶</a></div>${KEEP}`,
    'a header after the text has begun': `${KEEP}<div class="diff header">KEEP <a href="a">a/w.rb</a> <a href="b">b/w.rb</a></div>${KEEP}`,
    'a headline under the menu': `<nav>${menu('DROP')}</nav><header class="masthead"><div>KEEP our studio</div></header>${KEEP}`,
    'a subtitle with no block': `<header><div><h1>KEEP</h1><span>KEEP</span></div></header><main>${KEEP}</main>`,
    'a column named as a menu is':
      '<table><thead><tr><th>a<th class="col-nav"><a href="?s">KEEP</a><tbody><tr><td>1<td>2</table>',
    'buttons that are entries': `<main>${KEEP}<button><b>200</b><p>KEEP</p></button><button>put /KEEP</button><table><tr><td><button>KEEP</button><td>object<td><button>DROP</button><tr><td><button>Delete DROP</button><td>a</table></main>`,
    'captions beside social buttons': `${STORY}<div><img src="a.jpg"><div class="caption">KEEP</div></div>${'<a class="btn-social" href="#"></a>'.repeat(12)}`,
    'all beside a text of one line': `<h1>KEEP</h1><div class="entry-content">KEEP</div><form><p>KEEP £12.00</p></form><div class="event-date">KEEP</div><div class="replies">${prose('KEEP', 4)}</div>`,
    'a word beside a date': `<h1>KEEP</h1><div class="entry-content">${STORY}</div><div>KEEP <span class="date">12 May</span></div>`,
    'a sentence in an aside': `<main>${KEEP}<aside class="sidebar"><p>Read <a href="/a">KEEP and the tide tables</a>.</p></aside></main>`,
    'the links in a warning': `<main>${KEEP}<aside class="x-aside--caution"><div class="x-aside__content">${menu('KEEP')}</div></aside></main>`,
    'a title that links to its own post': `<title>Keep</title><header><h1><a href="/">DROP</a></h1></header><article><header><h1><a href="/p">KEEP</a></h1></header><div class="entry-content">${STORY}</div></article>`,
    'tabs with no address': `<main><ul class="nav">${'<li class="nav-item"><a role="tab" href="">KEEP</a>'.repeat(2)}</ul><div class="tab-content">${`<div role="tabpanel">${KEEP}</div>`.repeat(2)}</div></main>`,
    'rows of links in a table of facts': `<table>${'<tr><th>a<td>KEEP'.repeat(4)}<tr><th>b<td><a href="/c">KEEP this one</a> <a href="/d">or</a></table>${KEEP}`,
    "a box in DocBook's preface": `<div class="preface">${STORY}<div class="sidebar">${KEEP}</div></div>`,
    'beside a main that has only the title': `<main><h1>KEEP</h1></main><div>${KEEP}</div>`,
    'beside a main that has only an introduction': `<main><h1>KEEP</h1>${KEEP}</main><div>${prose('KEEP', 20)}</div>`,
    'hidden until a script shows it': `<nav>DROP</nav><div hidden id="S:0"><h1>KEEP</h1>${STORY}</div>`,
    'in a form around the page': `${ARTICLE}<form><nav>DROP</nav>${STORY}</form>`,
    'when it is all frame': '<nav>KEEP</nav><footer>KEEP</footer>',
    'with its title in the header': `<header><h1>KEEP</h1>${menu('DROP')}</header><main>${KEEP}</main>`,
    "without the site's name": `<title>Tides | DROP</title><header><h1>DROP</h1></header><main>${KEEP}</main>`.replace(
      'DROP</title>',
      'drop</title>',
    ),
    'in a chapter about menus': `<div class="section" id="menu"><h2>KEEP</h2>${menu('KEEP')}${KEEP}</div>`,
    'in a recipe for cookies': `<main><div class="cookie-recipe">${prose('KEEP cookies')}</div></main>`,
    'in an accordion': '<main><button aria-expanded="false">KEEP</button><div hidden>KEEP</div></main>',
    'in a list of places that goes on from a sentence': `<main><p>It applies to:<ul>${'<li><a href="#a">KEEP</a>'.repeat(3)}</ul></main>`,
    'of an event, on a plain site': `<div class="entry-content">${STORY}<p class="event-date">KEEP</p></div>`,
    'in notes': `<main>${KEEP}<aside>KEEP</aside><aside class="footnote"><a href="#a">KEEP</a></aside></main>`,
    'in a list of links': `<nav>DROP</nav><h1>KEEP</h1>${menu('KEEP')}`,
    'in a link after the last paragraph': `<div><h1>KEEP</h1>${KEEP}<p><a href="/a">KEEP</a>, <a href="/b">KEEP</a></div>`,
    'on a forum': `<h1>KEEP</h1><div><div class="postbody">${STORY}</div></div><div><p class="author">KEEP<div class="postbody">${KEEP}</div></div>`,
    'in the comments on a ticket': `<main><h1>KEEP</h1>${prose('KEEP', 3)}<div class="comments">${STORY}</div></main>`,
    'of a product': `${ARTICLE}<script type="application/ld+json">{"@type":"Product"}</script><main><p class="meta">KEEP</p><div class="entry-content">${STORY}</div></main>`,
    'of a list that calls itself an article': `${ARTICLE}<main><h1>KEEP</h1>${`<div class="promo"><h2><a href="/a">KEEP</a></h2>${KEEP}</div>`.repeat(12)}</main>`,
    'of a home page': `<header><h1>KEEP</h1>${KEEP}<nav>DROP</nav></header><section>${STORY}</section><section><h2>KEEP</h2>${menu('KEEP')}</section>`,
    'of a manual that calls itself an article': `${ARTICLE}<main><h1>KEEP<a href="#t">¶</a></h1><p class="meta">KEEP</p><div>${STORY}</div>${menu('KEEP')}</main>`,
    'of a wiki': `${ARTICLE}<main><div class="mw-parser-output"><div class="thumbcaption">KEEP</div>${STORY}${menu('KEEP')}</div></main>`,
  });
});

const SHARE = '<div class="share"><a href="/s">DROP</a></div><div class="related"><a href="/r">DROP</a></div>';
const TITLE = '<title>keep</title><h1>KEEP</h1>';

describe('a page that only calls itself an article keeps', () => {
  const microdata = (type: string) => `<div itemtype="https://schema.org/${type}">`;
  check({
    'the replies of a thread': `${ARTICLE}<meta property="og:url" content="https://example.com/forum/7"><main><h1>KEEP</h1>${prose('KEEP', 3)}<div class="comments">${`<div class="comment">${KEEP}</div>`.repeat(3)}</div></main>`,
    'those of a thread that has only a canonical link': `${ARTICLE}<link rel="canonical" href="/threads/tides.7/"><main><h1>KEEP</h1>${STORY}<div class="comments">${prose('KEEP')}</div></main>`,
    'its short sections': `${ARTICLE}${TITLE}<section>KEEP</section><section>${STORY}</section><div>KEEP</div>${SHARE}`,
    'links and captions, beside buttons for sharing': `${ARTICLE}<div>${STORY}${menu('KEEP')}<figure><img src="a.png"><figcaption>KEEP</figure></div>${SHARE}`,
    'what stands around a long table': `${ARTICLE}${TITLE}<p>KEEP<h2>KEEP</h2><table><tr><td>${STORY}</table><p>KEEP</p>${ADVERTS}`,
    'all of its named text': `${ARTICLE}<div class="entry-content"><ul><li>KEEP</ul><div>${STORY}</div><p>KEEP</div>${ADVERTS}`,
    'an aside in its text': `${ARTICLE}<main><div class="post-content">${STORY}<aside>${KEEP}</aside></div></main>`,
    'an aside of ingredients': `${ARTICLE}<main>${TITLE}<aside><ul><li>KEEP</ul></aside><div>${STORY}</div><aside>${menu('DROP')}</aside></main>`,
    'the facts of a job': `${ARTICLE}<main>${TITLE}<div class="job-meta">KEEP</div><div class="post-meta">DROP</div><div>${STORY}</div></main>`,
    'fees and files with suspect names': `${ARTICLE}<div class="entry-content">${STORY}<table class="subscriptions"><tr><td>KEEP</table><div class="newsletters"><a href="a.pdf">KEEP</a></div></div>`,
    'a date above its title': `${ARTICLE}<main><div>DROP</div><article><div>KEEP</div>${TITLE}<div>${STORY}</div></article></main>`,
    'its references': `${ARTICLE}<article>${TITLE}<div class="article-body">${STORY}</div><section class="references">${menu('KEEP')}</section><section>${menu('DROP')}</section><aside>${prose('DROP')}</aside></article>`,
    "a council's news whole": `<script type="application/ld+json">{"@type":"NewsArticle"}</script>${TITLE}<p>KEEP</p><div class="article-body">${STORY}${menu('KEEP')}</div><div>KEEP</div>${SHARE}`,
    'an address and an offer amid advertisements': `${ARTICLE}<div>${STORY}${ADVERTS}<p><a href="mailto:a@example.com">KEEP</a><p><a href="/k">KEEP £19</a><p><a href="mailto:?subject=a">DROP</a></div>`,
    'its attachments': `${ARTICLE}${TITLE}<div class="article-body">${STORY}</div><div><a href="/attachments/7">KEEP</a></div>${ADVERTS}`,
    "Drupal's fields": `${ARTICLE}<main><div class="field--name-field-date">KEEP</div><div>${STORY}</div></main>`,
    'the answers of a thread': `${ARTICLE}<article id="p1">${STORY}</article><article id="p2">KEEP</article>${ADVERTS}`,
    'those that microdata declares': `${ARTICLE}${microdata('QAPage')}<div>${STORY}</div><div class="replies">${KEEP}</div>`,
    "a product's price": `${ARTICLE}${microdata('Product')}<div>KEEP</div><div>${STORY}</div><div class="ad"></div><div class="ad"></div>`,
    'a block with "ad" in its hash': `${ARTICLE}<div>${STORY}<div class="element-3ad45f">${KEEP}</div></div>${ADVERTS}`,
  });
});

describe('what looks like frame stays', () => {
  const rows = (row: string) => `<table>${row.repeat(6)}</table>`;
  check({
    'a second main': `<nav>DROP</nav><main>${STORY}</main><main>${KEEP}</main>`,
    'a table beside a short main': `<nav>DROP</nav><main><h1>KEEP</h1><p>KEEP</main>${rows('<tr><td>KEEP'.repeat(12))}`,
    'a lead above main': `<section>${TITLE}${KEEP}</section><main>${STORY}</main>`,
    'a title block': `<header>${TITLE}<p>KEEP</p><nav>DROP</nav></header>${STORY}`,
    'a short page in a wrapper named after a sidebar': `<div class="layout-sidebar">${TITLE}<p>KEEP</div>${prose('other')}`,
    'the same under a lesser heading': `<title>keep</title><div class="sidebar-right"><h2>KEEP</h2>${KEEP}</div>${prose('other', 2)}`,
    'promoted nodes': `<main>${KEEP}<article class="node--promoted"><a href="/a">KEEP</a></article></main>`,
    'a price that screen readers get in other words':
      '<main><ins aria-hidden="true">KEEP 20</ins><i class="sr-only">DROP</i></main>',
    'words for screen readers beside a figure':
      '<main><p>Rated <b aria-hidden="true">4</b><b class="sr-only">KEEP</b>, <a href="/a">a<b aria-hidden="true">↗</b><b class="sr-only">DROP</b></a></main>',
    'facts under a title above main': `<section>${TITLE}<dl><dt>KEEP<dd>KEEP</dl></section><main>${STORY}</main>`,
    'forms and contacts': `<main>${KEEP}<div class="related"><a href="a.pdf">KEEP</a></div><aside><a href="tel:1">KEEP</a></aside><div class="related"><a href="a.jpg">DROP</a></div></main>`,
    'social care': `<main>${KEEP}<div class="card-social-care"><a href="/a">KEEP</a></div></main>`,
    'a column beside a sidebar': `<main>${STORY}<div class="two-right-sidebar"><div>${menu('KEEP')}</div><div class="aside"><a href="/a">DROP</a></div></div></main>`,
    'links in an accordion': `<main>${KEEP}<div class="accordion"><button aria-expanded="false">KEEP</button><div hidden>${menu('KEEP')}</div></div></main>`,
    'an accordion that a script binds':
      '<main><div><button :aria-expanded="open">KEEP</button><div>KEEP</div></div></main>',
    'a warning that is not printed': `<main>${KEEP}<div class="alert d-print-none">KEEP</div></main>`,
    'a chapter on consent': `<main>${TITLE}<div class="gdpr"><h2>KEEP</h2><p>Our privacy officer records consent.</div></main>`,
    'a tick in a table': '<main><table><tr><td>KEEP<td><span class="sr-only">KEEP</span></table></main>',
    'a price in an aside': `<div>${TITLE}${STORY}<aside>KEEP 20 EUR</aside></div>`,
    "a restaurant's menu": `${TITLE}${KEEP}<div class="menu">${'<p><a href="/a">KEEP</a> 5.00'.repeat(2)}</div>`,
    'the last row of a table': `${KEEP}${rows('<tr class="footer"><td>KEEP')}`,
    'a policy on cookies': `<main><h1>Cookies</h1>${STORY}<div id="cookie-policy">${prose('KEEP We use cookies')}</div></main>`,
    'a short page in noscript': `<p>Loading</p><noscript>${TITLE}${KEEP}</noscript>`,
    'the rest of a paragraph': `<main><p>KEEP <span hidden>${'KEEP '.repeat(30)}</span></p></main>`,
    'downloads in an accordion':
      '<main><button aria-expanded="false">KEEP</button><div hidden><a href="a.pdf">KEEP</a></div></main>',
    'the types of a parameter': `<main>${KEEP}<ul><li>${'<a href="#a">KEEP</a> '.repeat(4)}</ul></main>`,
    "a box in a manual's chapter": `<main><section><h2>KEEP<a href="#a">¶</a></h2>${KEEP}<aside>${menu('KEEP')}</aside></section></main>`,
    'a note that is tagged with cookies': `${KEEP}<div class="note-frame tc-tagged-Cookies"><p>KEEP, we use cookies.</p></div>`,
    'a block for narrow screens, whose twin is frame': `<main>${KEEP}<div class="lg:hidden">KEEP</div></main><aside class="hidden lg:block">DROP</aside>`,
    'the titles of results': `<main>${KEEP}<h3 class="search-results-title"><a href="/a">KEEP</a></h3></main>`,
    "a manual's related pages, after a line of news": `<span class="news-text">DROP</span><main>${KEEP}<pre>KEEP</pre><div class="related">${menu('KEEP')}</div></main>`,
    'a column that is named as a menu': `${KEEP}<table><tr><th>name<th>menu<tr><td>KEEP<td class="col-menu"><a href="/m">KEEP</a></table>`,
    "the labels of an article's tabs": `${ARTICLE}<div class="post-content">${STORY}<div class="nav-tabs"><button class="tab">KEEP</button><button class="tab">KEEP</button></div><div>${KEEP}${KEEP}</div></div>`,
    "Texinfo's menu": `<div class="section">${KEEP}<table class="menu">${'<tr><td><a href="a">KEEP</a>:<td>KEEP'.repeat(2)}</table></div>`,
    'but not a menu above a page without prose': `<div>${menu('DROP')}</div><h1>KEEP</h1>${menu('KEEP')}`,
  });
});

describe('an article', () => {
  check({
    'loses what is around it': `${ARTICLE}<div>${prose('DROP', 2)}</div><h1>KEEP</h1><p class="byline">DROP</p><div>${STORY}${ADVERTS}</div><div class="box">${prose('DROP')}</div>`,
    'loses comments that are longer than itself': `${ARTICLE}<div>${prose('KEEP', 3)}</div><div id="comments">${prose('DROP', 20)}</div>`,
    'stays above comments that have no name': `${ARTICLE}<div><h1>KEEP</h1>${prose('KEEP', 3)}</div><div>${prose('other', 20)}</div>`,
    'keeps its lead': `${ARTICLE}<h1>KEEP</h1><div>${KEEP}</div><div class="article-body">${STORY}</div>`,
    'keeps all of its parts': `${ARTICLE}<div class="part">${STORY}</div>${ADVERTS}<div class="part">${KEEP}</div><div><pre>KEEP</pre></div>`,
    'keeps names and dates in sentences and tables': `${ARTICLE}<div>${STORY.replace('tide', '<span class="date">KEEP</span>')}<table><tr><td class="date">KEEP</table></div>`,
    'loses teasers amid advertisements, but no link to a file': `${ARTICLE}<div>${STORY}${ADVERTS}<h3>DROP</h3>${menu('DROP')}<p><a href="a.pdf">KEEP</a></div>`,
    'keeps captions and links on a plain site': `${ARTICLE}<div>${STORY}<figure><img src="a.png"><figcaption>KEEP</figcaption></figure>${menu('KEEP')}</div>`,
  });

  it('keeps the picture whose credit it loses', () => {
    const content = extract(
      `${ARTICLE}<div>${STORY}${ADVERTS}<div class="wp-caption"><img src="a.png"><p>Agency</p></div></div>`,
    );
    expect(content.text).not.toContain('Agency');
    expect(content.files()).toEqual(['a.png']);
  });
});

it('keeps a title that is no heading, and drops the table of contents in its block', () => {
  const contents = '<a href="#a">The first part</a> '.repeat(4);
  const html = `<title>Tides</title><div><div>Tides</div><div>${contents}</div></div><h1>Ebb</h1>${KEEP}`;
  expect(extract(html).text).toMatch(/^Tides\nEbb\nKEEP/);
});

it('keeps a title from a header, above sections of the first level', () => {
  const html = `<title>Tides</title><div id="header">${menu('Code')}<h1>Tides</h1></div><h1>Ebb</h1>${KEEP}`;
  expect(extract(html).text).toMatch(/^Tides\nEbb\nKEEP/);
});

it('keeps a link in a sentence that says "next"', () => {
  expect(extract('<div>Call <a class="next" href="n">next</a> again</div>').text).toBe('Call next again');
});
