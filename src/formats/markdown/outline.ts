import type { ChildNode, Document, Element } from '../dom/parse.js';
import { isElement, walk } from '../dom/tree.js';
import {
  ancestorsOf,
  attribute,
  findAll,
  hasClass,
  headingLevel,
  isBlock,
  isCodeBlock,
  textOfNode,
} from './elements.js';

/** A block element, or a passage: a run of text and inline elements between blocks. */
export interface Region {
  /** Null for a passage. */
  element: Element | null;
  nodes: ChildNode[];
  children: Region[];
  /** A hash of the path from the body, the same for the same place in a site's layout. */
  slot: number;
  /** Hashes of a passage's text, and of the text of each of its links. */
  textHash: number;
  linkHashes: number[];
  /** Characters other than white space. */
  characters: number;
  linkCharacters: number;
  links: number;
  hasCode: boolean;
  hasTitle: boolean;
  hasCopyright: boolean;
}

/** Below this, all of an element is one passage. */
const MAX_DEPTH = 100;
const COPYRIGHT = /©|copyright|all rights reserved/i;

/** The page as nested regions with their measures. Regions without text are left out. */
export function outlineOf(document: Document): Region {
  const holdsBlock = ancestorsOf(findAll(document, isBlock));
  const body = findBody(document);

  function regionOf(element: Element, slot: number, depth: number, inLink: boolean): Region {
    const region = emptyRegion(element, [element], slot);
    const counts = new Map<string, number>();
    const slotOf = (label: string): number => {
      counts.set(label, (counts.get(label) ?? 0) + 1);
      return hashOf(label, slot + (counts.get(label) ?? 0));
    };
    const isLinked = inLink || isLink(element);
    let run: ChildNode[] = [];
    const endPassage = (): void => {
      const passage = run.length > 0 ? passageOf(run, isLinked) : undefined;
      if (passage?.characters) adopt(region, Object.assign(passage, { slot: slotOf('') }));
      run = [];
    };
    for (const node of element.childNodes) {
      if (depth < MAX_DEPTH && isElement(node) && (isBlock(node) || holdsBlock.has(node))) {
        endPassage();
        adopt(region, regionOf(node, slotOf(labelOf(node)), depth + 1, isLinked));
      } else if (run.length > 0 || isElement(node) || textOfNode(node).trim() !== '') run.push(node);
    }
    endPassage();
    if (isLink(element)) region.links++;
    region.hasCode ||= isCodeBlock(element);
    region.hasTitle ||= (headingLevel(element) === 1 || hasClass(element, 'title')) && !isMostlyLinks(region);
    return region;
  }

  return body ? regionOf(body, 0, 0, false) : emptyRegion(null, [], 0);
}

export function isMostlyLinks(region: Region): boolean {
  return region.linkCharacters * 2 >= region.characters;
}

/** Visits a region and those inside it. `enter` returns false to skip what is inside one. */
export function visitRegions(region: Region, enter: (region: Region) => unknown): void {
  if (enter(region) !== false) for (const child of region.children) visitRegions(child, enter);
}

function findBody(document: Document): Element | undefined {
  return document.childNodes
    .filter(isElement)
    .flatMap((root) => root.childNodes.filter(isElement))
    .find(({ tagName }) => tagName === 'body');
}

function emptyRegion(element: Element | null, nodes: ChildNode[], slot: number): Region {
  return {
    element,
    nodes,
    children: [],
    slot,
    textHash: 0,
    linkHashes: [],
    characters: 0,
    linkCharacters: 0,
    links: 0,
    hasCode: false,
    hasTitle: false,
    hasCopyright: false,
  };
}

function adopt(parent: Region, child: Region): void {
  if (child.characters === 0) return;
  parent.children.push(child);
  parent.characters += child.characters;
  parent.linkCharacters += child.linkCharacters;
  parent.links += child.links;
  parent.hasCode ||= child.hasCode;
  parent.hasTitle ||= child.hasTitle;
  parent.hasCopyright ||= child.hasCopyright;
}

function passageOf(nodes: ChildNode[], inLink: boolean): Region {
  const passage = emptyRegion(null, nodes, 0);
  let linkHash: number | null = null;
  const enter = (node: ChildNode): void => {
    if (isElement(node) && isLink(node)) linkHash = 1;
    // Menus and logos are often pictures.
    const text = node.nodeName === 'img' ? attribute(node as Element, 'alt') || '*' : textOfNode(node);
    if (text === '') return;
    passage.hasCopyright ||= COPYRIGHT.test(text);
    for (let i = 0; i < text.length; i++) {
      const code = text.charCodeAt(i);
      if (code <= 0x20 || code === 0xa0) continue;
      passage.textHash = mix(passage.textHash, code);
      passage.characters++;
      if (linkHash !== null) linkHash = mix(linkHash, code);
      if (linkHash !== null || inLink) passage.linkCharacters++;
    }
  };
  const leave = (element: Element): void => {
    if (linkHash === null || !isLink(element)) return;
    if (linkHash !== 1) passage.linkHashes.push(linkHash);
    linkHash = null;
  };
  walk({ childNodes: nodes } as Element, enter, leave);
  passage.links = passage.linkHashes.length;
  return passage;
}

function isLink(element: Element): boolean {
  return element.tagName === 'a' && attribute(element, 'href') !== undefined;
}

/** Later classes and numbers tend to tell the state of one page, as in `menu level-2 open`. */
function labelOf(element: Element): string {
  const name = attribute(element, 'class')?.match(/\S+/)?.[0] ?? attribute(element, 'id') ?? '';
  return `${element.tagName}.${name.replace(/\d+/g, '')}`;
}

function hashOf(text: string, seed: number): number {
  let hash = mix(seed, 0);
  for (let i = 0; i < text.length; i++) hash = mix(hash, text.charCodeAt(i));
  return hash;
}

/** One step of FNV-1a. */
function mix(hash: number, code: number): number {
  return Math.imul(hash ^ code, 0x1000193);
}
