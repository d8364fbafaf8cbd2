import { compileFilterRules } from '../../formats/url/regex-filter.js';
import { compileRewriteRule } from '../../formats/url/regex-normalizer.js';
import type { SettingsInput } from '../schema.js';
import type { ConfFolder } from './conf-folder.js';
import { unsupportedFilters } from './leftovers.js';
import { type ListFilters, listFilters } from './list-filters.js';
import type { Properties } from './properties.js';
import { childNamed, parseConfXml, rejectOtherChildren, requiredText } from './xml.js';

type Rules = NonNullable<SettingsInput['rules']>;

/** Which URLs are crawled, and how they are spelt. */
export function urlSettings(folder: ConfFolder): SettingsInput & { rules: Rules } {
  const { properties } = folder;
  const filter = filterRules(folder);
  const lists = listFilters(folder);
  const maxLinks = properties.limit('db.max.outlinks.per.page', 100);
  if (maxLinks && !properties.isUsers('db.max.outlinks.per.page')) {
    folder.notes.push(
      `As in Nutch, only ${maxLinks} links of a page are followed; db.max.outlinks.per.page=-1 takes all.`,
    );
  }
  const followLinks = linksToFollow(properties);
  if (followLinks === 'external') {
    folder.notes.push('db.ignore.internal.links is true, so links within a site are not followed.');
  }
  const mode = properties.choice('db.ignore.external.links.mode', ['byHost', 'byDomain'], 'byHost');
  const basicNormalizer = folder.isEnabled('urlnormalizer-basic');
  return {
    ...reachSettings(folder, lists, filter.filter !== undefined, followLinks === 'internal'),
    sitemaps: false,
    maxLinks: maxLinks || undefined,
    maxUrlLength: properties.count('db.max.outlink.length', 4096, 1),
    rules: {
      ...joinFilters(lists, filter),
      basicNormalizer,
      trimTrailingDot: basicNormalizer && properties.flag('urlnormalizer.basic.host.trim-trailing-dot', false),
      normalize: rewriteRules(folder),
      normalizeLoops: properties.count('urlnormalizer.loop.count', 1, 1),
      followLinks: maxLinks === 0 ? 'none' : followLinks,
      internalBy: mode === 'byDomain' ? 'domain' : 'host',
    },
  };
}

/** Nutch 1.10's db.ignore.internal.links was about anchor text, and true by default. Its own defaults file tells. */
export function internalLinksMeanAnchors(properties: Properties): boolean {
  return properties.isInStock('db.ignore.internal.links') && !properties.isInStock('linkdb.ignore.internal.links');
}

/** In Nutch the filters alone bound a crawl. Where one is lacking here, the crawl must not spill over the web. */
function reachSettings(
  folder: ConfFolder,
  lists: ListFilters,
  hasFilter: boolean,
  staysInternal: boolean,
): SettingsInput {
  const lacking = [...unsupportedFilters(folder), ...lists.lacking];
  if (!hasFilter && folder.isEnabled('urlfilter-regex')) lacking.push('regex-urlfilter.txt');
  if (lacking.length === 0) return { scope: 'any', assets: true };
  if (staysInternal) return { scope: 'any' };
  folder.notes.push(`For want of ${lacking.join(' and ')}, the crawl stays below its seeds; \`scope\` changes that.`);
  return {};
}

function filterRules(folder: ConfFolder): Rules {
  if (!folder.isEnabled('urlfilter-regex')) return {};
  const inline = folder.properties.raw('urlfilter.regex.rules');
  const filterName = inline ? 'urlfilter.regex.rules' : folder.fileName('urlfilter.regex.file', 'regex-urlfilter.txt');
  const filter = inline || folder.text(filterName);
  if (filter === undefined) return {};
  compileFilterRules(filter, inline ? filterName : folder.pathOf(filterName));
  if (!/^\+/m.test(filter)) folder.notes.push(`${filterName} has no line that starts with +, so it rejects every URL.`);
  for (const [index, line] of filter.split('\n').entries()) {
    const place = `${filterName}, line ${index + 1}`;
    if (/^ +[+-]/.test(line)) folder.ignore(place, 'as in Nutch, a line that starts with a space is skipped');
    if (/^[+-].*[ \t]$/.test(line)) folder.notes.push(`${place}: as in Nutch, the final space is part of the pattern.`);
  }
  return { filter, filterName };
}

function joinFilters({ rules, sources }: ListFilters, regex: Rules): Rules {
  if (rules.length === 0) return regex;
  return {
    filter: [...rules, regex.filter?.replace(/^\uFEFF/, '') ?? '+.'].join('\n'),
    filterName: sources.concat(regex.filterName ?? []).join(' + '),
  };
}

function rewriteRules(folder: ConfFolder): Rules['normalize'] {
  if (!folder.isEnabled('urlnormalizer-regex')) return [];
  const inline = folder.properties.text('urlnormalizer.regex.rules');
  const root = inline
    ? parseConfXml(inline, 'urlnormalizer.regex.rules', 'regex-normalize')
    : folder.xml(folder.fileName('urlnormalizer.regex.file', 'regex-normalize.xml'), 'regex-normalize');
  if (!root) return [];
  rejectOtherChildren(root, ['regex']);
  return root.children.map((element) => {
    rejectOtherChildren(element, ['pattern', 'substitution']);
    const pattern = withoutLayout(requiredText(element, 'pattern'));
    const substitution = withoutLayout(childNamed(element, 'substitution')?.text ?? '');
    compileRewriteRule({ pattern, substitution }, childNamed(element, 'pattern')?.place ?? element.place);
    return { pattern, substitution };
  });
}

/** An XML formatter may put the text on a line of its own. Other spaces are part of the rule. */
function withoutLayout(text: string): string {
  return text.includes('\n') ? text.trim() : text;
}

function linksToFollow(properties: Properties): Rules['followLinks'] {
  const skipsExternal = properties.flag('db.ignore.external.links', false);
  const skipsInternal = !internalLinksMeanAnchors(properties) && properties.flag('db.ignore.internal.links', false);
  if (!properties.flag('db.update.additions.allowed', true) || (skipsExternal && skipsInternal)) return 'none';
  if (skipsExternal) return 'internal';
  return skipsInternal ? 'external' : 'all';
}
