// Keeps a logged-in crawl from following links that would change the site. docs/intranets.md has the rules.
import type { Settings } from '../../config/schema.js';
import { compilePatterns } from '../../formats/java-regex/setting-patterns.js';
import { actionOf } from '../../formats/url/acting-url.js';
import { originOf } from '../../formats/url/fingerprint.js';
import type { Cause } from '../../model/records.js';

export const ACTION = 'action';
/** For a link whose markup gives it away, which its URL alone would not. */
export const MARKED_ACTION: Cause = { reason: ACTION, detail: 'its link is marked with a method other than GET' };

/** For a URL that the site's sitemap, a page's own script or a plugin asks for, and not a link. */
export const unlessAction = (skip: Cause | null): Cause | null => (skip?.reason === ACTION ? null : skip);

export const guardedOrigins = ({ credentials }: Settings): string[] =>
  credentials.map(({ origin }) => new URL(origin).origin);

export class ActionGuard {
  private readonly origins: ReadonlySet<string>;
  private readonly allowed: ReturnType<typeof compilePatterns>;

  constructor(settings: Settings) {
    this.origins = new Set(guardedOrigins(settings));
    this.allowed = compilePatterns(settings.allowActions, 'allowActions');
  }

  /** Whether the URL would be requested with credentials, and the user has not let it pass. */
  covers(url: string): boolean {
    return (
      this.origins.size > 0 && this.origins.has(originOf(url)) && !this.allowed.some(({ regex }) => regex.test(url))
    );
  }

  causeOf(url: string): Cause | null {
    const detail = this.covers(url) ? actionOf(url) : null;
    return detail === null ? null : { reason: ACTION, detail };
  }
}
