export interface Refresh {
  delaySeconds: number;
  /** As written; null when the page only reloads itself. */
  url: string | null;
}

const DELAY = /^[\t\n\f\r ]*(?=[\d.])(\d*)(?:\.[\d.]*)?(?:$|(?=[\t\n\f\r ;,])[\t\n\f\r ]*[;,]?[\t\n\f\r ]*)/;
const URL_LABEL = /^url[\t\n\f\r ]*=[\t\n\f\r ]*/i;

/** Reads a Refresh header or meta tag by the HTML standard's "shared declarative refresh steps". */
export function parseRefresh(content: string): Refresh | null {
  const delay = DELAY.exec(content);
  if (!delay) return null;
  let url = content.slice(delay[0].length).replace(URL_LABEL, '');
  const quote = url[0];
  if (quote === '"' || quote === "'") url = url.split(quote, 2)[1] ?? '';
  return { delaySeconds: Number(delay[1]), url: url.trim() || null };
}
