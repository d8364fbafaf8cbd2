import { isRendering } from '../../config/rendering.js';
import { UsageError } from '../../model/errors.js';
import type { BuiltIn, Page, PluginContext } from '../contract.js';
import type { Renderer } from './renderer.js';
import { needsBrowser } from './shell.js';

/** What a user who has not asked for a browser can do about the lack of one. */
function adviceOn(error: unknown): string {
  const remedy =
    error instanceof UsageError
      ? 'Install Chromium or Chrome, as with "apt install chromium", and crawl again with `render` auto.'
      : 'Chromium cannot use its sandbox here. If you trust the site, crawl again with `render` auto.';
  return `A seed is empty until its scripts run, which takes a browser. ${remedy}`;
}

/** The page is indexed all the same. */
function fail(page: Page, detail: string): void {
  const { exclusion } = page;
  page.fail({ reason: 'render', detail });
  page.exclusion = exclusion;
}

/** Runs pages in Chromium, and hands the result to the parsers that follow. Most crawls never load more than this. */
export function renderPlugin(context: PluginContext): BuiltIn {
  const { settings, warn } = context;
  let loading: Promise<Renderer> | undefined;
  let trial: Promise<boolean> | undefined;

  function renderer(): Promise<Renderer> {
    loading ??= import('./renderer.js').then(({ Renderer }) => new Renderer(context));
    return loading;
  }

  async function tryBrowser(): Promise<boolean> {
    try {
      await (await renderer()).open();
    } catch (error) {
      warn(adviceOn(error));
      return false;
    }
    warn('A seed is empty until its scripts run, so such pages are read in Chromium.');
    return true;
  }

  async function render(page: Page): Promise<void> {
    const { url, mediaType } = page;
    if (!isRendering(settings)) trial ??= tryBrowser();
    if (trial && !(await trial)) {
      if (page.notes.rendersShells) fail(page, 'there is no browser with a sandbox, so its raw HTML was read');
      return;
    }
    const result = await (await renderer()).render({ url, mediaType, markup: page.source() });
    if ('failure' in result) return fail(page, `${result.failure}, so its raw HTML was read`);
    page.useRendering(result.markup, result.navigations);
    for (const href of result.assets) page.links.push({ href, kind: 'asset', via: 'render' });
    if (result.lacks) fail(page, `it was drawn while ${result.lacks} answered with an error`);
    if (result.hasMore) warn('Some pages load more than is read of them. The setting maxScrolls bounds that.');
  }

  return {
    async start() {
      if (isRendering(settings)) await (await renderer()).open();
    },
    beforeParse: (page) => (needsBrowser(page, settings.render) ? render(page) : undefined),
    close: async () => (await loading)?.close(),
  };
}
