// Code, controls and decoration: what a reader of the page does not read.
import { endsInInstruction, isIcon, isSoldOut, namesOperation, offersPrices } from '../html/control-words.js';
import type { Element } from '../tree/element.js';
import type { Traits } from './class-names.js';

const UNREAD_TAGS = new Set(
  'title script style svg iframe noembed noframes datalist textarea audio video rp rt rtc'.split(' '),
);
const PERMALINK = /^(?:[¶§#🔗◆⚓\u200b]|↩[\ufe0e\ufe0f]?\d*)$/u;
const LONGEST_ICON = 200;
const UNSELECTABLE = /user-select: ?none/;

export function isUnread(element: Element, traits: Traits): boolean {
  const { tag } = element;
  if (UNREAD_TAGS.has(tag)) return true;
  if (tag === 'select') return !offersPrices(element.text);
  if (tag === 'template') return element.attribute('shadowrootmode') === undefined;
  if (tag === 'button') return !isReadButton(element, traits);
  if (element.attributes.length === 0) return false;
  if (traits.isBackLink || (tag === 'a' && isPermalink(element))) return true;
  if (traits.isLineNumber && holdsOnlyFigures(element)) return true;
  if (element.attribute('aria-hidden') !== 'true' || element.isBlock || element.listings > 0) return false;
  // What is drawn of a formula, beside its source.
  const siblings = element.parent?.children ?? [];
  if (siblings.length < 5 && element.parent?.find(({ tag }) => tag === 'math')) return true;
  return element.characters < LONGEST_ICON ? isIcon(element.text) : holdsOnlyFigures(element);
}

/** In a listing, a number that cannot be selected is a line's number, whatever its class. */
export function isUnselectableNumber(element: Element): boolean {
  return UNSELECTABLE.test(element.attribute('style') ?? '') && holdsOnlyFigures(element);
}

/** `<pre class="line-numbers">` asks for numbers, and what it holds is code. */
function holdsOnlyFigures(element: Element): boolean {
  const { tag, listings } = element;
  if (tag === 'code' || (tag === 'pre' && element.parent?.tag !== 'td')) return false;
  return (listings === 0 || tag === 'td') && /^[\d\s]*$/.test(element.text);
}

/** The button of an accordion is its question, and that of a tab is its label. */
function isReadButton(button: Element, traits: Traits): boolean {
  if (button.headings > 0 || /^(?:h\d|dt|th|summary)$/.test(button.parent?.tag ?? '')) return true;
  if (isInSentence(button) || isZoom(button) || button.parent?.hasClass('tab')) return true;
  if (isEntry(button) || isSoldOut(button.text)) return true;
  if (button.attribute('aria-haspopup') !== undefined) return false;
  const opens =
    button.attribute('aria-expanded') ?? button.attribute(':aria-expanded') ?? button.attribute('aria-controls');
  const toggles = button.attribute('data-toggle') ?? button.attribute('data-bs-toggle');
  if (opens !== undefined || toggles === 'collapse' || button.attribute('role') === 'tab') return true;
  return traits.isDisclosure || /[?？؟]\s*$/.test(button.text);
}

function isEntry(button: Element): boolean {
  const cell = button.parent;
  const cells = cell?.tag === 'td' && cell.parent && cell.parent.children.length < 40 ? cell.parent.elements : [];
  if (cells.length > 1 && cells[0] === cell) return true;
  return button.find(({ tag }) => tag === 'p') !== undefined || namesOperation(button.text);
}

/** A picture that a click enlarges, where an icon would be a drawing. */
function isZoom(button: Element): boolean {
  const image = button.text.trim() === '' ? button.find(({ tag }) => tag === 'img') : undefined;
  return (
    image !== undefined &&
    /\.(?:jpe?g|png|webp|avif)\b/i.test(image.attribute('src') ?? '') &&
    !/icon/i.test(`${image.className} ${image.attribute('src')}`)
  );
}

function isInSentence(button: Element): boolean {
  const nodes = button.parent?.tag === 'p' ? button.parent.children : [];
  const before = nodes.at(-2);
  if (nodes.at(-1) === button && typeof before === 'string') return endsInInstruction(before.slice(-40));
  return (
    nodes.length > 2 &&
    nodes[0] !== button &&
    nodes.at(-1) !== button &&
    [nodes[0], nodes.at(-1)].every((node) => typeof node !== 'string' || node.trim() !== '')
  );
}

function isPermalink(link: Element): boolean {
  if (link.characters > 20 || !link.attribute('href')?.includes('#')) return false;
  const text = link.text.trim();
  return (text.length < 5 && PERMALINK.test(text)) || (text === 'Permalink' && link.attributes.length > 2);
}
