// URLs that grow: paths that nest, queries that swallow themselves, and filters that combine.

import { originOf } from '../../formats/url/fingerprint.js';
import {
  folderOf,
  isPager,
  nameOf,
  numbersOf,
  queryPairsOf,
  targetOf,
  unwrapped,
  withoutQuery,
} from '../../formats/url/shape.js';
import { FILTER_TRAP } from '../../storage/policy/sighting.js';
import type { Page } from '../contract.js';
import { Chain, cut, otherHrefs, type Step, TINY_TEXT, type TrapMemory, textOf, WIDE } from './chain.js';
import { contentHashOf, isNumber, withoutUrlWords, wordsOf } from './content-hash.js';
import { hasOwnFile } from './details.js';

/** Repeated folder names in a path from which a copy of a page further up ends the descent. */
const REPEATS = { usual: 2, tinyPages: 8 };
/** Levels of numbered branches for which a page's own numbers count as news. */
const TREE_LEVELS = 8;
const QUERY_REACH = 3;
const BARREN_FILTERS = 6;
/** Of one page's words and links, so that a huge page cannot flush the memory. */
const MOST_FACTS = 3000;

/** Pages of one pattern that may pass for no more than a file of their own. */
const MOST_BY_FILES = 2000;

const passesByFile = (page: Page, pattern: string, memory: TrapMemory): boolean =>
  hasOwnFile(page, memory) && memory.count(`details ${pattern}`) <= MOST_BY_FILES;

const segmentsOf = (url: string): string[] => withoutQuery(targetOf(url)).split('/').slice(1);

function repeatsIn(url: string): number {
  const names = segmentsOf(url);
  let repeats = 0;
  for (let i = 1; i < names.length; i++) {
    const name = names[i] as string;
    if (names.indexOf(name) < i && !/^\d+$/.test(name) && (name || i < names.length - 1)) repeats++;
  }
  return repeats;
}

/** Whether the page holds the very link that led to it, and so leads as far down again. */
function reproduces({ url, referrer, links }: Page, resolve: (href: string) => string | null): boolean {
  if (referrer === null) return false;
  const leadsOn = (before: string, now: string): boolean => {
    const added = url.startsWith(before) ? url.slice(before.length) : '';
    return added.includes('/') && links.some(({ href }) => href.endsWith(added) && resolve(href) === now + added);
  };
  return leadsOn(folderOf(referrer), folderOf(url)) || leadsOn(referrer, url);
}

/** In a tree such as /2/0/1 or ?id=2.0.1, all that tells a node from its parent may be the numbers of its place. */
function placeInTree(page: Page, steps: readonly Step[]): string[] {
  const isNumbered = steps.every(({ url }) => /\d/.test(url.slice(page.url.length)) && url.startsWith(page.url));
  if (steps.length < 2 || !isNumbered || numbersOf(page.url).length >= TREE_LEVELS) return [];
  return wordsOf(textOf(page)).filter(isNumber);
}

function nestPattern(url: string, steps: readonly Step[]): string {
  const segments = segmentsOf(url);
  const added = new Set(steps.flatMap((step) => segmentsOf(step.url).slice(segments.length - 1)));
  const first = segments.findIndex((name, i) => added.has(name) || segments.lastIndexOf(name) > i);
  return `nesting path ${[originOf(url), ...segments.slice(0, first), '**'].join('/')}`;
}

/** A mirror has copies of pages too, but they neither repeat their own folder names nor lead to copies of themselves. */
export function judgeNesting(
  page: Page,
  resolve: (href: string) => string | null,
  localLinks: () => Step[],
  memory: TrapMemory,
): void {
  const repeats = repeatsIn(page.url);
  const isReproducing = reproduces(page, resolve);
  if (repeats === 0 && !isReproducing) return;
  const depth = segmentsOf(page.url).length;
  const links = localLinks();
  const steps = links.filter(({ url }) => segmentsOf(url).length > depth);
  if (steps.length === 0) return;
  const words = withoutUrlWords(
    textOf(page),
    steps.reduce((all, { url }) => `${all} ${url}`, page.url),
  );
  // Deep down, a number that changes is only a count of the levels.
  const said = repeats >= REPEATS.tinyPages ? words.filter((word) => !isNumber(word)) : words;
  const breadcrumbs = links.filter(({ url }) => page.url.startsWith(url));
  const folder = targetOf(folderOf(page.url));
  const hrefs = otherHrefs(page, [...steps, ...breadcrumbs]).map((href) => href.replace(folder, ''));
  const hash = contentHashOf([...said, ...placeInTree(page, steps)], hrefs);
  const name = `depth ${originOf(page.url)} ${hash}`;
  const leastDepth = Math.min(memory.get(name) ?? depth, depth);
  memory.set(name, leastDepth);
  const chain = new Chain(page);
  const isTiny = page.document.text.length < TINY_TEXT && steps.length === 1;
  const isLoop = isTiny ? repeats >= REPEATS.tinyPages : isReproducing || repeats >= REPEATS.usual;
  const isCopy = isLoop && (leastDepth < depth || chain.has(hash));
  if (!isCopy || (repeats < REPEATS.tinyPages && passesByFile(page, nestPattern(page.url, steps), memory))) {
    for (const { link } of steps) chain.extend(link, hash, 0);
    return;
  }
  // Its neighbours in the folder are copies as well, and would lead down again.
  const pattern = nestPattern(page.url, steps);
  for (const { link, url } of links) if (url.startsWith(folderOf(page.url))) cut(link, pattern);
}

