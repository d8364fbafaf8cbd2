// Finds the links that Rails, Turbo, htmx and Unpoly would send with another method than GET.
import type { Settings } from '../../config/schema.js';
import { createUrlResolver } from '../../formats/url/resolve.js';
import { shallowParser } from '../../formats/xml/shallow-parser.js';
import { ActionGuard, MARKED_ACTION } from '../../storage/policy/action-guard.js';
import type { Page, Plugin } from '../contract.js';

const METHOD = /^(?:data-(?:[a-z]+-)?|hx-|up-)method$/;
const CHANGING_METHOD = /^\s*(?:post|put|patch|delete)\s*$/i;
/** Its value is the URL. */
const HTMX_REQUEST = /^(?:data-)?hx-(?:post|put|patch|delete)$/;
const MAY_HAVE_MARK = /-method\s*=\s*["']?\s*(?:p|d)|hx-(?:post|put|patch|delete)/i;
const ADDRESSES = ['href', 'data-href', 'data-url', 'up-href', 'hx-action'];

export const mayHaveMarks = (page: Page): boolean => page.html() !== null && MAY_HAVE_MARK.test(page.source());

/** As written. A record's page often has the URL of the link that deletes it, so a plain link outranks a marked one. */
export function hrefsByMark(page: Page): { marked: string[]; plain: string[] } {
  const marked: string[] = [];
  const plain: string[] = [];
  const onopentag = (tag: string, attributes: Record<string, string>): void => {
    const entries = Object.entries(attributes);
    const sent = entries.filter(([name]) => HTMX_REQUEST.test(name)).map(([, value]) => value);
    if (sent.length > 0 || entries.some(([name, value]) => METHOD.test(name) && CHANGING_METHOD.test(value))) {
      marked.push(...sent, ...ADDRESSES.flatMap((name) => attributes[name] ?? []));
    } else if ((tag === 'a' || tag === 'area') && attributes.href !== undefined) plain.push(attributes.href);
  };
  shallowParser({ onopentag }, {}, () => true).end(page.source());
  return { marked, plain };
}

export function actionMarksPlugin(settings: Settings): Plugin {
  const guard = new ActionGuard(settings);
  return {
    name: 'action-marks',
    document(page) {
      if (!mayHaveMarks(page)) return;
      const resolve = createUrlResolver(page.baseUrl, page.document.charset ?? undefined);
      const hrefs = hrefsByMark(page);
      const marked = new Set(hrefs.marked.map((href) => resolve(href)));
      for (const href of hrefs.plain) marked.delete(resolve(href));
      if (marked.size === 0) return;
      for (const link of page.links) {
        const url = resolve(link.href);
        if (url !== null && marked.has(url) && guard.covers(url)) link.skip = MARKED_ACTION;
      }
    },
  };
}
