// The open SVG and MathML elements. Inside them `title`, `style` and `script` hold markup, and CDATA is text.
import { LOWER_CASE, spells } from '../ascii';
import { Attribute } from './attributes';
import { IS_UNTRACKED, LEAVES_FOREIGN_CONTENT, Role } from './elements';
import * as tag from './tag';

enum Namespace {
  Html,
  Svg,
  Math,
}

class OpenElement {
  nameHash: u32 = 0;
  space: Namespace = Namespace.Html;
  /** An integration point or an element in one: start tags inside it are HTML again. */
  holdsHtml: bool = false;
  hidesText: bool = false;
}

/** Deeper elements are not tracked, which keeps the search for an end tag's element short. */
const MAX_DEPTH: i32 = 64;
const OPEN_ELEMENT_BYTES: i32 = 12;
const OPEN_ELEMENTS: usize = memory.data(MAX_DEPTH * OPEN_ELEMENT_BYTES, 4);

export let hidesText = false;
let depth: i32 = 0;

export function isOpen(): bool {
  return depth > 0;
}

export function clear(): void {
  closeFrom(0);
}

/** Opens `svg` or `math` from HTML. */
export function enter(): void {
  push(tag.role() === Role.Svg ? Namespace.Svg : Namespace.Math);
}

/** Takes a start tag while foreign content is open. Returns false if it is an HTML element after all. */
export function takeStartTag(): bool {
  const parent = openAt(depth - 1);
  if (parent.holdsHtml) {
    if (!tag.is(IS_UNTRACKED)) push(Namespace.Html);
    return false;
  }
  if (tag.is(LEAVES_FOREIGN_CONTENT) || (tag.role() === Role.Font && tag.has(Attribute.FontStyle))) {
    leave();
    return false;
  }
  push(parent.space);
  return true;
}

/** Returns false if the end tag closes no foreign element. */
export function takeEndTag(): bool {
  const nameHash = hashOfName();
  let level = depth - 1;
  while (level >= 0 && openAt(level).nameHash !== nameHash) level--;
  if (level < 0) return false;
  closeFrom(level);
  return openAt(level).space !== Namespace.Html;
}

/** Closes elements until the current one holds HTML. */
export function leave(): void {
  let level = depth;
  while (level > 0 && !openAt(level - 1).holdsHtml) level--;
  closeFrom(level);
}

function openAt(level: i32): OpenElement {
  return changetype<OpenElement>(OPEN_ELEMENTS + level * OPEN_ELEMENT_BYTES);
}

function push(space: Namespace): void {
  if (tag.isSelfClosing || depth === MAX_DEPTH) return;
  const role = tag.role();
  const describes = role === Role.Title || role === Role.Description;
  if (space !== Namespace.Html && (describes || role === Role.Script || role === Role.Style)) hidesText = true;
  const opened = openAt(depth++);
  opened.nameHash = hashOfName();
  opened.space = space;
  opened.hidesText = hidesText;
  opened.holdsHtml =
    space === Namespace.Svg
      ? describes || role === Role.ForeignObject
      : space === Namespace.Html || role === Role.MathText || isHtmlAnnotation();
}

function closeFrom(level: i32): void {
  depth = level;
  hidesText = level > 0 && openAt(level - 1).hidesText;
}

function isHtmlAnnotation(): bool {
  if (tag.role() !== Role.Annotation || !tag.has(Attribute.Encoding)) return false;
  return hasEncoding('text/html') || hasEncoding('application/xhtml+xml');
}

function hasEncoding(encoding: string): bool {
  const start = tag.valueStart(Attribute.Encoding);
  return tag.valueEnd(Attribute.Encoding) - start === usize(encoding.length) && spells(start, encoding);
}

/** FNV-1a, blind to case. */
function hashOfName(): u32 {
  let hash: u32 = 0x811c9dc5;
  for (let at = tag.nameStart; at < tag.nameEnd; at++) hash = (hash ^ (load<u8>(at) | LOWER_CASE)) * 0x1000193;
  return hash;
}
