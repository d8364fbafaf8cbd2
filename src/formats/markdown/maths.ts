// Finds the TeX in MathML, in what KaTeX and MathJax have typeset, and in what they have yet to typeset.
import { inBrackets, inParentheses } from '../math/delimiters.js';
import { oneLine, texOfMath } from '../math/tex.js';
import { type Element, isElement } from '../tree/element.js';
import { type Traits, traitsOf } from './class-names.js';

export interface Formula {
  tex: string;
  isDisplayed: boolean;
}

/** The delimiters that both libraries look for in text. Single dollars follow Pandoc's rule, which spares prices. */
const IN_TEXT = new RegExp(
  [
    String.raw`\$\$(.{1,4000}?)\$\$`,
    inBrackets('.'),
    String.raw`(\\begin\{([a-z]+\*?)\}.{1,4000}?\\end\{\4\})`,
    inParentheses('.'),
    String.raw`(?<!\\)\$(?=\S)([^$]{1,300})(?<=\S)\$(?!\d)`,
  ].join('|'),
  'gs',
);
const DELIMITED = /^(?:\$\$(.*)\$\$|\\\[(.*)\\\]|\\\((.*)\\\)|\$(.*)\$)$/s;
const MAX_TEXT_LENGTH = 20_000;

const isMath = ({ tag }: Element): boolean => tag === 'math' || tag.endsWith(':math');
const isTexScript = (element: Element): boolean =>
  element.tag === 'script' && /^math\/(?:tex|mml)/.test(element.attribute('type') ?? '');

/** Undefined for an element that is no formula. One with no TeX is a second form of a formula nearby. */
export function formulaOf(element: Element, traits: Traits): Formula | undefined {
  const { tag } = element;
  if (tag === 'script') return isTexScript(element) ? formulaOfScript(element) : undefined;
  if (isMath(element)) return { tex: texOfMath(element), isDisplayed: isSetApart(element) };
  if (traits.isTypeset) return hasScriptBeside(element) ? { tex: '', isDisplayed: false } : typeset(element);
  if (tag === 'mjx-container' || (traits.isFormula && element.hasClass('katex'))) return typeset(element);
  if (tag === 'img') return formulaOfImage(element, traits);
  const code = tag === 'pre' && element.children.length === 1 ? element.children[0] : element;
  if (isElement(code) && code.tag === 'code' && traitsOf(code).isTexCode) {
    const source = code.text.trim();
    return delimited(source) ?? bare(source, element);
  }
  if (!traits.isFormula || element.children.length > 1 || typeof element.children[0] !== 'string') return undefined;
  const source = element.text.trim();
  const isBare = traits.isDisplayed || /[\\^_]/.test(source);
  return delimited(source) ?? (isBare && !/\$|\\[([]/.test(source) ? bare(source, element) : undefined);
}

function delimited(source: string): Formula | undefined {
  const [, dollars, brackets, parentheses, dollar] = DELIMITED.exec(source) ?? [];
  const tex = dollars ?? brackets ?? parentheses ?? dollar;
  return tex === undefined ? undefined : { tex: oneLine(tex), isDisplayed: (dollars ?? brackets) !== undefined };
}

function bare(source: string, element: Element): Formula {
  return { tex: oneLine(source), isDisplayed: element.isBlock || isSetApart(element) };
}

function isSetApart(element: Element): boolean {
  if (/^(?:block|true)$/.test(element.attribute('display') ?? '')) return true;
  return [element, element.parent].some(
    (each) => each && traitsOf(each).isDisplayed && /math|katex|formula/i.test(each.className),
  );
}

function formulaOfScript(script: Element): Formula | undefined {
  const type = script.attribute('type') ?? '';
  if (type.startsWith('math/mml')) return undefined;
  return { tex: oneLine(script.text.replace(/%? ?<!\[CDATA\[|%? ?\]\]>/g, '')), isDisplayed: type.includes('display') };
}

function formulaOfImage(image: Element, traits: Traits): Formula | undefined {
  const box = image.parent?.tag === 'p' ? image.parent.parent : null;
  const isInBox = box?.tag === 'div' && box.hasClass('math');
  const source = (traits.isFormula || isInBox) && image.attribute('alt')?.trim();
  return source ? (delimited(source) ?? bare(source, isInBox ? box : image)) : undefined;
}

function hasScriptBeside(element: Element): boolean {
  const siblings = element.parent?.children ?? [];
  const at = siblings.length < 2000 ? siblings.indexOf(element) : siblings.length;
  return siblings
    .slice(at + 1, at + 5)
    .some((node) => typeof node !== 'string' && node.tag === 'script' && formulaOf(node, traitsOf(node)));
}

/** What is drawn has its source beside it for screen readers. Failing that, its symbols are better than nothing. */
function typeset(element: Element): Formula {
  const math = element.find(isMath);
  const stated = element.find((inner) => inner.attribute('data-latex'))?.attribute('data-latex');
  const tex = stated ? oneLine(stated) : math ? texOfMath(math) : oneLine(element.text);
  return { tex, isDisplayed: isSetApart(element) || (math !== undefined && isSetApart(math)) };
}

/** Cuts the text of a page that loads MathJax or KaTeX into plain pieces and formulas. */
export function* withFormulas(text: string): Generator<string | Formula> {
  let end = 0;
  for (const match of text.length > MAX_TEXT_LENGTH ? [] : text.matchAll(IN_TEXT)) {
    const [whole, dollars, brackets, environment, , parentheses, dollar] = match;
    const displayed = dollars ?? brackets ?? environment;
    yield text.slice(end, match.index);
    yield { tex: oneLine(displayed ?? parentheses ?? dollar ?? ''), isDisplayed: displayed !== undefined };
    end = match.index + whole.length;
  }
  yield text.slice(end);
}

/**
 * TeX is not escaped. So that a renderer without maths finds no tag, link or fence in it, those are broken by spaces
 * and empty groups, which TeX ignores.
 */
export function inertTex(tex: string): string {
  return tex
    .replace(/<(?=[a-z/!?])|\](?=[(:])/gi, '$& ')
    .replace(/`/g, '\\text{‘}')
    .replace(/^(?=[~#>])|(?<=\\)$/g, '{}');
}
