export interface CdxjEntry {
  url: string;
  fetchedAt: number;
  status: number;
  /** `warc/revisit` for a revisit record. */
  mediaType: string;
  digest: string;
  fileName: string;
  offset: number;
  length: number;
}

/**
 * The key that replay tools sort and search by, such as `com,example)/a?b=1`: lower case, with the host reversed and
 * the query sorted, and without scheme, `www`, final slash or fragment.
 */
export function surtKey(url: string): string {
  const parsed = URL.parse(url);
  if (!parsed?.hostname) return asciiWord(url).toLowerCase();
  const { hostname, port, pathname, search } = parsed;
  const host = hostname
    .replace(/^www\d*\.|\.$/g, '')
    .split('.')
    .reverse()
    .join(',');
  const path = pathname.length > 1 && pathname.endsWith('/') ? pathname.slice(0, -1) : pathname;
  const query = search && `?${search.slice(1).toLowerCase().split('&').sort(byName).join('&')}`;
  return asciiWord(`${host}${port && `:${port}`})${path}${query}`).toLowerCase();
}

/** `a=2` comes before `a1=1`, although `=` sorts after `1`. */
function byName(first: string, second: string): number {
  const [a, b] = [first.replace('=', '\0'), second.replace('=', '\0')];
  return a < b ? -1 : Number(a > b);
}

function asciiWord(text: string): string {
  return text.replace(/[^!-~]+/g, (run) => Buffer.from(run).toString('hex').replace(/../g, '%$&'));
}

/** One line of a CDXJ index, without its line feed. It is ASCII, so sorting it as text sorts it by bytes. */
export function cdxjLine({ url, fetchedAt, status, mediaType, digest, fileName, offset, length }: CdxjEntry): string {
  const timestamp = new Date(fetchedAt).toISOString().replace(/\D/g, '').slice(0, 14);
  const facts = {
    url,
    mime: mediaType,
    status: String(status),
    digest,
    length: String(length),
    offset: String(offset),
    filename: fileName,
  };
  const json = JSON.stringify(facts).replace(
    /[\u0080-\uffff]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  return `${surtKey(url)} ${timestamp} ${json}`;
}
