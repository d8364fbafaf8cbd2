// What the class, id, role and style of an element say of its purpose. The scanner asks once for each value.
import { isHeading, KIND } from './element-table.js';

/** The scanner itself knows the first nine, `control` and `tab`: assembly/html/tree/hints.ts. */
export const HINT = {
  /** Its text is not in the scan's. */
  unread: 1 << 0,
  lineNumber: 1 << 1,
  noteMark: 1 << 2,
  tex: 1 << 3,
  preformatted: 1 << 4,
  hasId: 1 << 5,
  hidden: 1 << 6,
  /** It shows and hides something. */
  toggle: 1 << 7,
  /** A chapter or section of a manual. */
  division: 1 << 8,
  main: 1 << 9,
  /** Named as the text of an article. */
  body: 1 << 10,
  /** It has the role of a menu, a banner, a footer or a dialog. */
  landmark: 1 << 11,
  complementary: 1 << 12,
  menu: 1 << 13,
  /** Named as a sidebar or footer. */
  side: 1 << 14,
  header: 1 << 15,
  /** Advertisements, buttons for sharing, other articles and calls to subscribe. */
  promotion: 1 << 16,
  comments: 1 << 17,
  /** Author, date and tags. */
  byline: 1 << 18,
  caption: 1 << 19,
  consent: 1 << 20,
  contents: 1 << 21,
  /** Buttons and labels that are for using the page, not for reading. */
  control: 1 << 22,
  /** Some part of a set of tabs. With `toggle`, a label. */
  tab: 1 << 23,
  /** What a tab or an accordion shows. */
  panel: 1 << 24,
  /** The signature of a function, or the like. */
  term: 1 << 25,
  /** An admonition or a footnote. */
  note: 1 << 26,
  ariaHidden: 1 << 27,
  /** The name of a listing's language. */
  language: 1 << 28,
  /** The author marked it as not for print or for search. */
  unwanted: 1 << 29,
  /** What a wiki or a generator of manuals wraps its text in. */
  manual: 1 << 30,
  /** The `promotion` that others pay for. */
  advert: 1 << 31,
} as const;

/** `names` are patterns, with white space between them. */
type Rule = [hint: number, names: string];

const anyOf = (names: string): string => `(?:${names.trim().replace(/\s+/g, '|')})`;
const oneOf = (names: string): RegExp => new RegExp(`(?:^| )${anyOf(names)}(?: |$)`);

/** Each new site brings hundreds of names. Few say anything, so one test rules out the others. */
function matcherOf(rules: readonly Rule[]): (name: string) => number {
  const whole = (names: string): RegExp => new RegExp(`^${anyOf(names)}$`);
  const patterns = rules.map(([hint, names]) => ({ hint, pattern: whole(names) }));
  const known = whole(rules.map(([, names]) => names).join(' '));
  return (name) =>
    known.test(name)
      ? patterns.reduce((hints, { hint, pattern }) => (pattern.test(name) ? hints | hint : hints), 0)
      : 0;
}

