// Office Math (ECMA-376 part 1, 22.1) as TeX. Symbols stay in Unicode, which is how people search for them.
import { type Attributes, prefixed } from './xml-part.js';

interface Node {
  name: string;
  value: string | undefined;
  text: string;
  children: Node[];
}

const table = (entries: Record<string, string>): ReadonlyMap<string, string> => new Map(Object.entries(entries));

const OPERATORS = table({
  ...{ '∑': 'sum', '∏': 'prod', '∐': 'coprod', '⋃': 'bigcup', '⋂': 'bigcap', '⋁': 'bigvee', '⋀': 'bigwedge' },
  ...{ '∫': 'int', '∬': 'iint', '∭': 'iiint', '∮': 'oint' },
});
const ACCENTS = table({
  ...{ '\u0300': 'grave', '\u0301': 'acute', '\u0302': 'hat', '\u0303': 'tilde', '\u0304': 'bar', '\u0305': 'bar' },
  ...{ '\u0306': 'breve', '\u0307': 'dot', '\u0308': 'ddot', '\u030c': 'check', '\u20d7': 'vec', '‾': 'bar' },
  ...{ '⏞': 'overbrace', '⏟': 'underbrace' },
});
const ESCAPES = table({ '\\': '\\backslash ', '^': '\\hat{}', '~': '\\sim ' });
const FUNCTION =
  /^(?:(?:arc)?(?:sin|cos|tan)|(?:sin|cos|tan|cot)h|cot|sec|csc|exp|log|ln|lg|lim|max|min|sup|inf|det|gcd)$/;
const ONE_SYMBOL = /^(?:.|\d+|\\[a-z]+ ?|\\left(?:(?!\\left).)*\\right\\?.)$/u;

const escaped = (text: string): string => text.replace(/[\\^~{}$%#&_]/g, (sign) => ESCAPES.get(sign) ?? `\\${sign}`);
const childOf = (node: Node | undefined, name: string): Node | undefined =>
  node?.children.find((child) => child.name === name);
const allOf = (node: Node, name: string): Node[] => node.children.filter((child) => child.name === name);

/** The properties of `f` are in `fPr`, and so on. A switch with no value is on. */
function propertyOf(node: Node, name: string): string | undefined {
  const property = childOf(childOf(node, `${node.name}Pr`), name);
  return property && (property.value ?? '');
}

const isOn = (node: Node, name: string): boolean => /^(?:|1|on|true)$/.test(propertyOf(node, name) ?? 'off');
const grouped = (tex: string): string => (ONE_SYMBOL.test(tex) ? tex : `{${tex}}`);
const inParentheses = (tex: string): string => (ONE_SYMBOL.test(tex) ? tex : `(${tex})`);

/** A letter right after a command would lengthen its name. */
const joined = (parts: readonly string[]): string =>
  parts.map((tex, at) => (/^\p{L}/u.test(tex) && /\\[a-z]+$/.test(parts[at - 1] ?? '') ? ` ${tex}` : tex)).join('');

function runTex(run: Node): string {
  const text = run.children.map((child) => child.text).join('');
  if (isOn(run, 'nor')) return `\\text{${escaped(text)}}`;
  return FUNCTION.test(text) && propertyOf(run, 'sty') === 'p' ? `\\${text} ` : escaped(text);
}

function delimitedTex(node: Node): string {
  const inner = allOf(node, 'e').map(texOf);
  const fence = (name: string, usual: string): string => escaped(propertyOf(node, name) ?? usual) || '.';
  return `\\left${fence('begChr', '(')}${inner.join(escaped(propertyOf(node, 'sepChr') ?? '|'))}\\right${fence('endChr', ')')}`;
}

function fractionTex(type: string | undefined, above: string, below: string): string {
  if (type === 'lin') return `${inParentheses(above)}/${inParentheses(below)}`;
  return type === 'noBar' ? `{${above} \\atop ${below}}` : `\\frac{${above}}{${below}}`;
}

function markedTex(sign: string, base: string, isAbove: boolean): string {
  const command = ACCENTS.get(sign);
  return command ? `\\${command}{${base}}` : `\\${isAbove ? 'over' : 'under'}set{${escaped(sign)}}{${base}}`;
}

function texOf(node: Node): string {
  const part = (name: string): string => allOf(node, name).map(texOf).join('').trim();
  const script = (sign: string, name: string): string => part(name).replace(/.+/s, (tex) => `${sign}{${tex}}`);
  const scripts = (): string => script('_', 'sub') + script('^', 'sup');
  switch (node.name) {
    case 'r':
      return runTex(node);
    case 'f':
      return fractionTex(propertyOf(node, 'type'), part('num'), part('den'));
    case 'sSup':
    case 'sSub':
    case 'sSubSup':
      return grouped(part('e')) + scripts();
    case 'sPre':
      return `{}${scripts()}${part('e')}`;
    case 'rad':
      return `\\sqrt${part('deg').replace(/.+/s, '[$&]')}{${part('e')}}`;
    case 'nary': {
      const sign = propertyOf(node, 'chr') ?? '∫';
      return `${OPERATORS.has(sign) ? `\\${OPERATORS.get(sign)}` : escaped(sign)}${scripts()} ${part('e')}`;
    }
    case 'd':
      return delimitedTex(node);
    case 'func':
      return `${part('fName')} ${part('e')}`;
    case 'limLow': {
      const limit = part('lim');
      return ACCENTS.has(limit) ? markedTex(limit, part('e'), false) : `${grouped(part('e'))}_{${limit}}`;
    }
    case 'limUpp':
      return `\\overset{${part('lim')}}{${part('e')}}`;
    case 'acc':
      return markedTex(propertyOf(node, 'chr') ?? '\u0302', part('e'), true);
    case 'groupChr':
      return markedTex(propertyOf(node, 'chr') ?? '⏟', part('e'), propertyOf(node, 'pos') === 'top');
    case 'bar':
      return `\\${propertyOf(node, 'pos') === 'top' ? 'over' : 'under'}line{${part('e')}}`;
    case 'm':
      return `\\begin{matrix}${allOf(node, 'mr').map(texOf).join(' \\\\ ')}\\end{matrix}`;
    case 'mr':
      return allOf(node, 'e').map(texOf).join(' & ');
    case 'eqArr':
      // Here an ampersand is a point of alignment.
      return `\\begin{aligned}${allOf(node, 'e').map(texOf).join(' \\\\ ').replaceAll('\\&', '&')}\\end{aligned}`;
    case 'phant':
      return propertyOf(node, 'show') === undefined || isOn(node, 'show') ? part('e') : '';
    case 'del':
      return '';
    default:
      return joined(node.children.map(texOf).filter(Boolean));
  }
}

/** Takes what is inside one `oMath` element. */
export class Formula {
  private node: Node = { name: 'oMath', value: undefined, text: '', children: [] };

  open(name: string, attributes: Attributes): () => void {
    const parent = this.node;
    this.node = { name, value: prefixed(attributes, 'val'), text: '', children: [] };
    parent.children.push(this.node);
    return () => {
      this.node = parent;
    };
  }

  text(text: string, parent: string): void {
    // PowerPoint stores an italic x as 𝑥, and an empty place as a space of no width.
    if (parent === 't')
      this.node.text += text
        .replace(/[\u{1d434}-\u{1d467}\u{1d6e2}-\u{1d714}ℎ]/gu, (letter) => letter.normalize('NFKC'))
        .replaceAll('\u200b', '');
  }

  tex(): string {
    return texOf(this.node).replace(/\s+/g, ' ').trim();
  }
}
