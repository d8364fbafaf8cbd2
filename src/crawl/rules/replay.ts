// What a crawl learnt online about a page, for a reading that has no network.

import { fingerprintOf } from '../../formats/url/fingerprint.js';
import type { Outlink } from '../../model/document.js';
import type { PluginContext } from '../../plugins/contract.js';
import type { Reading } from '../pipeline/pipeline.js';

type LookUp = PluginContext['lookUp'];

/**
 * A script's relative links can have several readings, and the crawl probed the site to choose one. While a script
 * is read again, the links that were stored with it stand in for those probes.
 */
export class ProbeReplay {
  private chosen = new Set<string>();
  private normalise = (url: string): string => url;

  /** Call it before each page, with the links of a script and with none for anything else. */
  expect(links: readonly Outlink[], normalise: (url: string) => string): void {
    this.chosen = new Set(links.filter(({ guess }) => guess).map(({ url }) => url));
    this.normalise = normalise;
  }

  readonly around =
    (lookUp: LookUp): LookUp =>
    async (urls) => {
      const wasChosen = urls.map((url) => this.chosen.size > 0 && this.chosen.has(this.normalise(url)));
      if (!wasChosen.includes(true)) return lookUp(urls);
      return urls.map((url, i) => ({ url, state: wasChosen[i] ? 'fetched' : 'gone', guess: true }));
    };
}

/** Where a page's scripts tried to take the browser is not in its markup, so those links are carried over. */
export function keepNavigations(stored: readonly Outlink[], { document, facts }: Reading): void {
  const navigations = stored.filter(({ via }) => via === 'render');
  if (navigations.length === 0) return;
  const found = new Set(document.links.map(({ url }) => url));
  const missed = navigations.filter(({ url }) => !found.has(url));
  document.links.push(...missed);
  const followed = missed.filter(({ nofollow }) => !nofollow).map(({ url }) => fingerprintOf(url));
  facts.outlinks = new Float64Array([...facts.outlinks, ...followed]);
}