/** For whole class names, in lower case. */
const hintsOfClassName = matcherOf([
  [HINT.unread, 'katex-html mathjax_preview line-numbers-rows pragmadots ltx_listing_data'],
  // LaTeXML writes a note's mark three times.
  [HINT.unread, 'ltx_note_mark'],
  // What shows only under the pointer.
  [HINT.unread, 'ttc annottext tooltiptext twoslash-popup-container'],
  [HINT.noteMark, 'footnote-ref(?:erence)? footnoteref noteref fnref ltx_tag_note'],
  [HINT.tex, 'math arithmatex mathjax math-tex stemblock'],
  [
    HINT.division,
    `section (?:ref)?sect(?:ion|\\d) simplesect (?:sub)+section chapter refentry appendix preface partintro
      glossdiv bibliodiv level\\d outline(?:-text)?-\\d [a-z]+-level-extent`,
  ],
  [
    HINT.control,
    `sr-only visually-?hidden screen-reader-(?:text|only) element-invisible mw-editsection mw-jump-link
      mw-cite-backlink (?:data-)?footnote-back(?:ref)? headerlink hash-link viewcode-link skip-?(?:link|nav|to)\\S* copy-?(?:button|btn)\\S*
      invalid-feedback ltx_tag_item`,
  ],
  [
    HINT.unwanted,
    'no-?print d-print-none hidden-print robots-nocontent navigation-not-searchable printfooter catlinks',
  ],
  // WordPress's form for comments, which goes even where the comments stay.
  [HINT.unwanted, 'comment-respond'],
  // Gravity Forms' field for catching spam, whose label changes with each request.
  [HINT.unwanted, 'gform_validation_container'],
  // What Drupal adds to a view for printing.
  [HINT.unwanted, 'print-(?:logo|site_name|source_url|links)'],
  [HINT.hidden, 'hidden hide d-none (?:is|tw|u)-hidden only-?print print-?only'],
  [
    HINT.manual,
    `markdown-body mw-parser-output wiki-content rst-content md-content theme-doc-markdown vp-doc td-content
      sl-markdown-content (?:ref)?sect\\d refentry sectionbody docblock`,
  ],
  [HINT.term, 'api-signature'],
  [HINT.language, 'lang language (?:code-?(?:block)?[_-]*)lang(?:uage)?\\S* lang(?:uage)?-(?:label|name|tag|badge)'],
  [HINT.tab | HINT.toggle, 'tabs?[_-]+(?:item|button|label|link|title) tab'],
]);

/** For the words of a class or id, so that `PostShare`, `post-share` and `post__share` are alike. */
const hintsOfWord = matcherOf([
  [HINT.body, '(?:article|entry|post|story|blog|news)_?(?:body|content|text|copy)'],
  [
    HINT.menu,
    `(?:top|side|sub|main|site)?(?:nav|menu)(?:bar|igation|header|footer|box|links|path|row)?s? bread_?crumbs? pagination
      pager paging toolbar tablinks prev next previous languages? toplang`,
  ],
  [HINT.side, '\\w*sidebar\\w* side_bar \\w*footer foot colophon copyright rail widget_area aside'],
  [HINT.header, 'header masthead banner topbar top_bar titlearea'],
  [
    HINT.promotion | HINT.advert,
    'ads? advert\\w* adsense adsbygoogle dfp outbrain taboola werbung anzeige publici\\w+',
  ],
  [
    HINT.promotion,
    `sponsor\\w* promo\\w* share(?!d\\b|point|holder)\\w* sharing social\\w* addthis related\\w* recommend\\w*
      newsletter\\w* subscri\\w+ signup sign_up popular trending most_read read_more more_stories recirc\\w*
      popup modal cta paywall donat\\w+ feedback rating likes? follow ticker readmore read_(?:also|next) also_read more_from
      comparti\\w+ partage\\w* relacionad\\w+ correlat[ie]`,
  ],
  [HINT.comments, 'comments? commentlist kommentare? comm?enta(?:ire|rio)s? commenti disqus respond replies'],
  [
    HINT.byline,
    'byline authors? bio meta metadata dateline date timestamp time published updated tags? categor(?:y|ies) topics posted postinfo',
  ],
  [HINT.caption, '\\w*caption credits? gallery slideshow carousel'],
  [
    HINT.consent,
    'cookies? consent gdpr onetrust cookiebot cookie(?:banner|notice|bar|consent|law)\\w* cmp_?box cc_window',
  ],
  [HINT.contents, 'toc table_?of_?contents on_this_page'],
  [HINT.tab, 'tab(?:list|bed|bar|nav|labels|buttons|headers?)? \\w*tabs'],
  [
    HINT.panel,
    'tab_?(?:panel|pane|content|item)s? tabs_panel? tabbed_block accordion\\w* collaps\\w+ answer faq spoiler expand\\w*',
  ],
  [
    HINT.note,
    'admonition sidebarblock callout note footnotes? references bibliography warning tip alert danger caution',
  ],
]);

