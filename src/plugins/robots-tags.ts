import type { Settings } from '../config/schema.js';
import type { Page, Plugin } from '../contracts/plugin.js';
import { headerValues } from '../model/headers.js';
import { AT_LOGIN } from '../policy/login-page.js';

/** Directives that take a value, so that their colon does not name a crawler. */
const VALUED = /^(?:unavailable_after|max-[a-z-]+)$/;

function obey(page: Page, directives: readonly string[], source: string): void {
  const has = (name: string): boolean => directives.includes(name);
  // Most log-in forms say noindex, which is not meant for the page that they stand in for.
  if ((has('noindex') || has('none')) && page.exclusion !== AT_LOGIN.reason) page.exclusion = 'noindex';
  if (has('nofollow') || has('none')) page.nofollow ??= { reason: 'nofollow', detail: source };
  if (has('noarchive')) page.document.fields.cache = ['content'];
}

/** In `otherbot: noindex, nofollow`, the name holds for the directives after it. */
function headerDirectives(value: string, agents: ReadonlySet<string>): string[] {
  let isForUs = true;
  return value.split(',').flatMap((part) => {
    const [, name, rest = part] = /^\s*([a-z][\w-]*)\s*:(.*)/.exec(part) ?? [];
    if (name && !VALUED.test(name)) isForUs = agents.has(name);
    return isForUs ? rest.trim().split(/\s+/) : [];
  });
}

/** Robots meta tags and X-Robots-Tag. */
export function robotsTagPlugin(settings: Settings): Plugin {
  const agents = new Set(['robots', settings.agentName, ...settings.robotsAgents].map((name) => name.toLowerCase()));
  return {
    name: 'robots-tags',
    document(page) {
      for (const { name, content } of (settings.metaRobots && page.html()?.metas) || []) {
        if (agents.has(name)) obey(page, content.toLowerCase().split(/[\s,;]+/), 'meta robots');
      }
      for (const value of settings.robotsHeader ? headerValues(page.headers, 'x-robots-tag') : []) {
        obey(page, headerDirectives(value.toLowerCase(), agents), 'X-Robots-Tag');
      }
    },
  };
}
