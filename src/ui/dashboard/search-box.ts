// The search box that a site embeds with one script tag. It appears where the tag stands; docs/api.md has its options.
import type { SearchHit, SearchResult } from '../../search/hits.js';
import { isWebUrl, splitAtHighlights } from './crawled-text.js';
import styles from './search-box.css?inline';

const TYPING_PAUSE_MS = 150;

function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function highlighted(text: string, highlights: SearchHit['highlights']): (Node | string)[] {
  return splitAtHighlights(text, highlights).map((piece, i) => (i % 2 ? element('mark', {}, piece) : piece));
}

function hitItem({ url, title, titleHighlights, snippet, highlights }: SearchHit): HTMLElement {
  const link = element('a', isWebUrl(url) ? { href: url } : {}, ...highlighted(title || url, titleHighlights));
  return element('li', { part: 'hit' }, link, element('p', {}, ...highlighted(snippet, highlights)));
}

function searchUrl({ src, dataset }: HTMLScriptElement, q: string, offset: number): URL {
  const url = new URL('api/search', src);
  const { site, type, subcollection, limit } = dataset;
  for (const [name, value] of Object.entries({ q, offset, site, type, subcollection, limit })) {
    if (value) url.searchParams.set(name, String(value));
  }
  return url;
}

function searchForm(script: HTMLScriptElement): HTMLElement {
  const placeholder = script.dataset.placeholder ?? 'Search';
  const input = element('input', {
    type: 'search',
    part: 'input',
    placeholder,
    'aria-label': placeholder,
    maxlength: '1000',
  });
  const [status, list] = [element('p', { role: 'status' }), element('ol', {})];
  const more = element('button', { type: 'button', part: 'more', hidden: '' }, 'More results');
  let [timer, latest] = [0, 0];
  async function search(offset: number): Promise<void> {
    const [turn, q] = [++latest, input.value.trim()];
    const ask = async (): Promise<SearchResult | null> => {
      const response = await fetch(searchUrl(script, q, offset));
      return response.ok ? response.json() : null;
    };
    const result = q ? await ask().catch(() => null) : { total: 0, hits: [] };
    if (turn !== latest) return;
    if (offset === 0) list.replaceChildren();
    list.append(...(result?.hits ?? []).map(hitItem));
    more.hidden = !result || list.children.length >= result.total;
    const count = result && `${result.total.toLocaleString()} result${result.total === 1 ? '' : 's'}`;
    status.textContent = q && (count ?? 'Search is not available just now.');
  }
  const searchIn = (delayMs: number): void => {
    clearTimeout(timer);
    timer = window.setTimeout(() => search(0), delayMs);
  };
  const form = element('form', { role: 'search' }, input, status, list, more);
  input.addEventListener('input', () => searchIn(TYPING_PAUSE_MS));
  more.addEventListener('click', () => search(list.children.length));
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    searchIn(0);
  });
  return form;
}

const script = document.currentScript;
if (script instanceof HTMLScriptElement) {
  const host = element('dragline-search' as 'div', 'page' in script.dataset ? { 'data-page': '' } : {});
  const shadow = host.attachShadow({ mode: 'open' });
  // Unlike a style element, a constructed sheet needs nothing from the site's Content-Security-Policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(styles);
  shadow.adoptedStyleSheets = [sheet];
  shadow.append(searchForm(script));
  script.after(host);
}