/** Whether the link repeats a parameter, lengthens a value, or holds the page's whole address as a value. */
function swallows(own: string, url: string): boolean {
  if (url.length <= own.length) return false;
  if (unwrapped(url.slice(withoutQuery(url).length)).includes(unwrapped(targetOf(own)))) return true;
  if (withoutQuery(url) !== withoutQuery(own)) return false;
  const pairs = queryPairsOf(url);
  if (new Set(pairs).size < pairs.length) return true;
  return url.startsWith(own) && /^[^&\d]/.test(url.slice(own.length));
}

export function judgeGrowingQuery(page: Page, links: readonly Step[]): void {
  const steps = links.filter(({ url }) => url.includes('?') && swallows(page.url, url));
  if (steps.length === 0) return;
  const chain = new Chain(page);
  const words = withoutUrlWords(textOf(page), page.url).filter((word) => !isNumber(word));
  const branches = steps.filter(({ url }) => queryPairsOf(url).length === queryPairsOf(page.url).length);
  const hash = contentHashOf([...words, ...placeInTree(page, branches)], otherHrefs(page, steps));
  const distance = chain.has(hash) ? chain.distance + steps.length : 0;
  for (const { link, url } of steps) {
    if (distance > QUERY_REACH) cut(link, `growing query ${withoutQuery(url)}?*`);
    else chain.extend(link, hash, distance);
  }
}

/** The links that add a parameter to the page's own, or change one of several. Turning the page is neither. */
function refinementsOf(own: string, siblings: readonly Step[]): Step[] {
  const pairs = new Set(queryPairsOf(own));
  const changes = siblings.map((step) => {
    const all = queryPairsOf(step.url);
    const changed = all.filter((pair) => !pairs.has(pair) && !isPager(`?${pair}`));
    const isLonger = all.length > pairs.size || step.url.startsWith(`${own},`) || step.url.startsWith(`${own}%2C`);
    return { step, names: changed.map(nameOf), isLonger };
  });
  const isPanel = new Set(changes.flatMap(({ names }) => names)).size >= 3;
  return changes.filter(({ names, isLonger }) => names.length > 0 && (isLonger || isPanel)).map(({ step }) => step);
}

/** A filtered list shows a part of what was seen before, so it is judged by its words and links, not as a whole. */
export function judgeFacets(page: Page, links: readonly Step[], memory: TrapMemory): void {
  const path = withoutQuery(page.url);
  const siblings = links.filter(({ url }) => url.startsWith(`${path}?`));
  const steps = refinementsOf(page.url, siblings).filter(({ link }) => !link.notes?.trap);
  if (steps.length === 0) return;
  const hrefs = otherHrefs(page, siblings);
  const facts = [...new Set([...hrefs, ...wordsOf(textOf(page))])];
  const news = facts.slice(0, MOST_FACTS).filter((fact) => memory.add(`fact ${path} ${fact}`));
  // What the filter itself is called, and how many items it leaves, is no news.
  const echoes = new Set(wordsOf(unwrapped(targetOf(page.url))).filter((word) => !isNumber(word)));
  const hash = contentHashOf(withoutUrlWords(textOf(page), [...echoes].join(' ')), hrefs);
  const chain = new Chain(page);
  const isKnown = chain.has(hash) || (facts.length <= MOST_FACTS && news.every((fact) => echoes.has(fact)));
  const pattern = `${FILTER_TRAP} ${path}?*`;
  const isStale = isKnown && !passesByFile(page, pattern, memory);
  const run = memory.countRun(`${path}?`, isStale);
  const distance = isStale ? chain.distance + 1 : 0;
  const isBarren = steps.length > WIDE && run >= BARREN_FILTERS;
  for (const { link, url } of steps) {
    const pairs = queryPairsOf(url);
    if (isStale && (distance > QUERY_REACH || isBarren)) cut(link, pattern);
    else if (pairs.length > 1 && isReordering(path, pairs, memory) && !link.nofollow) cut(link, pattern);
    else if (page.url !== path) chain.extend(link, hash, distance);
  }
}

/** Whether the same parameters were linked to before, in another order. */
function isReordering(path: string, pairs: readonly string[], memory: TrapMemory): boolean {
  const spelling = `order ${path}?${pairs.join('&')}`;
  if (memory.add(`set ${path}?${pairs.toSorted().join('&')}`)) memory.add(spelling);
  return memory.get(spelling) === undefined;
}

/** Filters written as folders, on a page with the same text as another. */
export function judgeFolderFacets(page: Page, links: readonly Step[], memory: TrapMemory): void {
  const origin = originOf(page.url);
  for (const { link, url } of links) {
    if (!url.startsWith(page.url) || url.includes('?') || link.nofollow || link.skip) continue;
    const segments = segmentsOf(url);
    if (isReordering(origin, segments, memory)) cut(link, `${FILTER_TRAP} ${origin}/${segments[0]}/**`);
  }
}
