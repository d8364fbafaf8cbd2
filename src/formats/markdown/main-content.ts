import type { ChildNode, Document } from '../dom/parse.js';
import { removeAll } from '../dom/tree.js';
import { headingLevel } from './elements.js';
import { framesByLandmarks } from './landmarks.js';
import { outlineOf, type Region, visitRegions } from './outline.js';
import { addRepeatedFrames } from './repetition.js';
import type { Template } from './template.js';

/** Takes the frame (menus, sidebars, headers and footers) off a page. A page that is all frame is left whole. */
export function keepMainContent(document: Document, template: Template | undefined): void {
  const body = outlineOf(document);
  const frames = framesByLandmarks(body);
  if (template) addRepeatedFrames(body, template, frames);
  const title = onlyTitle(body, template);
  const removed = new Set<ChildNode>();
  let removedCharacters = 0;
  visitRegions(body, (region) => {
    if (!frames.has(region)) return true;
    removedCharacters += region.characters;
    for (const node of nodesAround(title, region) ?? region.nodes) removed.add(node);
    return false;
  });
  if (removedCharacters < body.characters) removeAll(removed);
}

/** The page's only `h1`, unless it names the site. It often stands in a header outside the content. */
function onlyTitle(body: Region, template: Template | undefined): Region | undefined {
  const titles: Region[] = [];
  visitRegions(body, (region) => {
    if (region.hasTitle && region.element && headingLevel(region.element) === 1) titles.push(region);
    return region.hasTitle;
  });
  const [title] = titles;
  if (!title || titles.length > 1) return undefined;
  return title.children.every(({ textHash }) => template?.texts.includes(textHash)) ? undefined : title;
}

/** The nodes to remove so that only `kept` is left of a region, or undefined if it is not there. */
function nodesAround(kept: Region | undefined, region: Region): ChildNode[] | undefined {
  if (!kept || !region.hasTitle) return undefined;
  if (region === kept) return [];
  for (const child of region.children) {
    const nodes = nodesAround(kept, child);
    if (nodes) return nodes.concat(region.element?.childNodes.filter((node) => node !== child.element) ?? []);
  }
  return undefined;
}
