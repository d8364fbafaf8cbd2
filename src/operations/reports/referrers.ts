// Who links to a URL today, directly or through redirects, and with what words.

import type { Outlink } from '../../model/document.js';
import type { UrlRecord } from '../../model/records.js';
import { storedLinks } from '../../storage/graph/link-graph.js';
import { type LivePage, livePages } from '../../storage/queries/reports.js';
import type { ReportSource, SliceQuery } from './source.js';

export interface Anchor {
  referrer: string;
  text: string;
  /** Where the link points: the URL itself, or one that redirects to it. */
  href: string;
}

export interface Referrers {
  /** The pages that link to it. A long list is cut. */
  referrers: string[];
  /** The links of the first few of those. */
  anchors: Anchor[];
}

/** `groups` are as `withAliases` returns them. */
export async function findReferrers(
  source: ReportSource,
  groups: readonly UrlRecord[][],
  { maxReferrers, maxAnchors }: Pick<SliceQuery, 'maxReferrers' | 'maxAnchors'>,
): Promise<Referrers[]> {
  if (groups.length === 0) return [];
  const records = groups.flat();
  const fingerprints = records.map((record) => record.fingerprint);
  const sources = await (await source.graph()).sourcesOf(fingerprints, maxReferrers);
  const ids = new Set([...[...sources.values()].flat(), ...records.flatMap((record) => record.referrerId ?? [])]);
  const pages = new Map((await livePages(source.database, [...ids])).map((page) => [page.id, page]));
  const linksOf = linkReader(source, new Set(records.map((record) => record.url)));

  const found: Referrers[] = [];
  for (const group of groups) {
    const linking = new Map<LivePage, string>();
    for (const { url, fingerprint, referrerId } of group) {
      for (const page of sources.get(fingerprint)?.flatMap((id) => pages.get(id) ?? []) ?? []) {
        if (!linking.has(page)) linking.set(page, url);
      }
      // The graph leaves out nofollow links, which a crawl may have been told to follow.
      const finder = linking.size === 0 ? pages.get(referrerId ?? -1) : undefined;
      if (finder && (await linksOf(finder)).has(url)) linking.set(finder, url);
    }
    const named = [...linking].slice(0, maxReferrers);
    const anchors: Anchor[] = [];
    for (const [page, href] of named.slice(0, maxAnchors)) {
      anchors.push({ referrer: page.url, text: (await linksOf(page)).get(href)?.text ?? '', href });
    }
    found.push({ referrers: named.map(([page]) => page.url), anchors });
  }
  return found;
}

/** Reads each page once, and keeps only its links to `targets`. */
function linkReader({ segments }: ReportSource, targets: ReadonlySet<string>) {
  const read = new Map<number, Map<string, Outlink>>();
  return async (page: LivePage) => {
    const known = read.get(page.id);
    if (known) return known;
    const links = new Map<string, Outlink>();
    for (const link of (await storedLinks(segments, page)) ?? []) {
      if (targets.has(link.url) && !links.get(link.url)?.text) links.set(link.url, link);
    }
    read.set(page.id, links);
    return links;
  };
}
