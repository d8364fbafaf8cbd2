import { isHtmlType } from '../../formats/media/media-type.js';
import type { Page, Plugin, PluginContext } from '../contract.js';
import { isEmptyShell } from './hint.js';
import { Renderer } from './renderer.js';

/** Runs pages in Chromium, and hands the result to the parsers that follow. */
export function renderPlugin(context: PluginContext): Plugin {
  const name = 'render';
  // Stored pages come with their rendering.
  if (!context.online) return { name };
  const renderer = new Renderer(context);
  const navigations = new WeakMap<Page, string[]>();
  const isWanted = (page: Page): boolean =>
    context.settings.render === 'always' ? page.kind === 'page' && isHtmlType(page.mediaType) : isEmptyShell(page);

  async function render(page: Page): Promise<false> {
    const { url, mediaType, exclusion } = page;
    const result = await renderer.render({ url, mediaType, markup: page.source() });
    if ('failure' in result) {
      page.fail({ reason: 'render', detail: `${result.failure}, so its raw HTML was read` });
      page.exclusion = exclusion;
    } else {
      page.useRendering(result.markup);
      navigations.set(page, result.navigations);
    }
    return false;
  }

  return {
    name,
    keepsOwnTime: true,
    async start() {
      await renderer.open();
    },
    parse: (page) => isWanted(page) && render(page),
    // After the extractors, so that a meta refresh keeps its meaning.
    document(page) {
      for (const href of navigations.get(page) ?? []) page.links.push({ href, via: name });
    },
    close: () => renderer.close(),
  };
}
