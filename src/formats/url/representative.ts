import { isSameDomainName } from './domain.js';
import { getHost, parseUrl } from './parts.js';

/** The fields under which a page is indexed. */
export interface IndexUrl {
  url: string;
  /** The URL that lost, when the fetched and the representative URL differ. */
  orig: string | null;
  host: string | null;
}

/** Which end of a redirect stands for the page, by Nutch's documented rules. Returns one of its arguments. */
export function chooseRepr<Url extends string | URL>(src: Url, dst: Url, temp: boolean): Url {
  const from = parseUrl(src);
  const to = parseUrl(dst);
  if (!from || !to) return dst;
  if (from.hostname !== to.hostname && !isSameDomainName(from, to)) return dst;
  if (!temp || isRoot(from) !== isRoot(to)) return isRoot(from) ? src : dst;
  const excess =
    from.hostname.length - to.hostname.length ||
    fileOf(from).length - fileOf(to).length ||
    fileOf(from).split('/').length - fileOf(to).split('/').length;
  return excess > 0 ? dst : src;
}

/** The URL with the higher LinkRank score is indexed; the representative wins a tie. */
export function chooseIndexUrl(
  fetched: string,
  representative: string | null | undefined,
  scoreOf: (url: string) => number | null | undefined = () => 0,
): IndexUrl {
  if (!representative || representative === fetched) return { url: fetched, orig: null, host: getHost(fetched) };
  const fetchedWins = (scoreOf(fetched) ?? 0) > (scoreOf(representative) ?? 0);
  const [url, orig] = fetchedWins ? [fetched, representative] : [representative, fetched];
  return { url, orig, host: getHost(url) };
}

function fileOf(url: URL): string {
  return (url.pathname || '/') + url.search;
}

function isRoot(url: URL): boolean {
  return fileOf(url) === '/';
}
