// Which URLs `dragline remove` has taken out of a crawl.
import type { Cause } from '../../model/records.js';

export const REMOVED: Cause = { reason: 'removed', detail: 'taken out with "dragline remove"' };

export interface Removal {
  url: string;
  /** `page`: this URL alone. `folder`: also all below it, and with any query. `text`: all that start with it. */
  reach: 'page' | 'folder' | 'text';
}

/** A site, its https twin and its `www` twin are one, as they are for the scope. */
export const placeKey = (url: string): string => url.replace(/^https?:\/\/(?:www\.)?/, '');

/** Answers in time that grows with the length of the URL, however many pages have been removed. */
export class Removals {
  private readonly pages = new Set<string>();
  private readonly folders = new Set<string>();
  private readonly texts: string[] = [];

  constructor(removals: readonly Removal[]) {
    for (const { url, reach } of removals) {
      if (reach === 'text') this.texts.push(placeKey(url));
      else if (reach === 'page') this.pages.add(placeKey(url));
      else this.folders.add(placeKey(url).replace(/\/$/, ''));
    }
  }

  has(url: string): boolean {
    const key = placeKey(url);
    if (this.pages.has(key) || this.folders.has(key) || this.texts.some((text) => key.startsWith(text))) return true;
    for (const { index } of key.matchAll(/[/?;&]/g)) if (this.folders.has(key.slice(0, index))) return true;
    return false;
  }
}
