import { createUrlResolver, type Resolver } from '../url/resolve.js';

const LINKED_SCHEME = /^(?:https?|ftp|mailto|tel|file):/;
/** A fragment of these characters is the same after parsing. */
const PLAIN_FRAGMENT = /^[!#-;=?-_a-~]*$/;
/** One long address can recur in every paragraph. Past this much in a page, links are written as text. */
const MAX_CHARACTERS = 32_000_000;

/** Makes the addresses of one page absolute, and spells them for Markdown. */
export class Addresses {
  private readonly resolver: Resolver;
  private characters = 0;

  constructor(private readonly baseUrl: string) {
    this.resolver = createUrlResolver(baseUrl);
  }

  /** Empty for what cannot be linked to. */
  resolve(href: string | undefined): string {
    if (href === undefined || this.characters > MAX_CHARACTERS) return '';
    this.characters += this.baseUrl.length;
    const hash = href.indexOf('#');
    const fragment = hash < 0 ? '' : href.slice(hash);
    const isPlain = hash < 0 || PLAIN_FRAGMENT.test(fragment);
    const url = isPlain ? this.resolver(href) : URL.parse(href, this.baseUrl)?.href;
    return url && LINKED_SCHEME.test(url) ? escaped(url) + (isPlain ? escaped(fragment) : '') : '';
  }

  /** Whether the page may spell this address out once more. */
  spend(address: string): boolean {
    this.characters += address.length;
    return this.characters <= MAX_CHARACTERS;
  }
}

function escaped(url: string): string {
  if (!/[\s<>`|\\&()]/.test(url)) return url;
  const encoded = url.replace(/[\s<>`|]/g, encodeURIComponent).replace(/\\|&(?=#?\w{1,40};)/g, '\\$&');
  return /^[^()]*(?:\([^()]*\)[^()]*)?$/.test(encoded) ? encoded : encoded.replace(/[()]/g, '\\$&');
}
