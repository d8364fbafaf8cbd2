import { srcsetUrls } from './srcset.js';
import { EMPTY, type Pooled } from './string-pool.js';

export interface HtmlLink {
  /** As written, with character references decoded. */
  href: string;
  tag: string;
  /** The anchor text, or else the alternative text of its image. */
  text: string;
  /** In lower case. */
  rel: string;
  type: string;
}

export interface HtmlScript {
  place: 'inline' | 'handler' | 'href';
  code: string;
  /** The `type` of a script element, in lower case. */
  type: string;
}

export interface HtmlMeta {
  /** The `name`, `property` or `http-equiv`, in lower case. */
  name: string;
  content: string;
}

export interface HtmlScan {
  title: string;
  /** Visible text with white space collapsed. Blocks are separated by one line feed. */
  text: string;
  /** Levels 1 to 3. */
  headings: string[];
  language: string;
  baseHref: string | null;
  metas: HtmlMeta[];
  links: HtmlLink[];
  /** In document order. */
  scripts: HtmlScript[];
  /** Style elements and attributes; only with the `assets` option. */
  styles: string[];
}

export interface PooledLink {
  href: Pooled;
  tag: string;
  text: Pooled;
  rel: Pooled;
  type: Pooled;
  alt: Pooled;
  isSrcset: boolean;
}

/** What a scan has found so far, while its strings are still in the pool. */
export class Findings {
  title: Pooled | null = null;
  baseHref: Pooled | null = null;
  language: Pooled = EMPTY;
  readonly headings: Pooled[] = [];
  readonly metas: { names: Pooled[]; content: Pooled }[] = [];
  readonly links: PooledLink[] = [];
  readonly scripts: { place: HtmlScript['place']; code: Pooled | string; type: Pooled }[] = [];
  readonly styles: (Pooled | string)[] = [];

  resolve(strings: string[], text: string): HtmlScan {
    const get = (value: Pooled | string): string => (typeof value === 'string' ? value : (strings[value] as string));
    return {
      title: collapse(get(this.title ?? EMPTY)),
      text,
      headings: this.headings.map(get),
      language: get(this.language).trim(),
      baseHref: this.baseHref === null ? null : get(this.baseHref),
      metas: this.metas.flatMap(({ names, content }) =>
        names
          .map((name) => keyword(get(name)))
          .filter((name, index, all) => name !== '' && all.indexOf(name) === index)
          .map((name) => ({ name, content: get(content) })),
      ),
      links: resolveLinks(this.links, strings),
      scripts: this.scripts.map(({ place, code, type }) => ({ place, code: get(code), type: keyword(get(type)) })),
      styles: this.styles.map(get),
    };
  }
}

export const MAX_ANCHOR_BYTES = 256;

function resolveLinks(pooled: PooledLink[], strings: string[]): HtmlLink[] {
  const links: HtmlLink[] = [];
  for (const link of pooled) {
    const { tag } = link;
    const href = strings[link.href] as string;
    const text = link.text === EMPTY ? altText(strings[link.alt] as string) : (strings[link.text] as string);
    const rel = link.rel === EMPTY ? '' : keyword(strings[link.rel] as string);
    const type = link.type === EMPTY ? '' : keyword(strings[link.type] as string);
    if (!link.isSrcset) links.push({ href, tag, text, rel, type });
    else for (const url of srcsetUrls(href)) links.push({ href: url, tag, text, rel, type });
  }
  return links;
}

function altText(alt: string): string {
  return alt === '' ? '' : collapse(alt.slice(0, MAX_ANCHOR_BYTES).replace(/[\ud800-\udbff]$/, ''));
}

function collapse(text: string): string {
  return text.replace(/[\t\n\f\r \u00a0]+/g, ' ').trim();
}

function keyword(text: string): string {
  return text.trim().toLowerCase();
}
