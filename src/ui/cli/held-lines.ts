// What the commands say about held pages.
import type { CrawlStatus } from '../../operations/status.js';
import { counted, PROGRAM } from './terminal.js';

const LISTED_GROUPS = 10;

/** `where` has the flags that name the crawl. */
export function heldLines(
  { held, heldDeletions }: Pick<CrawlStatus, 'held' | 'heldDeletions'>,
  where: string,
): string[] {
  if (heldDeletions === 0) return [];
  const listed = held.slice(0, LISTED_GROUPS);
  const rest = heldDeletions - listed.reduce((sum, { pages }) => sum + pages, 0);
  return [
    `Holding the changes to ${counted(heldDeletions, 'page')}; what was published stays, and the next crawl asks again:`,
    ...listed.map(
      ({ host, pages, url, detail }) => `  ${counted(pages, 'page')} of ${host}, such as ${url}: ${detail}`,
    ),
    ...(rest > 0 ? [`  and ${rest} more; "${PROGRAM} index${where}" lists them all`] : []),
    `If the site has really changed so: ${PROGRAM} crawl --accept-deletions${where}`,
  ];
}
