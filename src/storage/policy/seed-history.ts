// What a seed's past answers mean for the scope. It is kept in the URL's notes.

import { mayBeFolder } from '../../formats/url/seed-folder.js';
import type { Notes } from '../../model/records.js';

export type SeedHistory = {
  /** It has led to a page, its own or through redirects. */
  known?: boolean;
  /** Its latest document was a page of its own, and it has not redirected to a seed since. */
  direct?: boolean;
  /** The seeds that it has redirected to, latest first. */
  targets?: string[];
  /** What a URL that may be a folder has proved to be. */
  form?: 'page' | 'folder';
};

export function seedHistoryOf(notes: Readonly<Notes>): SeedHistory {
  return (notes.seedHistory as SeedHistory | undefined) ?? {};
}

/** A seed that has worked before may be parked or down for a night, so only a permanent move takes the scope along. */
export function passesSeedOn(notes: Readonly<Notes>, target: string, permanent: boolean): boolean {
  const { known, targets = [] } = seedHistoryOf(notes);
  return permanent || !known || targets.includes(target);
}

/** Whether a page at this seed shows that it is no folder. A maintenance page in place of a folder's redirect does not. */
export function provesToBePage(url: string, { form }: SeedHistory): boolean {
  return form === undefined && mayBeFolder(url);
}
