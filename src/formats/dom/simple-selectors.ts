// What each tag, attribute and pseudo-class test means in jsoup's dialect.
import { compileJavaRegex } from '../java-regex/java-regex.js';
import type { Element } from './parse.js';
import { type Filter, where } from './selector-filters.js';
import { collapseSpace, dataOf, ownTextOf, textOf, wholeOwnTextOf, wholeTextOf } from './text.js';
import { attributeName, attributeOf, attributeReader, hasTag, isElement, type Place, placeOf } from './tree.js';

/** `prefix` is `*` for any prefix or none, and `name` is `*` for any name. */
export function byTag(prefix: string | null, name: string): Filter {
  const local = name.toLowerCase();
  const start = prefix && prefix !== '*' ? `${prefix.toLowerCase()}:` : '';
  if (local === '*') return where(({ tagName }) => tagName.toLowerCase().startsWith(start));
  if (prefix !== '*') return where((element) => hasTag(element, start + local));
  return where((element) => hasTag(element, local) || element.tagName.toLowerCase().endsWith(`:${local}`));
}

export function byId(id: string): Filter {
  return where((element) => attributeOf(element, 'id') === id);
}

export function byClass(name: string): Filter {
  const wanted = name.toLowerCase();
  return where((element) => attributeOf(element, 'class')?.toLowerCase().split(/\s+/).includes(wanted) ?? false);
}

export function byAttributePrefix(prefix: string): Filter {
  const start = prefix.toLowerCase();
  return where(({ attrs }) => attrs.some((attribute) => attributeName(attribute).toLowerCase().startsWith(start)));
}

const COMPARISONS = {
  '=': (value, wanted) => value.trim() === wanted.trim(),
  '!=': (value, wanted) => value.trim() !== wanted.trim(),
  '^=': (value, wanted) => wanted !== '' && value.startsWith(wanted),
  '$=': (value, wanted) => wanted !== '' && value.endsWith(wanted),
  '*=': (value, wanted) => wanted !== '' && value.includes(wanted),
  '|=': (value, wanted) => value === wanted || value.startsWith(`${wanted}-`),
} satisfies Record<string, (value: string, wanted: string) => boolean>;

export type Operator = keyof typeof COMPARISONS | '~=';

export function byAttribute(name: string, operator?: Operator, operand = ''): Filter {
  const read = attributeReader(name);
  const test = operator ? valueTest(operator, operand) : () => true;
  return where((element, baseUrl) => {
    const value = read(element, baseUrl) ?? (operator === '!=' ? '' : undefined);
    return value !== undefined && test(value);
  });
}

function valueTest(operator: Operator, operand: string): (value: string) => boolean {
  if (operator === '~=') {
    const regex = compileJavaRegex(operand);
    return (value) => regex.test(value);
  }
  const wanted = operand.toLowerCase();
  return (value) => COMPARISONS[operator](value.toLowerCase(), wanted);
}

const byPlace = (test: (place: Place) => boolean) => where((element) => test(placeOf(element)));

const PLAIN_PSEUDO_CLASSES: Record<string, () => Filter> = {
  root: () => where(({ parentNode }) => !parentNode || !isElement(parentNode)),
  empty: () => where(({ childNodes }) => childNodes.every((node) => node.nodeName === '#comment')),
  'first-child': () => byPlace(({ index }) => index === 0),
  'last-child': () => byPlace(({ index, count }) => index === count - 1),
  'only-child': () => byPlace(({ count }) => count === 1),
  'first-of-type': () => byPlace(({ indexOfType }) => indexOfType === 0),
  'last-of-type': () => byPlace(({ indexOfType, countOfType }) => indexOfType === countOfType - 1),
  'only-of-type': () => byPlace(({ countOfType }) => countOfType === 1),
};

const PSEUDO_FUNCTIONS: Record<string, (argument: string) => Filter> = {
  eq: (argument) => byIndex(argument, (index, bound) => index === bound),
  lt: (argument) => byIndex(argument, (index, bound) => index < bound),
  gt: (argument) => byIndex(argument, (index, bound) => index > bound),
  'nth-child': (argument) => byFormula(argument, ({ index }) => index + 1),
  'nth-last-child': (argument) => byFormula(argument, ({ index, count }) => count - index),
  'nth-of-type': (argument) => byFormula(argument, ({ indexOfType }) => indexOfType + 1),
  'nth-last-of-type': (argument) => byFormula(argument, (place) => place.countOfType - place.indexOfType),
  contains: (argument) => containing(textOf, collapseSpace(argument), 'any case'),
  containsown: (argument) => containing(ownTextOf, collapseSpace(argument), 'any case'),
  containsdata: (argument) => containing(dataOf, argument, 'any case'),
  containswholetext: (argument) => containing(wholeTextOf, argument, 'exact'),
  containswholeowntext: (argument) => containing(wholeOwnTextOf, argument, 'exact'),
  matches: (argument) => matching(textOf, argument),
  matchesown: (argument) => matching(ownTextOf, argument),
  matcheswholetext: (argument) => matching(wholeTextOf, argument),
  matcheswholeowntext: (argument) => matching(wholeOwnTextOf, argument),
};

/** `argument` is what stands between the parentheses, as written, or null when there are none. */
export function byPseudoClass(name: string, argument: string | null): Filter {
  const key = name.toLowerCase();
  const plain = Object.hasOwn(PLAIN_PSEUDO_CLASSES, key) ? PLAIN_PSEUDO_CLASSES[key] : undefined;
  const withArgument = Object.hasOwn(PSEUDO_FUNCTIONS, key) ? PSEUDO_FUNCTIONS[key] : undefined;
  if (plain && argument === null) return plain();
  if (withArgument && argument) return withArgument(argument);
  if (plain || withArgument) throw new SyntaxError(`:${name} ${plain ? 'takes no' : 'needs an'} argument`);
  throw new SyntaxError(`:${name} is not a known pseudo-class`);
}

function byIndex(argument: string, test: (index: number, bound: number) => boolean): Filter {
  if (!/^\d+$/.test(argument.trim())) throw new SyntaxError(`"${argument}" is not a position`);
  const bound = Number(argument);
  return byPlace(({ index }) => test(index, bound));
}

/** The An+B notation of CSS Syntax 3, section 6. */
function byFormula(argument: string, positionOf: (place: Place) => number): Filter {
  const formula = argument
    .toLowerCase()
    .replace(/\s+/g, '')
    .replace(/^odd$/, '2n+1')
    .replace(/^even$/, '2n');
  const match = /^(?:([+-]?)(\d*)n([+-]\d+)?|([+-]?\d+))$/.exec(formula);
  if (!match) throw new SyntaxError(`"${argument}" is not of the form An+B`);
  const stride = match[4] ? 0 : Number(`${match[1]}${match[2] || 1}`);
  const offset = Number(match[4] ?? match[3] ?? 0);
  return byPlace((place) => {
    const distance = positionOf(place) - offset;
    return stride === 0 ? distance === 0 : distance % stride === 0 && distance / stride >= 0;
  });
}

function containing(read: (element: Element) => string, argument: string, letters: 'exact' | 'any case'): Filter {
  const fold = (text: string) => (letters === 'exact' ? text : text.toLowerCase());
  const wanted = fold(argument.replace(/\\(.)/gs, '$1'));
  return where((element) => fold(read(element)).includes(wanted));
}

function matching(read: (element: Element) => string, pattern: string): Filter {
  const regex = compileJavaRegex(pattern);
  return where((element) => regex.test(read(element)));
}
