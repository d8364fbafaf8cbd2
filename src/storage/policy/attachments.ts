// Sites keep their files apart from their pages, as a wiki does under /images/, so a prefix would miss them.

import type { Sites } from '../../config/sites.js';
import { hostNameOf } from '../../formats/url/fingerprint.js';
import { mayBeFolder } from '../../formats/url/seed-folder.js';
import type { UrlKind } from '../../model/records.js';

/** How a URL was come by. */
export interface Referral {
  url: string;
  kind: UrlKind;
  isRedirect: boolean;
}

const OFFICE_FILE = /^https?:\/\/[^/]*\/[^?]*\.(?:pdf|rtf|(?:doc|xls|ppt|pps)[xm]?|od[tsp])(?:[?;]|$)/i;

export const isOfficeFile = (url: string): boolean => OFFICE_FILE.test(url);

const hostOf = (url: string): string => hostNameOf(url).replace(/^www\./, '');

/** Whether `url` is a PDF or office file that a page in scope links on its own host, or where such a file redirects. */
export function isAttachment(url: string, from: Referral, scope: Sites): boolean {
  if (from.kind !== 'page') return false;
  const isHandedOn = from.isRedirect && isOfficeFile(from.url);
  // A download's last address may have no extension. A folder or a page is more likely a notice that the file is gone.
  if (!isOfficeFile(url) && !(isHandedOn && mayBeFolder(url))) return false;
  return hostOf(url) === hostOf(from.url) && scope.contains(url, true) && scope.contains(from.url, isHandedOn);
}
