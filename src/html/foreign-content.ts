import { ATTRIBUTE, type TagReader } from './tag-reader.js';

interface OpenElement {
  nameHash: number;
  namespace: 'svg' | 'math' | 'html';
  /** An integration point or an element in one: start tags inside it are HTML again. */
  holdsHtml: boolean;
  hidesText: boolean;
}

/** Deeper elements are not tracked, which keeps the search for an end tag's element short. */
const MAX_DEPTH = 64;
const SVG_HTML_HOLDERS = new Set(['foreignobject', 'desc', 'title']);
const MATH_HTML_HOLDERS = new Set(['mi', 'mo', 'mn', 'ms', 'mtext']);
const CONTAINER_ROLES = new Set(['plain', 'anchor', 'heading', 'cell', 'template']);
const UNSEEN = new Set(['script', 'style', 'title', 'desc']);

/** The open SVG and MathML elements. Inside them `title`, `style` and `script` hold markup, and CDATA is text. */
export class ForeignContent {
  isOpen = false;
  hidesText = false;
  private readonly open: OpenElement[] = [];

  clear(): void {
    this.closeFrom(0);
  }

  /** Opens `svg` or `math` from HTML. */
  enter(page: Buffer, tag: TagReader): void {
    this.push(page, tag, tag.element.name === 'svg' ? 'svg' : 'math');
  }

  /** Takes a start tag while foreign content is open. Returns false if it is an HTML element after all. */
  takeStartTag(page: Buffer, tag: TagReader): boolean {
    const parent = this.open.at(-1);
    if (!parent) return false;
    if (parent.holdsHtml) {
      const { role, name } = tag.element;
      if (CONTAINER_ROLES.has(role) && name !== 'br' && name !== 'hr') this.push(page, tag, 'html');
      return false;
    }
    const isStyledFont =
      tag.element.name === 'font' && (tag.has(ATTRIBUTE.color) || tag.has(ATTRIBUTE.face) || tag.has(ATTRIBUTE.size));
    if (tag.element.leavesForeignContent || isStyledFont) {
      this.leave();
      return false;
    }
    this.push(page, tag, parent.namespace);
    return true;
  }

  /** Returns false if the end tag closes no foreign element. */
  takeEndTag(page: Buffer, tag: TagReader): boolean {
    const nameHash = hashOfName(page, tag);
    const depth = this.open.findLastIndex((element) => element.nameHash === nameHash);
    if (depth < 0) return false;
    const isForeign = this.open[depth]?.namespace !== 'html';
    this.closeFrom(depth);
    return isForeign;
  }

  /** Closes elements until the current one holds HTML. */
  leave(): void {
    this.closeFrom(this.open.findLastIndex((element) => element.holdsHtml) + 1);
  }

  private push(page: Buffer, tag: TagReader, namespace: OpenElement['namespace']): void {
    if (tag.isSelfClosing || this.open.length === MAX_DEPTH) return;
    const { name } = tag.element;
    this.isOpen = true;
    this.hidesText ||= namespace !== 'html' && UNSEEN.has(name);
    const holdsHtml =
      namespace === 'svg'
        ? SVG_HTML_HOLDERS.has(name)
        : namespace === 'html' || MATH_HTML_HOLDERS.has(name) || isHtmlAnnotation(page, tag);
    this.open.push({ nameHash: hashOfName(page, tag), namespace, holdsHtml, hidesText: this.hidesText });
  }

  private closeFrom(depth: number): void {
    while (this.open.length > depth) this.open.pop();
    this.isOpen = depth > 0;
    this.hidesText = this.open.at(-1)?.hidesText ?? false;
  }
}

function isHtmlAnnotation(page: Buffer, tag: TagReader): boolean {
  if (tag.element.name !== 'annotation-xml' || !tag.has(ATTRIBUTE.encoding)) return false;
  const encoding = page.toString('latin1', tag.valueStart(ATTRIBUTE.encoding), tag.valueEnd(ATTRIBUTE.encoding));
  return /^(?:text\/html|application\/xhtml\+xml)$/i.test(encoding);
}

/** FNV-1a, blind to case. */
function hashOfName(page: Buffer, tag: TagReader): number {
  let hash = 0x811c9dc5 | 0;
  for (let at = tag.nameStart; at < tag.nameEnd; at++)
    hash = Math.imul(hash ^ ((page[at] as number) | 0x20), 0x1000193);
  return hash;
}
