// The scope of a crawl, and the settings that hold for each URL, site and host in it.

import { compilePatterns } from '../formats/java-regex/setting-patterns.js';
import { originOf } from '../formats/url/fingerprint.js';
import { Scope } from '../formats/url/scope.js';
import type { Cause, UrlKind } from '../model/records.js';
import { isRendering } from './rendering.js';
import type { Settings } from './schema.js';
import { POLITE } from './site-keys.js';
import { type SiteSettings, siteSettingsOf, strictest } from './site-settings.js';

/** What a thread has yet to hear of the seeds. */
export interface SeedNews {
  /** If present, all that came before is void. */
  table?: { groups: SiteSettings[]; elsewhere: SiteSettings };
  /** What the seeds bring into scope. */
  urls: string[];
  /** The number of each one's group. Empty when there is one group. */
  groups: number[];
}

export class Sites {
  /** Goes up with each change, which outdates cached verdicts. */
  version = 0;
  /** Whether some seeds have the scope `any` and others have not. Where a link is found then matters. */
  isPartlyOpen = false;
  /** Why a URL that is out of scope is skipped. */
  outside: Cause = { reason: 'scope', detail: null };
  private scope = new Scope<SiteSettings>();
  private groups: readonly SiteSettings[] = [];
  private elsewhere: SiteSettings;
  private patterns = new Map<SiteSettings, ReturnType<typeof compilePatterns>>();
  /** By the list that they were compiled from. */
  private readonly indexRules = new WeakMap<string[], ReturnType<typeof compilePatterns>>();
  /** Whether hosts outside the scope get requests. */
  private readonly asksOthers: boolean;
  /** From the origin of a log-in form to the origin that it opens. */
  private readonly logins: Map<string, string>;

  /** Until it learns otherwise, every URL has these settings. */
  constructor(settings: Settings) {
    this.elsewhere = siteSettingsOf(settings);
    this.asksOthers = settings.assets || settings.checkLinks || isRendering(settings);
    this.learn({ table: { groups: [], elsewhere: this.elsewhere }, urls: [], groups: [] });
    const originsOf = (...urls: string[]) => urls.map((url) => URL.parse(url)?.origin ?? url) as [string, string];
    this.logins = new Map(
      settings.credentials.flatMap(({ origin, login }) => (login ? [originsOf(login.url, origin)] : [])),
    );
  }

  learn({ table, urls, groups }: SeedNews): void {
    if (table) {
      [this.scope, this.groups, this.elsewhere] = [new Scope(), table.groups, table.elsewhere];
      const filtering = [...table.groups, table.elsewhere].filter(({ include }) => include.length > 0);
      this.patterns = new Map(filtering.map((group) => [group, compilePatterns(group.include, 'include')]));
      const [mode = table.elsewhere.scope, ...others] = new Set(table.groups.map(({ scope }) => scope));
      this.isPartlyOpen = others.length > 0 && [mode, ...others].includes('any');
      this.outside = { reason: 'scope', detail: `outside the seeds' ${others.length > 0 ? 'scopes' : mode}` };
      this.version++;
    }
    for (const [i, url] of urls.entries()) this.add(url, this.groups[groups[i] ?? 0]);
  }

  add(root: string, group = this.groups[0] ?? this.elsewhere): void {
    const isOnlyGroup = this.groups.length <= 1;
    const changesNothing = isOnlyGroup && group.scope !== 'prefix' && this.contains(root);
    if (this.scope.add(root, group, isOnlyGroup) && !changesNothing) this.version++;
  }

  /** Adds a root with the settings of a seed that it knows. */
  widen(seed: string, root: string): void {
    for (const group of this.scope.at(seed)) this.add(root, group);
  }

  /** With `wholeSite`, a prefix counts as its whole site. */
  contains(url: string, wholeSite = false): boolean {
    return (this.groups.length === 0 && this.elsewhere.scope === 'any') || this.scope.contains(url, wholeSite);
  }

  /** One seed's scope `any` does not follow the links on another seed's pages. */
  strays(from: string, url: string, kind: UrlKind): Cause | null {
    if (!this.isPartlyOpen || kind === 'sitemap' || kind === 'asset' || this.scope.isNear(url, kind !== 'page'))
      return null;
    return this.scope.spanning(from).some(({ scope }) => scope === 'any') ? null : this.outside;
  }

  /** Why a page is left out, if it matches the `include` of none of the seeds that span it. */
  notIncluded(url: string): Cause | null {
    if (this.patterns.size === 0) return null;
    const spanning = this.scope.spanning(url);
    const groups = spanning.length > 0 ? spanning : [this.elsewhere];
    if (groups.some((group) => this.patterns.get(group)?.some(({ regex }) => regex.test(url)) ?? true)) return null;
    const sources = new Set(groups.flatMap(({ include }) => include));
    return { reason: 'include', detail: `matches none of ${[...sources].join(' , ')}` };
  }

  /** The rule by which a page is followed but not indexed, if there is one. */
  notIndexed(url: string): string | null {
    const { followOnly, indexOnly } = this.at(url);
    const match = (sources: string[], setting: string): string | undefined => {
      if (!this.indexRules.has(sources)) this.indexRules.set(sources, compilePatterns(sources, setting));
      return this.indexRules.get(sources)?.find(({ regex }) => regex.test(url))?.source;
    };
    const source = followOnly.length > 0 ? match(followOnly, 'followOnly') : undefined;
    if (source !== undefined) return `it matches followOnly ${source}`;
    if (indexOnly.length === 0 || match(indexOnly, 'indexOnly') !== undefined) return null;
    return `it matches none of indexOnly ${indexOnly.join(' , ')}`;
  }

  /** For what can differ from page to page. */
  at(url: string): SiteSettings {
    return this.choose(this.scope.at(url));
  }

  /** For what holds for a connection. A site without a seed goes by the origin whose robots.txt or log-in leads there. */
  ofOrigin(url: string, onBehalfOf = this.logins.get(originOf(url))): SiteSettings {
    return this.choose(this.scope.ofSite(onBehalfOf === undefined || this.scope.hasSeedOn(url) ? url : onBehalfOf));
  }

  /** For politeness, which all ports of a host share. */
  ofHost(name: string): SiteSettings {
    const groups = this.scope.ofHost(name);
    const site = this.choose(groups);
    if (groups.length > 0 || this.groups.length === 0 || !this.asksOthers) return site;
    // A command that resumes with `fast` speaks for the user's sites, and not for those that their pages lead to.
    return { ...site, delay: Math.max(site.delay, POLITE.delay), hostConcurrency: POLITE.hostConcurrency };
  }

  /** Whether a host is asked more slowly than one of its seeds would have it. */
  isHeldBack(name: string): boolean {
    const { delay, hostConcurrency } = this.ofHost(name);
    return this.scope.ofHost(name).some((group) => group.delay < delay || group.hostConcurrency > hostConcurrency);
  }

  private choose(groups: readonly SiteSettings[]): SiteSettings {
    return groups.length > 1 ? strictest(groups) : (groups[0] ?? this.elsewhere);
  }
}
