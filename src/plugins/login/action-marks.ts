import type { Settings } from '../../config/schema.js';
import { hrefsByMark, mayHaveMarks } from '../../formats/html/method-marks.js';
import { createUrlResolver } from '../../formats/url/resolve.js';
import { ActionGuard, MARKED_ACTION } from '../../storage/policy/action-guard.js';
import type { BuiltIn } from '../contract.js';

export function actionMarksPlugin(settings: Settings): BuiltIn {
  const guard = new ActionGuard(settings);
  return {
    document(page) {
      if (!page.html() || !mayHaveMarks(page.source())) return;
      const resolve = createUrlResolver(page.baseUrl, page.document.charset ?? undefined);
      const hrefs = hrefsByMark(page.source());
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
