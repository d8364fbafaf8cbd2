import type { Settings } from '../config/schema.js';
import { withoutUserInfo } from '../config/secrets.js';
import type { Cause, UrlKind } from '../model/records.js';
import { fingerprintOf, originOf } from '../url/fingerprint.js';
import type { Scope } from '../url/scope.js';
import type { Hooks } from './hooks.js';

/** A link's destination after normalising and filtering, and what this thread has told the store about it. */
export interface Target {
  readonly url: string;
  readonly fingerprint: number;
  readonly kind: UrlKind;
  readonly skip: Cause | null;
  /** False for what is no http or https URL. */
  readonly isWeb: boolean;
  /** The least depth at which it was reported as one to fetch. */
  reportedDepth: number;
  reported: 'never' | 'as guess' | 'as link';
}

/** Two generations of this many take about 12 MB. */
const GENERATION_SIZE = 25_000;
const MAX_CACHED_LENGTH = 512;
/** How much of a URL that cannot be fetched, such as a data: URL, is recorded. */
const RECORDED_LENGTH = 200;

const isWebUrl = (url: string): boolean => url.startsWith('https://') || url.startsWith('http://');

/** A copy that shares no memory with the page that the text was cut from. */
const detach = (text: string): string => ` ${text}`.slice(1);

function targetOf(url: string, kind: UrlKind, skip: Cause | null, isWeb: boolean): Target {
  return { url, fingerprint: fingerprintOf(url), kind, skip, isWeb, reportedDepth: Infinity, reported: 'never' };
}

/** `text` need not be a URL. It is cut, and made safe to store as text. */
export function unfetchable(text: string, reason: string, detail: string | null): Target {
  const recorded = Buffer.from(text.slice(0, RECORDED_LENGTH).replace(/\p{Cc}/gu, ' ')).toString();
  return targetOf(recorded, 'page', { reason, detail }, false);
}

/** Runs URLs through the normalisers and filters, behind a cache of fixed size. */
export class UrlJudge {
  private young = new Map<string, Target>();
  private old = new Map<string, Target>();
  private scopeVersion = 0;

  constructor(
    private readonly hooks: Hooks,
    readonly scope: Scope,
    private readonly settings: Settings,
  ) {}

  /** `absolute` is a WHATWG URL without fragment. */
  cached(absolute: string, kind: UrlKind): Target {
    if (this.scopeVersion !== this.scope.version) this.forget();
    const recent = this.young.get(absolute);
    if (recent && (recent.kind === kind || !recent.isWeb)) return recent;
    if (absolute.length > MAX_CACHED_LENGTH) return this.judge(absolute, kind, false);
    const key = detach(absolute);
    const earlier = this.old.get(key);
    const target = earlier?.kind === kind ? earlier : this.judge(key, kind, false);
    if (this.young.size >= GENERATION_SIZE) [this.old, this.young] = [this.young, new Map()];
    this.young.set(key, target);
    return target;
  }

  /** For when verdicts are outdated, or discoveries that were marked as reported are dropped. */
  forget(): void {
    this.scopeVersion = this.scope.version;
    this.young = new Map();
    this.old = new Map();
  }

  judge(absolute: string, kind: UrlKind, seed: boolean): Target {
    if (!isWebUrl(absolute)) return unfetchable(absolute, 'protocol', absolute.slice(0, absolute.indexOf(':') + 1));
    const { maxUrlLength } = this.settings;
    if (absolute.length > maxUrlLength)
      return unfetchable(`${absolute.slice(0, RECORDED_LENGTH - 1)}…`, 'url-length', `over ${maxUrlLength} characters`);
    // A password in a link must not reach the store.
    let url = originOf(absolute).includes('@') ? withoutUserInfo(new URL(absolute)) : absolute;
    for (const plugin of this.hooks.having('normalizeUrl')) {
      const rewritten = this.hooks.callSync(plugin, 'normalizeUrl', () => plugin.normalizeUrl(url));
      if (rewritten === url || rewritten === undefined) continue;
      if (rewritten === null)
        return targetOf(url, kind, { reason: 'filter', detail: `rejected by ${plugin.name}` }, true);
      const parsed = URL.parse(rewritten)?.href.replace(/#.*/, '');
      if (!parsed || !isWebUrl(parsed)) return unfetchable(rewritten, 'malformed', `as rewritten by ${plugin.name}`);
      url = parsed;
    }
    return this.filter(url, kind, seed);
  }

  /** For a URL that is normalised already, or must not be. */
  filter(url: string, kind: UrlKind, seed: boolean): Target {
    const candidate = { url, kind, seed };
    for (const plugin of this.hooks.having('filterUrl')) {
      const verdict = this.hooks.callSync(plugin, 'filterUrl', () => plugin.filterUrl(candidate));
      if (verdict === true || verdict === undefined) continue;
      const cause = verdict ? { reason: verdict.reason, detail: verdict.detail ?? null } : null;
      return targetOf(url, kind, cause ?? { reason: 'filter', detail: `rejected by ${plugin.name}` }, true);
    }
    return targetOf(url, kind, null, true);
  }
}
