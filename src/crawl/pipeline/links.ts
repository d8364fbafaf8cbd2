// Turns the links that extractors found into a document's outlinks and into discoveries for the store.
import type { Settings } from '../../config/schema.js';
import { titleInLink } from '../../formats/documents/title.js';
import { hostNameOf, originOf } from '../../formats/url/fingerprint.js';
import { MOST_LINKS } from '../../formats/url/link-numbers.js';
import type { Discovery } from '../../model/batch.js';
import type { Outlink } from '../../model/document.js';
import type { Cause, Notes } from '../../model/records.js';
import type { FoundLink } from '../../plugins/contract.js';
import { ACTION, unlessAction } from '../../storage/policy/action-guard.js';
import { passesSeedOn } from '../../storage/policy/seed-history.js';
import { fragmentLinks } from './fragment-links.js';
import type { Hooks } from './hooks.js';
import type { PageOrigin, ResponsePage } from './page.js';
import type { Target, UrlFilter } from './url-filter.js';

/** One distinct destination of a page. */
export interface JudgedLink {
  found: FoundLink;
  target: Target;
  /** The target's own cause, or else one that holds for this link alone. */
  skip: Cause | null;
  depth: number;
  outlink: Outlink | null;
}

const REL_NOFOLLOW: Cause = { reason: 'nofollow', detail: 'rel=nofollow' };

function outlinkOf(found: FoundLink, url: string, nofollow: boolean): Outlink {
  const outlink: Outlink = { url, text: found.text ?? '', via: found.via ?? 'plugin' };
  if (nofollow) outlink.nofollow = true;
  if (found.guess) outlink.guess = true;
  if (found.metadata) outlink.metadata = found.metadata;
  return outlink;
}

/** A link gives way to a guess only where its kind or depth alone keeps it from being followed. */
function yieldsTo({ skip, target }: JudgedLink, guess: JudgedLink): boolean {
  return !guess.skip && skip !== null && (skip === target.skip || skip.reason === 'depth');
}

/** A second link to the same place replaces the first if it is certain or followed, and the first is not. */
function outranks(link: JudgedLink, earlier: JudgedLink): boolean {
  if (!link.found.guess === !earlier.found.guess) return !link.skip && earlier.skip !== null;
  return link.found.guess ? yieldsTo(earlier, link) : !yieldsTo(link, earlier);
}

/** The link that stands for both. One with metadata of its own is kept too, as a variant. */
function merge(earlier: JudgedLink, link: JudgedLink, variants: Outlink[]): JudgedLink {
  if (outranks(link, earlier)) return link;
  if (link.outlink?.metadata) variants.push(link.outlink);
  else if (earlier.outlink?.text === '' && link.found.text) earlier.outlink.text = link.found.text;
  return earlier;
}

function addOutlinks(outlinks: Outlink[], links: readonly JudgedLink[], variants: readonly Outlink[]): void {
  for (const { outlink } of links) if (outlink) outlinks.push(outlink);
  for (const variant of variants) outlinks.push(variant);
}

/** A refresh counts as a temporary redirect. */
function leadsToSeed({ seed, notes }: PageOrigin, { redirect }: FoundLink, url: string): boolean {
  return Boolean(redirect) && seed && passesSeedOn(notes, url, false);
}

export class LinkSorter {
  private readonly tooDeep: Cause;

  constructor(
    private readonly urlFilter: UrlFilter,
    private readonly hooks: Hooks,
    private readonly settings: Settings,
  ) {
    this.tooDeep = { reason: 'depth', detail: `more than ${settings.maxDepth} links from a seed` };
  }

  /** Resolves and judges `page.links`, in document order, and fills `page.document.links`. */
  sort(page: ResponsePage, origin: PageOrigin): JudgedLink[] {
    const { maxLinks, checkLinks } = this.settings;
    if (page.links.length === 0 && !checkLinks) return [];
    const { nofollow } = this.urlFilter.scope.at(page.url);
    const links: JudgedLink[] = [];
    const places = new Map<string, number>();
    const variants: Outlink[] = [];
    const most = page.kind === 'sitemap' ? Infinity : maxLinks;
    let targets: Target[] = [];
    for (let i = 0, first = 0; i < page.links.length; i++) {
      if (i === first + targets.length) {
        first = i;
        // No plugin hears of the links after the one that passes the limit.
        const count = Math.min(MOST_LINKS, most - links.length + 1);
        targets = this.urlFilter.targetsOf(page.links.slice(i, i + count), page, origin.seed);
      }
      const link = this.judgeLink(page, origin, page.links[i] as FoundLink, targets[i - first] as Target, nofollow);
      const { url } = link.target;
      if (url === page.url) continue;
      const place = places.get(url);
      if (place !== undefined) {
        links[place] = merge(links[place] as JudgedLink, link, variants);
      } else if (links.length < most) {
        places.set(url, links.length);
        links.push(link);
      } else {
        page.problem ??= { reason: 'link-limit', detail: `only the first ${maxLinks} links were taken` };
        break;
      }
    }
    if (checkLinks) this.addFragments(page, origin, links);
    addOutlinks(page.document.links, links, variants);
    return links;
  }

  private addFragments(page: ResponsePage, origin: PageOrigin, links: JudgedLink[]): void {
    const seen = new Set<string>();
    for (const { target, ...found } of fragmentLinks(page, this.urlFilter)) {
      if (seen.has(target.url)) continue;
      if (seen.add(target.url).size > this.settings.maxLinks) return;
      const outlink = outlinkOf(found, target.url, false);
      links.push({ found, target, skip: target.skip, depth: origin.depth + 1, outlink });
    }
  }

