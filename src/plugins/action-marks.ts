// Finds the links that Rails, Turbo, htmx and Unpoly would send with another method than GET.
import type { Settings } from '../config/schema.js';
import type { Page, Plugin } from '../contracts/plugin.js';
import { shallowParser } from '../markup/shallow-parser.js';
import { ActionGuard, MARKED_ACTION } from '../policy/action-guard.js';
import { createResolver, type Resolver } from '../url/resolve.js';

const METHOD = /^(?:data-(?:[a-z]+-)?|hx-|up-)method$/;
const CHANGING_METHOD = /^\s*(?:post|put|patch|delete)\s*$/i;
/** Its value is the URL. */
const HTMX_REQUEST = /^(?:data-)?hx-(?:post|put|patch|delete)$/;
const MAY_HAVE_MARK = /-method\s*=\s*["']?\s*(?:p|d)|hx-(?:post|put|patch|delete)/i;
const ADDRESSES = ['href', 'data-href', 'data-url', 'up-href', 'hx-action'];

/** A record's page often has the URL of the link that deletes it, so one that is also linked plainly is left out. */
function markedUrls(page: Page, resolve: Resolver): Set<string | null> {
  const marked = new Set<string | null>();
  const plain: string[] = [];
  const onopentag = (tag: string, attributes: Record<string, string>): void => {
    const entries = Object.entries(attributes);
    const sent = entries.filter(([name]) => HTMX_REQUEST.test(name)).map(([, value]) => value);
    if (sent.length > 0 || entries.some(([name, value]) => METHOD.test(name) && CHANGING_METHOD.test(value))) {
      for (const href of [...sent, ...ADDRESSES.flatMap((name) => attributes[name] ?? [])]) marked.add(resolve(href));
    } else if ((tag === 'a' || tag === 'area') && attributes.href !== undefined) plain.push(attributes.href);
  };
  shallowParser({ onopentag }, {}, () => true).end(page.source());
  for (const href of plain) marked.delete(resolve(href));
  return marked;
}

export function actionMarksPlugin(settings: Settings): Plugin {
  const guard = new ActionGuard(settings);
  return {
    name: 'action-marks',
    document(page) {
      if (!page.html() || !MAY_HAVE_MARK.test(page.source())) return;
      const resolve = createResolver(page.baseUrl, page.document.charset ?? undefined);
      const marked = markedUrls(page, resolve);
      if (marked.size === 0) return;
      for (const link of page.links) {
        const url = resolve(link.href);
        if (url !== null && marked.has(url) && guard.covers(url)) link.skip = MARKED_ACTION;
      }
    },
  };
}
