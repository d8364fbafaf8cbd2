// What the class, id, role and style of an element say of its purpose. The scanner asks once for each value.
import { isHeading, KIND } from './element-table.js';

/** The scanner itself knows the first nine: assembly/html/tree/hints.ts. */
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

type Rule = [hint: number, pattern: RegExp];

const oneOf = (names: string): RegExp => new RegExp(`(?:^| )(?:${names.trim().replace(/\s+/g, '|')})(?: |$)`);

/** For whole class names, in lower case. */
const CLASS_RULES: Rule[] = [
  [HINT.unread, oneOf('katex-html mathjax_preview line-numbers-rows ttc')],
  [HINT.noteMark, oneOf('footnote-ref(?:erence)? footnoteref noteref fnref')],
  [HINT.tex, oneOf('math arithmatex mathjax math-tex stemblock')],
  [
    HINT.division,
    oneOf(`section (?:ref)?sect(?:ion|\\d) simplesect (?:sub)+section chapter refentry appendix preface partintro
      glossdiv bibliodiv level\\d [a-z]+-level-extent`),
  ],
  [
    HINT.control,
    oneOf(`sr-only visually-?hidden screen-reader-(?:text|only) element-invisible mw-editsection mw-jump-link
      mw-cite-backlink (?:data-)?footnote-back(?:ref)? headerlink hash-link viewcode-link skip-?(?:link|nav|to)\\S* copy-?(?:button|btn)\\S*`),
  ],
  [
    HINT.unwanted,
    oneOf('no-?print d-print-none hidden-print robots-nocontent navigation-not-searchable printfooter catlinks'),
  ],
  [HINT.hidden, oneOf('hidden hide d-none is-hidden')],
  [
    HINT.manual,
    oneOf(`markdown-body mw-parser-output wiki-content rst-content md-content theme-doc-markdown vp-doc td-content
      sl-markdown-content (?:ref)?sect\\d refentry sectionbody docblock`),
  ],
  [HINT.term, oneOf('api-signature')],
  [
    HINT.language,
    oneOf('lang language (?:code-?(?:block)?[_-]*)lang(?:uage)?\\S* lang(?:uage)?-(?:label|name|tag|badge)'),
  ],
  [HINT.tab, oneOf('tabs?[_-]+(?:item|button|label|link|title) tab')],
];

/** For the words of a class or id, so that `PostShare`, `post-share` and `post__share` are alike. */
const WORD_RULES: Rule[] = [
  [HINT.body, oneOf(`(?:article|entry|post|story|blog|news)_?(?:body|content|text|copy)`)],
  [
    HINT.menu,
    oneOf(`(?:top|side|sub|main|site)?(?:nav|menu)(?:bar|igation|header|footer|box|links|path|row)?s? bread_?crumbs? pagination
      pager paging toolbar tablinks prev next previous languages? toplang`),
  ],
  [HINT.side, oneOf('\\w*sidebar\\w* side_bar \\w*footer foot colophon copyright rail widget_area aside')],
  [HINT.header, oneOf('header masthead banner topbar top_bar titlearea')],
  [
    HINT.promotion | HINT.advert,
    oneOf('ads? advert\\w* adsense adsbygoogle dfp outbrain taboola werbung anzeige publici\\w+'),
  ],
  [
    HINT.promotion,
    oneOf(`sponsor\\w* promo\\w* share(?!d\\b|point|holder)\\w* sharing social\\w* addthis related\\w* recommend\\w*
      newsletter\\w* subscri\\w+ signup sign_up popular trending most_read read_more more_stories recirc\\w*
      popup modal cta paywall donat\\w+ feedback rating likes? follow ticker readmore read_(?:also|next) also_read more_from
      comparti\\w+ partage\\w* relacionad\\w+ correlat[ie]`),
  ],
  [HINT.comments, oneOf('comments? commentlist kommentare? comm?enta(?:ire|rio)s? commenti disqus respond replies')],
  [
    HINT.byline,
    oneOf(
      'byline authors? bio meta metadata dateline date timestamp time published updated tags? categor(?:y|ies) topics posted postinfo',
    ),
  ],
  [HINT.caption, oneOf('\\w*caption credits? gallery slideshow carousel')],
  [
    HINT.consent,
    oneOf('cookies? consent gdpr onetrust cookiebot cookie(?:banner|notice|bar|consent|law)\\w* cmp_?box cc_window'),
  ],
  [HINT.contents, oneOf('toc table_?of_?contents on_this_page')],
  [
    HINT.panel,
    oneOf('tab_?(?:panel|pane|content|item)s? tabbed_block accordion\\w* collaps\\w+ answer faq spoiler expand\\w*'),
  ],
  [HINT.note, oneOf('admonition sidebarblock callout note footnotes? warning tip alert')],
];

const ROLE_RULES: Rule[] = [
  [HINT.main, oneOf('main')],
  [HINT.landmark, oneOf('navigation banner contentinfo search menu menubar toolbar dialog alertdialog tooltip')],
  [HINT.complementary, oneOf('complementary')],
  [HINT.contents, oneOf('doc-toc')],
  [HINT.tab, oneOf('tab')],
  [HINT.panel, oneOf('tabpanel')],
  [HINT.noteMark, oneOf('doc-noteref')],
  [HINT.note, oneOf('note doc-footnote doc-endnotes')],
  [HINT.term, oneOf('term')],
];