const hintsOfRole = matcherOf([
  [HINT.main, 'main'],
  [HINT.landmark, 'navigation banner contentinfo search menu menubar toolbar dialog alertdialog tooltip'],
  [HINT.complementary, 'complementary'],
  [HINT.contents, 'doc-toc'],
  [HINT.tab | HINT.toggle, 'tab'],
  [HINT.tab, 'tablist'],
  [HINT.panel, 'tabpanel'],
  [HINT.noteMark, 'doc-noteref'],
  [HINT.note, 'note doc-footnote doc-endnotes'],
  [HINT.term, 'term'],
]);

const LINE_NUMBER = oneOf(
  'linenos? linenr linenodiv listing_lines ln lnt lines?-?num(?:ber)?s? hljs-ln-numbers blob-num ltx_tag_listingline react-syntax-highlighter-line-number',
);
/** For the classes of a listing's parts. */
const ADDED = oneOf(
  'ins inserted add added addition add-code [\\w-]*(?:diff|line|code|hljs|indicator)-+(?:add|ins)[\\w-]*',
);
const REMOVED = oneOf(
  'del deleted remove removed deletion del-code [\\w-]*(?:diff|line|code|hljs|indicator)-+(?:remov|del)[\\w-]*',
);
const LINE_OF_CODE = oneOf('(?:code-|token-|ec-|cm-|ltx_listing)?line');
const TOKEN = oneOf('token');
// Answers to assembly/html/tree/hints.ts. The first stands beside the character of a line's sign.
const IS_LINE = 1 << 8;
const IS_BADGE = 1;
const IS_RAISED = 2;
const IS_SEPARATOR = 4;
/** Highlighters call the parts of markup "tag". A note in the margin stands amid a line as a badge does. */
const BADGE = oneOf(`\\S*badge\\S* (?!hljs|cm-)\\S+-(?:tag|pill|chip) pill chip signature-attributes http-verb
  (?:side|margin)note fn-text ltx_note_outer ltx_tag_note (?:\\S+-)?cents age decoration`);
