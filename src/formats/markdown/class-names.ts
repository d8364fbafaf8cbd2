// What class names tell. HTML has no elements for these things, and generators agree only loosely on their names.
import { isBadge, isCodeBlock, isLineOfCode, isSeparator, isSuperscript, isTexCode, signOf } from '../html/hints.js';

const KINDS =
  'note|tip|hint|info|information|important|warning|warn|caution|danger|attention|error|success|seealso|example|question|abstract|bug|failure|deprecated|todo';
const BOXES =
  'admonition(?:block)?|callout|alert|notice|notecard|custom-block|starlight-aside|book-hint|information-macro|(?:mw-)?message-?box';

/** Finds one whole name in a class attribute. */
const named = (names: string): RegExp => new RegExp(`(?:^|\\s)(?:${names})(?=\\s|$)`, 'i');

const TESTS = {
  /** Only where the element holds nothing but figures. */
  isLineNumber: /lines?-?n(?:um|o)|gutter|(?:^|[\s-])(?:lnt?|gl|blob-num|nums)(?=[\s-]|$)/i,
  isCodeCell: named('(?:blob|lines|hljs-ln|crayon|rouge)-code|code|line-?content'),
  isLanguageLabel: named('(?:code-?(?:block-?)?)?lang(?:uage)?(?:-?(?:name|label|badge|tag))?|sr-only'),
  isFormula: named('math|arithmatex|latex|tex|katex|math-(?:inline|display|block)|formula(?:Inl|Dsp)'),
  isDisplayed: /display|formulaDsp|math-block/i,
  /** MathJax 2 keeps the source in a script beside these. */
  isTypeset: named('MathJax(?:_(?:Preview|Display|SVG|SVG_Display|CHTML))?|MJXc-display'),
  /** Asciidoctor draws a task's box with Font Awesome. */
  isBoxIcon: named('fa-(?:check-)?square-o'),
  isDisclosure: /accordion|collaps|faq|question|disclosure/i,
  isNoteMark: /footnote-?(?:ref|anchor)|noteref|ltx_tag_note/i,
  isBackLink: /footnote-?back|reversefootnote|cite-backlink|fn-backref/i,
  /** Sphinx sets signatures in a code font by style alone. */
  isSignature: named('sig'),
  isHeaderCell: named('table-header'),
  /** Doxygen and LaTeXML write a listing as a `div` of lines. */
  isFragment: named('fragment|ltx_listing'),
};
const ADMONITION = named(
  `(?:[a-z]+-)*(?:${BOXES})(?:-+(?:${KINDS}))?|note|tip|hint|warning|warn|caution|danger|important|attention`,
);
const KIND = new RegExp(`(?:^|[\\s_-])(${KINDS})(?=\\s|$)`, 'i');
const LANGUAGE =
  /(?:^|\s)(?:language-|lang-|ltx_lst_language_|highlight-(?:source-)?|sourceCode\s+|src\s+src-|brush:\s?|^highlight (?=\w+$))([\w+#-]+)/;

export type Traits = Record<keyof typeof TESTS, boolean> & {
  isAdmonition: boolean;
  isBadge: boolean;
  isCodeBlock: boolean;
  isLine: boolean;
  isSeparator: boolean;
  isSuperscript: boolean;
  isTexCode: boolean;
  /** Such as `warning`, in lower case. */
  kind: string | undefined;
  language: string | undefined;
  sign: ReturnType<typeof signOf>;
};

const MOST_KEPT = 5000;
const MAX_CLASS_LENGTH = 400;
const known = new Map<string, Traits>();

/** A site has few different class attributes, so each is judged once. */
export function traitsOf({ className }: { className: string }): Traits {
  if (className === '') return NO_TRAITS;
  let traits = known.get(className);
  if (!traits) {
    if (known.size >= MOST_KEPT) known.clear();
    // A slice of a page would keep all of that page in memory.
    const copy = Buffer.from(className.slice(0, MAX_CLASS_LENGTH)).toString();
    traits = judge(copy);
    known.set(copy, traits);
  }
  return traits;
}

function judge(className: string): Traits {
  return Object.fromEntries([
    ...Object.entries(TESTS).map(([trait, test]) => [trait, test.test(className)]),
    ['isAdmonition', ADMONITION.test(className)],
    ['isBadge', isBadge(className)],
    ['isCodeBlock', isCodeBlock(className)],
    ['isLine', isLineOfCode(className)],
    ['isSeparator', isSeparator(className)],
    ['isSuperscript', isSuperscript(className)],
    ['isTexCode', isTexCode(className)],
    ['kind', KIND.exec(className)?.[1]?.toLowerCase()],
    ['language', LANGUAGE.exec(className)?.[1]],
    ['sign', signOf(className)],
  ]) as Traits;
}

const NO_TRAITS = judge('');
