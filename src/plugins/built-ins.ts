import type { Sites } from '../config/sites.js';
import type { Plugin, PluginContext } from './contract.js';
import { documentPlugin, plainTextPlugin } from './documents/plugin.js';
import { cssPlugin, headerPlugin, htmlPlugin } from './html/plugin.js';
import { robotsTagPlugin } from './html/robots-tags.js';
import { listingPlugin } from './listings/plugin.js';
import { loginWallPlugin } from './login/wall.js';
import { shellHintPlugin } from './render/hint.js';
import { scriptLinksPlugin } from './scripts/plugin.js';
import { trapPlugin } from './traps/plugin.js';
import { mediaPlugin, nutchRulesPlugin, patternPlugin, scopePlugin, sessionIdPlugin } from './url-rules/plugin.js';

/** The built-in plugins that the settings call for, in running order. Rarely used ones are loaded only then. */
export async function builtInPlugins(context: PluginContext, scope: Sites): Promise<Plugin[]> {
  const { settings } = context;
  const plugins = [
    settings.stripSessionIds && sessionIdPlugin(),
    !settings.assets && mediaPlugin(settings),
    scopePlugin(scope),
    patternPlugin(settings, scope),
    settings.credentials.length > 0 && (await import('./login/credentials.js')).credentialsPlugin(context),
    // First among the parsers, so that they all read what the browser made.
    settings.render !== 'never' && context.online && (await import('./render/plugin.js')).renderPlugin(context),
    listingPlugin(settings),
    // Before the ordinary links, so that a URL's first sighting is the one with metadata.
    settings.domLinks.length > 0 && (await import('./html/dom-rules.js')).domLinkPlugin(context),
    htmlPlugin(settings),
    headerPlugin(),
    settings.scripts.mode !== 'off' && scriptLinksPlugin(context),
    settings.assets && cssPlugin(),
    documentPlugin(settings),
    plainTextPlugin(),
    settings.index.selectors.length > 0 && (await import('./html/dom-rules.js')).selectorFieldPlugin(context),
    settings.render === 'never' && shellHintPlugin(context),
    loginWallPlugin(),
    robotsTagPlugin(settings, scope),
    nutchRulesPlugin(settings),
    settings.credentials.length > 0 && (await import('./login/action-marks.js')).actionMarksPlugin(settings),
    // Last, so that it sees every link and knows which ones will be followed.
    settings.traps && trapPlugin(settings),
  ];
  return plugins.filter((plugin) => plugin !== false);
}
