// Finds the links that Rails, Turbo, htmx and Unpoly would send with another method than GET.
import { shallowParser } from '../xml/shallow-parser.js';

const METHOD = /^(?:data-(?:[a-z]+-)?|hx-|up-)method$/;
const CHANGING_METHOD = /^\s*(?:post|put|patch|delete)\s*$/i;
/** Its value is the URL. */
const HTMX_REQUEST = /^(?:data-)?hx-(?:post|put|patch|delete)$/;
const MAY_HAVE_MARK = /-method\s*=\s*["']?\s*(?:p|d)|hx-(?:post|put|patch|delete)/i;
const ADDRESSES = ['href', 'data-href', 'data-url', 'up-href', 'hx-action'];

export const mayHaveMarks = (markup: string): boolean => MAY_HAVE_MARK.test(markup);

/** As written. A record's page often has the URL of the link that deletes it, so a plain link outranks a marked one. */
export function hrefsByMark(markup: string): { marked: string[]; plain: string[] } {
  const marked: string[] = [];
  const plain: string[] = [];
  const onopentag = (tag: string, attributes: Record<string, string>): void => {
    const entries = Object.entries(attributes);
    const sent = entries.filter(([name]) => HTMX_REQUEST.test(name)).map(([, value]) => value);
    if (sent.length > 0 || entries.some(([name, value]) => METHOD.test(name) && CHANGING_METHOD.test(value))) {
      marked.push(...sent, ...ADDRESSES.flatMap((name) => attributes[name] ?? []));
    } else if ((tag === 'a' || tag === 'area') && attributes.href !== undefined) plain.push(attributes.href);
  };
  shallowParser({ onopentag }, {}, () => true).end(markup);
  return { marked, plain };
}
