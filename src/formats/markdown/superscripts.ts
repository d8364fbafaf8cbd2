// Markdown has no raised or lowered text, and without a sign 10 to the 4th would read as 104.
import { isRaisedBy } from '../html/hints.js';
import { raisedFigures } from '../html/wording.js';
import { type Element, isElement, type Node } from '../tree/element.js';
import { type Traits, traitsOf } from './class-names.js';

const LOWERED_DIGITS = '₀₁₂₃₄₅₆₇₈₉';
const MAX_CHARACTERS = 40;
const MOST_SIBLINGS = 2000;
const ORDINAL = /^(?:st|nd|rd|th|e|er|re|ème|o|TM|SM)$/;
const NOTE_LABEL = /^\[?((?:[\p{L}]+ )?[\p{L}\p{N}*†‡§]{1,4})[\])]?$/u;

const isLink = (element: Element): boolean => element.tag === 'a' && element.attribute('href') !== undefined;

export const isRaised = (element: Element): boolean =>
  element.tag === 'sup' ||
  (element.attributes.length > 0 && (traitsOf(element).isSuperscript || isRaisedBy(element.attribute('style') ?? '')));

/** The label and target of a footnote's mark: a short raised link, or one that is marked as such. */
export function noteMarkOf(element: Element, traits: Traits): { label: string; href: string | undefined } | undefined {
  if (element.characters > MAX_CHARACTERS) return undefined;
  const [only] = element.children;
  const isUp = isRaised(element) || (element.children.length === 1 && typeof only === 'object' && isRaised(only));
  if (!isUp && !traits.isNoteMark && element.attribute('role') !== 'doc-noteref') return undefined;
  const link = isLink(element) ? element : element.find(isLink);
  const label = (link || traits.isNoteMark) && NOTE_LABEL.exec(element.text.trim())?.[1];
  return label ? { label, href: link?.attribute('href') } : undefined;
}

/** Figures that need no sign. `ending` is the text before them, and `next` what follows. */
export function figuresOf(element: Element, ending: string, next: Node | undefined): string | undefined {
  const text = element.characters > MAX_CHARACTERS ? '' : element.text;
  if (!/^\d+$/.test(text)) return undefined;
  if (element.tag === 'sub') return text.replace(/\d/g, (digit) => LOWERED_DIGITS.charAt(Number(digit)));
  const siblings = next === '/' || next === '\u2044' ? (element.parent?.children ?? []) : [];
  const below = siblings.length < MOST_SIBLINGS ? siblings[siblings.indexOf(element) + 2] : undefined;
  const after = (typeof next === 'string' ? next : '') + (isElement(below) ? `<${below.tag}>${below.text}` : '');
  return raisedFigures(text, ending, after);
}

/** What stands before and after the content of a `sup` or `sub`. `before` and `after` are the characters around it. */
export function signsAround(element: Element, before: string, after: string): [string, string] {
  // Some pages set whole remarks in small type this way.
  if (element.characters > MAX_CHARACTERS) return [' ', ' '];
  const text = element.text.trim();
  const isOrdinal = ORDINAL.test(text) && (/\d/.test(before) || text.endsWith('M'));
  if (!/^[\p{L}\p{N}+−(-]/u.test(text) || isOrdinal) return ['', ''];
  // A word that stands alone is no power.
  if (before.trim() === '' && after.trim() === '' && /^\p{L}{3}/u.test(text)) return ['', ''];
  const sign = element.tag === 'sub' ? '_' : '^';
  const isOneToken = /^(?:[+−-]?[\p{L}\p{N}.]*[+−-]?|\(.*\))$/u.test(text) && !/[\p{L}\p{N}]/u.test(after);
  return isOneToken ? [sign, ''] : [`${sign}(`, ')'];
}