const LINE_NUMBER = oneOf(
  'linenos? linenodiv ln lnt line-?num(?:ber)?s? hljs-ln-numbers blob-num react-syntax-highlighter-line-number',
);
/** For the classes of a listing's parts. */
const ADDED = oneOf('ins inserted add added addition [\\w-]*(?:diff|line|code|hljs)-+(?:add|ins)[\\w-]*');
const REMOVED = oneOf('del deleted remove removed deletion [\\w-]*(?:diff|line|code|hljs)-+(?:remov|del)[\\w-]*');
const LINE_OF_CODE = oneOf('(?:code-|token-|ec-|cm-)?line');
/** Stands beside the character of a line's sign: assembly/html/tree/hints.ts. */
const IS_LINE = 1 << 8;
const RENDERED_MATH = oneOf('mathjax mathjax_(?:chtml|svg|display|svg_display)');
/** Names that tell of a state, of a post's subjects or of Drupal's fields, and utilities of CSS frameworks. */
const NO_PURPOSE =
  /^(?:(?:has|with|without|no|is|not|bg|tag|category|author|format|type|status|topic)[_-](?!(?:bio|box|info|list|links|cloud|name))|node-+promoted|field-+(?:name|type)-(?!.*(?:comment|tags))|.*[:[(]|.*[_-](?:with|has|no)[_-]?side)/i;
/** The ends of a box in the content, not of the page. */
const BOX_END = /^(?:card|panel|table|blockquote|item|product|message|box|tile|invoice|order)[_-]*(?:footer|header)/i;
const SHOWN_WHEN_WIDE = /(?:^| )(?:\w+:(?:block|flex|grid|inline\S*|table\S*)|d-\w\w-(?!none)\S+)(?: |$)/;
const NOT_DISPLAYED = /(?:^|[\s;])(?:display\s*:\s*none|visibility\s*:\s*hidden)/i;
const UNSELECTABLE = /user-select\s*:\s*none/i;
/** The letters of a hash may spell "ad" or "nav". A size such as 300x250 is no hash. */
const HASH = /(?<![a-z\d])(?![a-z]*\d+x\d)(?:[a-z]{0,3}\d+[a-z][a-z\d]*|[a-f]{2,}\d{3,}[a-f\d]*)(?![a-z\d])/gi;
/** No name that says anything is further in. */
const LONGEST_VALUE = 1000;

function matching(rules: readonly Rule[], value: string): number {
  let hints = 0;
  for (const [hint, pattern] of rules) if (pattern.test(value)) hints |= hint;
  return hints;
}

function hintsOfWords(names: string): number {
  let hints = 0;
  for (const name of names.split(' ')) {
    if (NO_PURPOSE.test(name) || BOX_END.test(name)) continue;
    const words =
      name
        .replace(HASH, '')
        .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
        .toLowerCase()
        .match(/[a-z]+/g) ?? [];
    const pairs = words.slice(1).map((_, at) => words.slice(at, at + 2).join('_'));
    hints |= matching(WORD_RULES, [...words, ...pairs, words.join('_')].join(' '));
  }
  return hints;
}

function hintsOfClass(value: string, kind: number): number {
  const names = value.toLowerCase();
  if (kind === KIND.code) return 0;
  if (kind === KIND.preformatted) return / ?\blinenos?\b/.test(names) ? HINT.lineNumber : 0;
  let hints = matching(CLASS_RULES, names);
  if (SHOWN_WHEN_WIDE.test(names)) hints &= ~HINT.hidden;
  if (LINE_NUMBER.test(names) || (kind === KIND.cell && /\bgutter\b/.test(names))) hints |= HINT.lineNumber;
  // MathJax 2 leaves the source beside what it has drawn.
  if (kind !== KIND.custom && RENDERED_MATH.test(names) && /MathJax/.test(value)) hints |= HINT.unread;
  // Doxygen and GitHub write a listing as one of these for each line.
  if (kind === KIND.block ? names === 'line' : kind === KIND.cell && /\bblob-code\b/.test(names))
    hints |= HINT.preformatted;
  if (isHeading(kind)) return hints;
  // Highlighters call the parts of code "comment", "tag" and "meta".
  const ignored = kind < KIND.button && /^(?:(?:token|hljs-\S+|cm-\S+)(?: |$)|(?:comment|tag|meta)$)/.test(names);
  return ignored ? hints : hints | hintsOfWords(value);
}

/** How a diff writes the lines of a listing that have these classes. */
export function signOf(classes: string): '+' | '-' | '' {
  const names = classes.toLowerCase().replace(/\s+/g, ' ');
  return ADDED.test(names) ? '+' : REMOVED.test(names) ? '-' : '';
}

const HINT_SOURCES: ((value: string, kind: number) => number)[] = [
  hintsOfClass,
  hintsOfWords,
  (role) => matching(ROLE_RULES, role.toLowerCase()),
  (style) => (NOT_DISPLAYED.test(style) ? HINT.hidden : 0) | (UNSELECTABLE.test(style) ? HINT.lineNumber : 0),
  (ariaHidden) => (ariaHidden === 'true' ? HINT.ariaHidden : 0),
  (itemprop) => (itemprop === 'articleBody' ? HINT.body : /^(?:author|date\w+)$/.test(itemprop) ? HINT.byline : 0),
  (names) => (signOf(names).charCodeAt(0) || 0) | (LINE_OF_CODE.test(names.toLowerCase()) ? IS_LINE : 0),
];

export function hintsOf(source: number, kind: number, value: string): number {
  return HINT_SOURCES[source]?.(value.slice(0, LONGEST_VALUE).replace(/\s+/g, ' ').trim(), kind) ?? 0;
}
