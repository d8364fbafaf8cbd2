import { describe, expect, it } from 'vitest';
import { toMarkdown } from '../../../src/formats/markdown/convert.js';
import { TemplateLearner } from '../../../src/formats/markdown/template.js';

const TOPICS = ['anchors', 'bowlines', 'cleats', 'davits', 'ensigns', 'fenders', 'galleys', 'halyards'];
const url = 'http://example.com/';
const links = (...names) => names.map((name) => `<a href="/${name}">${name}</a>`).join(' | ');

const article = (topic) => `<h1>About ${topic}</h1><p>Everything that a sailor has to know of ${topic}, told at length.
  <h2>Parameters</h2><p>Check the weather before you sail.<pre>stow(it)</pre><p>More on ${topic}.
  <h2>See also</h2><ul><li>${links(`old-${topic}`)}</ul>`;
const top = `<div>Join our regatta this summer!</div><div>${links('Home', 'Shop', 'Crew')}</div>`;
const contents = (topic) => `<b>On this page</b><ul><li>${links(`${topic}-intro`)}<li>${links(`${topic}-use`)}</ul>`;
const pager = (topic) => `<div>${links('Back', 'Up', 'Onward')} <span>after ${topic}</span></div>`;
const bottom = `<p>© The Harbour Press, all of it. ${links('Legal')}<p>Printed on paper`;

function learn(pages) {
  const learner = new TemplateLearner();
  for (const page of pages) learner.add(page);
  return structuredClone(learner.finish());
}

const mainOf = (html, template?) => toMarkdown(html, { url, template, mainContent: true });
const whole = (html) => toMarkdown(html, { url, mainContent: false });

describe('with a learnt template and no telling markup', () => {
  it.each([
    [
      'boxes',
      (t) => `${top}<div><div>${contents(t)}</div><div>${article(t)}</div></div>${pager(t)}<div>${bottom}</div>`,
    ],
    ['a table', (t) => `<table><tr><td>${top}<tr><td>${contents(t)}<td>${article(t)}<tr><td>${bottom}</table>`],
    ['no wrapper', (t) => `${top}${article(t)}${pager(t)}${bottom}`],
    ['one wrapper', (t) => `<div>${links('Home', 'Shop')}${article(t)}${pager(t)}<p>© The Harbour Press</div>`],
  ])('leaves exactly the article of a layout with %s', (_name, layout) => {
    const template = learn(TOPICS.map(layout));
    expect(mainOf(layout('winches'), template)).toBe(whole(article('winches')));
  });

  it('keeps a note that ends every article', () => {
    const content = (topic) => `${article(topic)}<p>Always wear a life jacket.`;
    const layout = (topic) => `${top}<div>${content(topic)}</div>${bottom}`;
    expect(mainOf(layout('winches'), learn(TOPICS.map(layout)))).toBe(whole(content('winches')));
  });

  it('keeps an index, whose content is links', () => {
    const layout = (content) => `${top}<div>${content}</div>${bottom}`;
    const index = `<ul>${TOPICS.map((topic) => `<li>${links(topic)}`).join('')}</ul>`;
    expect(mainOf(layout(index), learn(TOPICS.map(article).map(layout)))).toBe(whole(index));
  });

  it.each([
    ['a listing', (t) => `<div class=fragment><div class=line>// Licensed</div><div class=line>tie(${t})</div></div>`],
    ['a table', (t) => `<table><tr><th>Part<th>Use<tr><td>${t}<td>unknown</table>`],
  ])('keeps the recurring start of %s', (_name, content) => {
    const layout = (topic) => `${top}${content(topic)}${bottom}`;
    expect(mainOf(layout('winches'), learn(TOPICS.map(layout)))).toBe(whole(content('winches')));
  });

  it('learns nothing from copies of one page', () => {
    expect(learn([article('oars'), article('oars')])).toEqual({ texts: [], menus: [] });
  });
});

describe('without a template', () => {
  it.each([
    ['main', '<div>Offer</div><main><nav>Crumbs</nav><p>Text</p><aside>Note</aside></main><p>Legal', 'Text\n\nNote\n'],
    [
      'landmarks',
      '<header>Site</header><article><header>By</header>Text</article><footer>End</footer>',
      'By\n\nText\n',
    ],
    ['names', `<div id=topnav>${links('a')}</div><p>Text of it</p><div class=site-footer>End</div>`, 'Text of it\n'],
    ['a title in the header', `<header>${links('a')}<h1>Title</h1></header><main>Text</main>`, '# Title\n\nText\n'],
    ['a wrapper with a misleading name', '<div class=has-sidebar>The whole text</div>x', 'The whole text\n\nx\n'],
    ['a menu of dishes', '<h1>Lunch</h1><div id=menu>Soup</div>', '# Lunch\n\nSoup\n'],
    ['a page that is all menu', `<nav>${links('a')}</nav>`, '[a](http://example.com/a)\n'],
  ])('goes by %s', (_name, html, markdown) => {
    expect(mainOf(html)).toBe(markdown);
  });
});
