import { type Element, isElement, type Node } from '../tree/element.js';
import { Addresses } from './addresses.js';
import type { Traits } from './class-names.js';
import { Flow } from './flow.js';
import { addressOfImage } from './images.js';
import { flagged, linked, PLAIN, type Style, withoutInvisible } from './inline.js';
import { type Formula, inertTex, withFormulas } from './maths.js';
import { standApart } from './neighbours.js';
import { figuresOf, isRaised, noteMarkOf, signsAround } from './superscripts.js';

export interface PageFacts {
  /** What relative addresses start from. */
  baseUrl: string;
  /** Whether the page loads MathJax or KaTeX. It is asked only of pages with a dollar sign or backslash. */
  typesetsMaths?: (() => boolean) | undefined;
}

const flagOf = (flag: Exclude<keyof Style, 'href'>, tags: string) => tags.split(' ').map((tag) => [tag, flag] as const);
const STYLE_FLAGS = new Map([
  ...flagOf('isStrong', 'b strong'),
  ...flagOf('isEmphasised', 'i em cite dfn var'),
  ...flagOf('isDeleted', 's del strike'),
  ...flagOf('isCode', 'code kbd samp tt'),
]);

const ENDS_WORD = /[\p{L}\p{N}]$/u;
const STARTS_WORD = /^[\p{L}\p{N}]/u;

/** As the cents of a price do that have their point. */
const goesOnNumber = (node: Node | undefined): boolean => typeof node === 'string' && /^[.,]\d/.test(node);

/** Writes text and the elements that stand in a line. */
export abstract class TextWriter {
  protected flow = new Flow('blocks');
  protected style: Style = PLAIN;
  /** An id that has been passed with no text since, and so leads to whatever comes next. */
  protected anchor: string | undefined;
  protected isInItem = false;
  private readonly addresses: Addresses;
  private typesetsMaths: boolean | undefined;
  private lastImage = '';

  constructor(private readonly page: PageFacts) {
    this.addresses = new Addresses(page.baseUrl);
  }

  protected abstract writeElement(element: Element, next: Node | undefined): void;

  protected writeNodes(nodes: readonly Node[]): void {
    for (let at = 0; at < nodes.length; at++) {
      const node = nodes[at] as Node;
      if (isElement(node)) {
        const next = at + 1 < nodes.length ? nodes[at + 1] : undefined;
        this.writeElement(node, next);
        if (isElement(next) && !this.style.isCode && standApart(this.flow.line.end, node, next))
          this.flow.line.addSpace();
      } else if (this.mayHoldFormulas(node)) {
        for (const piece of withFormulas(node)) {
          if (typeof piece === 'string') this.writeText(piece);
          else this.writeFormula(piece);
        }
      } else this.writeText(node);
    }
  }

  protected writeText(text: string, style = this.style): void {
    if (!this.flow.line.addText(text, this.withinBudget(style))) return;
    this.anchor = undefined;
    this.lastImage = '';
  }

  protected writeStyled(element: Element, style: Style): void {
    const outer = this.style;
    this.style = style;
    this.writeNodes(element.children);
    this.style = outer;
  }

  protected writeFormula({ tex: written, isDisplayed }: Formula): void {
    const tex = inertTex(withoutInvisible(written).trim());
    if (tex === '') return;
    this.anchor = undefined;
    if (isDisplayed && this.flow.holds === 'blocks') this.flow.add({ markdown: `$$\n${tex}\n$$` });
    else this.flow.line.addFormula(tex, this.withinBudget(this.style));
  }

  protected writeInline(element: Element, traits: Traits, next: Node | undefined): void {
    const { tag } = element;
    const isUp = isRaised(element);
    const mark = (tag === 'a' || isUp || traits.isNoteMark) && noteMarkOf(element, traits);
    if (mark) this.writeText(` [${mark.label}]`, { ...PLAIN, href: this.addresses.resolve(mark.href) });
    else if (tag === 'a') {
      this.writeStyled(element, linked(this.style, this.addresses.resolve(element.attribute('href'))));
    } else if (tag === 'br') this.flow.breakLine();
    else if (tag === 'img') this.writeImage(element);
    else if (tag === 'input') this.writeCheckbox(element);
    else if (traits.isBoxIcon && element.characters === 0) this.tickItem(/check/.test(element.className));
    else if (isUp || tag === 'sub') this.writeScript(element, next);
    else if (tag === 'button' || tag === 'option') {
      this.flow.line.addSpace();
      this.writeNodes(element.children);
      this.flow.line.addSpace();
    } else {
      const flag = STYLE_FLAGS.get(tag);
      this.writeStyled(element, flag ? flagged(this.style, flag) : this.style);
    }
  }

  protected writeBadge(badge: Element, traits: Traits, next: Node | undefined): void {
    if (ENDS_WORD.test(this.flow.line.end) && !goesOnNumber(badge.children[0])) this.flow.line.addSpace();
    this.writeInline(badge, traits, next);
    if (isElement(next) || STARTS_WORD.test(next ?? '')) this.flow.line.addSpace();
  }

  private mayHoldFormulas(text: string): boolean {
    if (this.typesetsMaths === false || this.style.isCode || !(text.includes('$') || text.includes('\\'))) return false;
    this.typesetsMaths ??= this.page.typesetsMaths?.() ?? false;
    return this.typesetsMaths;
  }

  private withinBudget(style: Style): Style {
    return style.href === '' || this.addresses.spend(style.href) ? style : { ...style, href: '' };
  }

  private writeImage(image: Element): void {
    const alt = image.attribute('alt') ?? '';
    const url = this.addresses.resolve(addressOfImage(image));
    if (url === '' || !this.addresses.spend(url)) this.writeText(alt);
    // A lazy image has a twin for browsers without scripts.
    else if (url !== this.lastImage || image.parent?.tag !== 'noscript') {
      this.flow.line.addImage(url, alt, this.withinBudget(this.style));
      this.lastImage = url;
    }
  }

  private tickItem(isTicked: boolean): void {
    if (this.isInItem && this.flow.isEmpty) this.flow.isTicked = isTicked;
  }

  private writeCheckbox(input: Element): void {
    if (input.attribute('type')?.toLowerCase() !== 'checkbox') return;
    const isTicked = input.attribute('checked') !== undefined;
    if (this.isInItem && this.flow.isEmpty) this.flow.isTicked = isTicked;
    // Other boxes are controls, unless they cannot be changed.
    else if (input.attribute('disabled') !== undefined) this.writeText(isTicked ? '☑ ' : '☐ ');
  }

  private writeScript(element: Element, next: Node | undefined): void {
    const digits = figuresOf(element, this.flow.line.ending, next);
    const after = (isElement(next) ? next.text : (next ?? '')).charAt(0);
    const [opening, closing] = digits ? [digits, ''] : signsAround(element, this.flow.line.end, after);
    this.writeText(opening);
    if (!digits) this.writeNodes(element.children);
    this.writeText(closing);
  }
}