  /** Leaves out what this thread has reported before, which is safe since its batches commit in order. */
  discoveries(page: ResponsePage, origin: PageOrigin, links: readonly JudgedLink[]): Discovery[] {
    const scored = this.settings.order === 'score' && page.kind !== 'sitemap';
    const countsAll = !scored || this.settings.scoring.countFiltered;
    const sharing = countsAll ? links.length : links.filter((link) => !link.skip).length;
    const discoveries: Discovery[] = [];
    for (const link of links) {
      const { found, target, skip, depth } = link;
      const listed = page.kind === 'sitemap' && target.kind !== 'sitemap';
      const knownDepth = found.guess ? Math.min(target.reportedDepth, target.guessedDepth) : target.reportedDepth;
      const isNews =
        target.reported === 'never' ||
        (target.reported === 'as guess' && !found.guess) ||
        (!skip && (depth < knownDepth || scored || found.modifiedAt !== undefined));
      if (!isNews && !listed) continue;
      if (target.reported !== 'as link') target.reported = found.guess ? 'as guess' : 'as link';
      // A step of a chain counts for less if its page proves unchanged, so it must not stand for other pages' links.
      const mayBeOldStep = Boolean(origin.prior && found.notes?.trap);
      if (!skip && !listed && !mayBeOldStep)
        target[found.guess ? 'guessedDepth' : 'reportedDepth'] = Math.min(depth, knownDepth);

      const { url, fingerprint, kind } = target;
      const discovery: Discovery = {
        url,
        fingerprint,
        kind,
        depth,
        referrerId: origin.id,
        via: found.via ?? 'plugin',
        skip,
      };
      const notes = this.notesFor(page, link);
      if (notes) discovery.notes = notes;
      if (found.guess) discovery.guess = true;
      if (!skip && leadsToSeed(origin, found, url)) discovery.seed = true;
      if (listed) discovery.inSitemap = true;
      if (found.modifiedAt !== undefined) discovery.modifiedAt = found.modifiedAt;
      if (scored && !skip) discovery.share = this.shareOf(page, url, origin.score / sharing);
      discoveries.push(discovery);
    }
    return discoveries;
  }

  private judgeLink(
    page: ResponsePage,
    origin: PageOrigin,
    found: FoundLink,
    judged: Target,
    obeysNofollow: boolean,
  ): JudgedLink {
    const kind = found.kind ?? 'page';
    const target =
      found.redirect || judged.skip || this.urlFilter.scope.isPartlyOpen
        ? this.targetFrom(page, origin, found, judged)
        : judged;
    // What a page loads, or turns into, is as near to the seed as the page itself.
    const depth = kind === 'page' && !found.redirect ? origin.depth + 1 : origin.depth;
    const skip =
      // No later change of scope or depth, and no check, may request a link whose mark has not been recorded.
      (found.skip?.reason === ACTION || found.skip?.reason === 'logout' ? found.skip : null) ??
      (page.kind === 'sitemap' ? unlessAction(target.skip) : target.skip) ??
      found.skip ??
      (kind === 'asset' ? null : page.nofollow) ??
      (found.nofollow && obeysNofollow ? REL_NOFOLLOW : null) ??
      (depth > (this.settings.maxDepth ?? depth) ? this.tooDeep : null);
    const nofollow = Boolean(found.nofollow) || skip?.reason === 'nofollow';
    // A check has to tell which pages have a malformed link.
    const isKept = target.isWeb || (this.settings.checkLinks && skip?.reason === 'malformed');
    const outlink = isKept ? outlinkOf(found, target.url, nofollow) : null;
    return { found, target, skip, depth, outlink };
  }

  /** Where the verdict depends on the page as well as on the URL. */
  private targetFrom({ url, kind }: ResponsePage, origin: PageOrigin, found: FoundLink, judged: Target): Target {
    const isRedirect = Boolean(found.redirect);
    const isNoSeed = isRedirect && origin.seed && !judged.skip && !leadsToSeed(origin, found, judged.url);
    const target = isNoSeed ? this.urlFilter.check(judged.absolute, judged.kind, false) : judged;
    return this.urlFilter.referred(target, { url, kind, isRedirect });
  }

  private notesFor(page: ResponsePage, { found, target, skip }: JudgedLink): Notes | undefined {
    if (skip) return undefined;
    const notes: Notes = { ...page.passOn, ...found.notes };
    const { absolute } = target;
    if (absolute !== target.url && !originOf(absolute).includes('@')) notes.written = absolute;
    const linkText = found.via === 'a' ? titleInLink(target.url, found.text) : undefined;
    if (linkText) notes.linkText = linkText;
    if (this.settings.validateLinks && target.kind === 'page') notes.unchecked = true;
    if (found.metadata) {
      const entries = Object.entries(found.metadata).map(([key, value]) => [`crawler.referrer-link-${key}`, value]);
      notes.metadata = { 'crawler.referrer-reference': page.url, ...Object.fromEntries(entries) };
    }
    return Object.keys(notes).length > 0 ? notes : undefined;
  }

  private shareOf(page: ResponsePage, url: string, evenShare: number): number {
    const { internalFactor, externalFactor } = this.settings.scoring;
    let share = evenShare * (hostNameOf(url) === hostNameOf(page.url) ? internalFactor : externalFactor);
    for (const plugin of this.hooks.having('score')) {
      share = this.hooks.callSync(plugin, 'score', () => plugin.score(url, share, page));
    }
    return Number.isFinite(share) ? share : 0;
  }
}