const SEPARATOR = oneOf('(?:\\S+-)?(?:sep|separator|divider|spacer)');
const SUPERSCRIPT = oneOf('sup (?:text-?|has-)?superscript');
/** TypeDoc and Scribble set lines with `br` or a table, and no-break spaces. */
const CODE_BLOCK = oneOf('tsd-signature scodeflow');
/** Doxygen, LaTeXML and SyntaxHighlighter write a listing as one of these for each line. */
const BLOCK_LINE = /^(?:ltx_listing)?line$|^line number\d+ index/;
const TEX_CODE = oneOf('language-math');
const RENDERED_MATH = oneOf('mathjax mathjax_(?:chtml|svg|display|svg_display)');
/** Names that tell of a state, of a post's subjects or of Drupal's fields, and utilities of CSS frameworks. */
const NO_PURPOSE =
  /^(?:(?:has|with|without|no|is|not|bg|tag|category|author|format|type|status|topic)[_-](?!(?:bio|box|info|list|links|cloud|name))|(?:no|with|has|without)side|(?:.*-)?tagged-|node-+promoted|(?:two|three)-(?:left-|right-)?sidebars?$|field-+(?:name|type)-(?!.*(?:comment|tags))|.*[:[(]|.*[_-](?:with|has|no)[_-]?side)/i;
/** The facts of a thing are not the byline of a post. */
const FACTS = /^(?:job|vacancy|event|course|recipe|product|property|venue|book|film)s?[_-]/i;
/** Javadoc marks each cell with the tabs that show it. */
const NUMBERED_TAB = /tab\d/i;
const SOCIAL_SUBJECT = /social[_-]?(?:care|work|scien|security|housing|policy|service|welfare|justice|stud)/i;
/** The ends of a box in the content, not of the page. */
const BOX_END = /^(?:card|panel|table|blockquote|item|product|message|box|tile|invoice|order)[_-]*(?:footer|header)/i;
const SHOWN_WHEN_WIDE = oneOf(
  `(?:@?\\w+|min-\\S+):!?(?:tw-)?(?:block|flex|grid|contents|flow-root|list-item|inline\\S*|table\\S*|line-clamp-\\d)!?
    d-\\w\\w-(?!none)\\S+ visible-(?:md|lg)\\S*`,
);
const HIDDEN_WHEN_WIDE = oneOf('(?:sm|md|lg|xl):hidden d-(?:sm|md|lg|xl)-none visible-xs\\S*');
const NOT_DISPLAYED = /(?:^|[\s;])(?:display\s*:\s*none|visibility\s*:\s*hidden)/i;
const UNSELECTABLE = /user-select\s*:\s*none/i;
/** The letters of a hash may spell "ad" or "nav". A size such as 300x250 is no hash. */
const HASH = /(?<![a-z\d])(?![a-z]*\d+x\d)(?:[a-z]{0,3}\d+[a-z][a-z\d]*|[a-f]{2,}\d{3,}[a-f\d]*)(?![a-z\d])/gi;
const WORD = /[A-Z]+[a-z]*|[a-z]+/g;
/** No name that says anything is further in. */
const LONGEST_VALUE = 1000;

function hintsOfEach(names: string, hintsOfOne: (name: string) => number): number {
  let hints = 0;
  for (const name of names.split(' ')) hints |= hintsOfOne(name);
  return hints;
}

function hintsOfName(name: string): number {
  const words =
    name
      .replace(HASH, '')
      .match(WORD)
      ?.map((word) => word.toLowerCase()) ?? [];
  let hints = words.length > 2 ? hintsOfWord(words.join('_')) : 0;
  for (const [at, word] of words.entries())
    hints |= hintsOfWord(word) | (at > 0 ? hintsOfWord(`${words[at - 1]}_${word}`) : 0);
  if (hints === 0 || NO_PURPOSE.test(name) || BOX_END.test(name) || SOCIAL_SUBJECT.test(name)) return 0;
  if (NUMBERED_TAB.test(name)) hints &= ~HINT.tab;
  return FACTS.test(name) ? hints & ~HINT.byline : hints;
}

const hintsOfWords = (names: string): number => hintsOfEach(names, hintsOfName);

function hintsOfClass(value: string, kind: number): number {
  const names = value.toLowerCase();
  // Gitea writes a listing as one of these for each line.
  if (kind === KIND.code) return /\bcode-inner\b/.test(names) ? HINT.preformatted : isTexCode(names) ? HINT.tex : 0;
  if (kind === KIND.preformatted) return /\b(?:linenos?|src-line-numbers)\b|^lines$/.test(names) ? HINT.lineNumber : 0;
  let hints = hintsOfEach(names, hintsOfClassName);
  // Words that stand in for others on a narrow screen. The twin of a block may be in the frame, so a block stays.
  if (kind === KIND.inline && HIDDEN_WHEN_WIDE.test(names)) hints |= HINT.hidden;
  // Rustdoc's "Expand description".
  if (kind === KIND.summary && names === 'hideme') hints |= HINT.control;
  // GitBook has it on every page, for a search to fill in.
  if (kind === KIND.heading1 && names === 'search-results-title') hints |= HINT.hidden;
  if (SHOWN_WHEN_WIDE.test(names)) hints &= ~HINT.hidden;
  if (LINE_NUMBER.test(names) || (kind === KIND.cell && /\bgutter\b/.test(names))) hints |= HINT.lineNumber;
  // Istanbul's column of counts beside a listing.
  if (kind === KIND.cell && names === 'line-coverage quiet') hints |= HINT.unread;
  // coverage.py's remarks on a line.
  if (kind === KIND.inline && /^annotate (?:short|long)$/.test(names)) hints |= HINT.unread;
  // cgit's lines keep their spaces by style alone.
  if (kind === KIND.table && names === 'diff') hints |= HINT.preformatted;
  // MathJax 2 leaves the source beside what it has drawn.
  if (kind !== KIND.custom && RENDERED_MATH.test(names) && /MathJax/.test(value)) hints |= HINT.unread;
  const isBox = kind === KIND.block || kind === KIND.quote;
  // GitHub writes a listing as one cell for each line.
  if (isBox ? BLOCK_LINE.test(names) || isCodeBlock(names) : kind === KIND.cell && /\bblob-code\b/.test(names))
    hints |= HINT.preformatted;
  if (isHeading(kind)) return hints;
  // Highlighters call the parts of code "comment", "tag" and "meta".
  const ignored = kind < KIND.button && /^(?:(?:token|hljs-\S+|cm-\S+)(?: |$)|(?:comment|tag|meta)$)/.test(names);
  return ignored ? hints : hints | hintsOfWords(value);
}

const tidy = (classes: string): string => classes.toLowerCase().replace(/\s+/g, ' ');

/** How a diff writes the lines of a listing that have these classes. */
export function signOf(classes: string): '+' | '-' | '' {
  const names = tidy(classes);
  return ADDED.test(names) ? '+' : REMOVED.test(names) ? '-' : '';
}

/** Prism's `token line` is only what follows the sign in a diff. */
export const isLineOfCode = (classes: string): boolean => LINE_OF_CODE.test(tidy(classes)) && !TOKEN.test(classes);

/** Whether style sets an inline element with these classes apart from the words beside it. */
export const isBadge = (classes: string): boolean => BADGE.test(tidy(classes));

/** Whether a `div` or `blockquote` with these classes is a listing. */
export const isCodeBlock = (classes: string): boolean => CODE_BLOCK.test(tidy(classes));

/** Whether `code` with these classes is a formula, as renderers of Markdown leave it for KaTeX to typeset. */
export const isTexCode = (classes: string): boolean => TEX_CODE.test(tidy(classes));

/** Whether style draws something between two words where an element with these classes is empty. */
export const isSeparator = (classes: string): boolean => SEPARATOR.test(tidy(classes));

/** The names of publishers' tools for text that their style sheets raise. */
export const isSuperscript = (classes: string): boolean => SUPERSCRIPT.test(tidy(classes));

/** Editors raise text by its style. They lower it too, but so do designers who line a label up with its icon. */
export const isRaisedBy = (style: string): boolean => /vertical-align\s*:\s*super/i.test(style);

/** Code that is pasted from an editor is a `div` with such a style. */
export const isCodeStyle = (style: string): boolean =>
  /white-space\s*:\s*pre\s*(?:;|$)/i.test(style) && /mono|consolas|courier|menlo/i.test(style);

function hintsOfStyle(style: string, kind: number): number {
  const hints = (NOT_DISPLAYED.test(style) ? HINT.hidden : 0) | (UNSELECTABLE.test(style) ? HINT.lineNumber : 0);
  return kind === KIND.block && isCodeStyle(style) ? hints | HINT.preformatted : hints;
}

const HINT_SOURCES: ((value: string, kind: number) => number)[] = [
  hintsOfClass,
  hintsOfWords,
  (role) => hintsOfEach(role.toLowerCase(), hintsOfRole),
  hintsOfStyle,
  (ariaHidden) => (ariaHidden === 'true' ? HINT.ariaHidden : 0),
  (itemprop) => (itemprop === 'articleBody' ? HINT.body : /^(?:author|date\w+)$/.test(itemprop) ? HINT.byline : 0),
  (names) => (signOf(names).charCodeAt(0) || 0) | (isLineOfCode(names) ? IS_LINE : 0),
  (names) =>
    (isBadge(names) ? IS_BADGE : 0) | (isSuperscript(names) ? IS_RAISED : 0) | (isSeparator(names) ? IS_SEPARATOR : 0),
  (style) => (isRaisedBy(style) ? IS_RAISED : 0),
];

export function hintsOf(source: number, kind: number, value: string): number {
  return HINT_SOURCES[source]?.(value.slice(0, LONGEST_VALUE).replace(/\s+/g, ' ').trim(), kind) ?? 0;
}
