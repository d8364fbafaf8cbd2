// A template that gives every page one canonical link is a common mistake. Such a link is ignored.
import { targetOf, withoutQuery } from '../../formats/url/shape.js';

export const LEAST_UNLIKE_PAGES = 3;
/** Variants of a product rightly name one page, but little that differs rightly names a site's or folder's front. */
const LEAST_UNLIKE_PAGES_ELSEWHERE = 5;

export interface NamingPage {
  url: string;
  title: string | null;
  signature: string | null;
}

const countOf = (values: readonly unknown[]): number => new Set(values).size;

function nameOf(url: string): string {
  const segments = withoutQuery(targetOf(url)).split('/');
  return segments.findLast((segment) => segment !== '' && !/^(?:index|default)\.\w+$/i.test(segment)) ?? '';
}

const VIEW_PARAMETER =
  /^(?:utm_\w+|\w*clid|ref|source|sort\w*|order\w*|dir|print|lang|(?:paged?|start|offset)(?==\d+$))=/i;

/** The part of the query that may choose a page, and not merely a view of one. */
function routeOf(url: string): string {
  const pairs = url.slice(withoutQuery(url).length + 1).split('&');
  return pairs.filter((pair) => !VIEW_PARAMETER.test(pair)).join('&');
}

/** Sorted views, further pages of a list and versions of a manual's page keep its name and, figures aside, its title. */
export function isMisusedCanonical(canonical: string, pages: readonly NamingPage[]): boolean {
  const titles = countOf(pages.map(({ title }) => title?.replace(/\d+/g, '')));
  const routesByQuery = /^\/(?:(?:index|default)\.\w+)?$/i.test(targetOf(canonical));
  const names = countOf(
    pages
      .map(({ url }) => nameOf(url) + (routesByQuery ? routeOf(url) : ''))
      .filter((name) => name !== nameOf(canonical)),
  );
  const unlike = Math.min(countOf(pages.map(({ signature }) => signature)), Math.max(titles, names));
  const isFront = /\/(?:(?:index|default)\.\w+)?$/i.test(canonical);
  return unlike >= (isFront ? LEAST_UNLIKE_PAGES : LEAST_UNLIKE_PAGES_ELSEWHERE);
}
