import type { HtmlScan } from '../../formats/html/scan.js';
import type { BuiltIn, Page, PluginContext } from '../contract.js';

/** No shell has this much text, which settles it at once for nearly every page. */
const MAX_TEXT_LENGTH = 600;
/** A shell may show a name; around an application's empty element, also a menu and a footer. */
const BARE_TEXT_LENGTH = 50;
const FRAMED_TEXT_LENGTH = 300;
const NOTICE = /javascript|^loading\b/i;
const RUNS = /^(?:|module|.*script)$/;
const PAGE_TAGS = new Set(['a', 'area', 'frame', 'iframe']);
const EMPTY_MOUNT =
  /\sid=["']?(?:root|app|__next|__nuxt|___gatsby)["'\s>][^<]{0,200}<\/(?:div|main)>|<app-root[^<]{0,200}<\/app-root>/i;

function hasCode({ scripts, links }: HtmlScan): boolean {
  const isInline = scripts.some(({ place, type }) => place === 'inline' && RUNS.test(type));
  return isInline || links.some(({ tag }) => tag === 'script');
}

/** A page that has scripts, and next to nothing to show without them. */
export function isEmptyShell(page: Page): boolean {
  const scan = page.kind === 'page' ? page.html() : null;
  if (!scan || scan.text.length > MAX_TEXT_LENGTH || !hasCode(scan)) return false;
  if (scan.metas.some(({ name }) => name === 'refresh') && !/<noscript/i.test(page.source())) return false;
  const lines = scan.text.split('\n').filter((line) => !NOTICE.test(line));
  const { length } = lines.join('');
  if (length <= BARE_TEXT_LENGTH && !scan.links.some(({ tag }) => PAGE_TAGS.has(tag))) return true;
  return length <= FRAMED_TEXT_LENGTH && EMPTY_MOUNT.test(page.source());
}

/** For crawls without rendering. */
export function shellHintPlugin({ warn }: PluginContext): BuiltIn {
  let hasWarned = false;
  return {
    document(page) {
      if (hasWarned || !isEmptyShell(page)) return;
      hasWarned = true;
      // It names no URL, so that the warnings of several threads are one.
      warn('Some pages are empty until their scripts run. A new crawl with `render` auto reads them in a browser.');
    },
  };
}
