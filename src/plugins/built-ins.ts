import { isRendering } from '../config/rendering.js';
import type { Sites } from '../config/sites.js';
import { stripSessionIds } from '../formats/url/session-ids.js';
import type { BuiltIn, PluginContext } from './contract.js';
import { languagePlugin } from './documents/language.js';
import { markdownPlugin } from './documents/markdown.js';
import { documentPlugin, plainTextPlugin } from './documents/plugin.js';
import { cssPlugin, headerPlugin, htmlPlugin } from './html/plugin.js';
import { robotsTagPlugin } from './html/robots-tags.js';
import { listingPlugin } from './listings/plugin.js';
import { actionMarksPlugin } from './login/action-marks.js';
import { loginWallPlugin } from './login/wall.js';
import { shellHintPlugin } from './render/hint.js';
import { renderPlugin } from './render/plugin.js';
import { scriptLinksPlugin } from './scripts/plugin.js';
import { trapPlugin } from './traps/plugin.js';
import { mediaPlugin, nutchRulesPlugin, patternPlugin, scopePlugin } from './url-rules/plugin.js';

/** False when the settings do not call for the plugin. */
type Maker = () => BuiltIn | false | Promise<BuiltIn | false>;

/** By name, in their usual order. Rarely used ones are loaded only when they are needed. */
export function builtInPlugins(context: PluginContext, scope: Sites): Record<string, Maker> {
  const { settings, online } = context;
  const hasCredentials = settings.credentials.length > 0;
  return {
    'session-ids': () => settings.stripSessionIds && { normalizeUrl: stripSessionIds },
    media: () => !settings.assets && mediaPlugin(settings),
    scope: () => scopePlugin(settings, scope),
    patterns: () => patternPlugin(settings, scope),
    credentials: async () => hasCredentials && (await import('./login/credentials.js')).credentialsPlugin(context),
    // Stored pages come with their rendering.
    render: () => settings.render !== 'never' && online && renderPlugin(context),
    listings: () => listingPlugin(context),
    // Before the ordinary links, so that a URL's first sighting is the one with metadata.
    dom: async () => settings.domLinks.length > 0 && (await import('./html/dom-rules.js')).domLinkPlugin(context),
    html: () => htmlPlugin(settings),
    headers: headerPlugin,
    'script-links': () => settings.scripts.mode !== 'off' && scriptLinksPlugin(context, scope),
    css: () => settings.assets && cssPlugin(),
    // After the other extractors, whose scripts and frames it makes assets.
    assets: async () => settings.assets && (await import('./assets/plugin.js')).assetsPlugin(scope),
    documents: () => documentPlugin(settings),
    markdown: markdownPlugin,
    'plain-text': plainTextPlugin,
    language: languagePlugin,
    'selector-fields': async () =>
      settings.index.selectors.length > 0 && (await import('./html/dom-rules.js')).selectorFieldPlugin(context),
    'render-hint': () => !isRendering(settings) && shellHintPlugin(context),
    'login-wall': () => loginWallPlugin(settings),
    'robots-tags': () => robotsTagPlugin(settings, scope),
    rules: () => nutchRulesPlugin(settings),
    'action-marks': () => hasCredentials && actionMarksPlugin(settings),
    // Last, so that it sees every link and knows which ones will be followed.
    traps: () => settings.traps && trapPlugin(settings),
  };
}
