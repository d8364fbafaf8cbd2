import type { Presence, SiteEvidence } from '../../formats/script/prober.js';
import type { UrlState } from '../../model/records.js';
import type { PluginContext } from '../contract.js';

/** Lets the choice between readings of a script ask the crawl, and then the site. */
export function crawlEvidence(context: PluginContext): SiteEvidence {
  return {
    async lookUp(urls) {
      const known = new Map(
        (await context.lookUp(urls)).map(({ url, state, guess }) => [url, presenceOf(state, guess)]),
      );
      return urls.map((url) => known.get(url) ?? 'unknown');
    },
    async request(url, method) {
      if (!context.online) return null;
      const reply = await context.request(url, { method, store: false, isLink: true });
      return reply.ok ? { status: reply.exchange.status, body: reply.body } : null;
    },
  };
}

/** A real link is good evidence even before it is fetched. Another guess is none. */
function presenceOf(state: UrlState, isGuess: boolean): Presence {
  if (state === 'gone') return 'absent';
  return state === 'fetched' || !isGuess ? 'present' : 'unknown';
}
