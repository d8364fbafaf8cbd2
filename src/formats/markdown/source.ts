// A Markdown file, which stays as its author wrote it.
import type { Token } from 'markdown-it';
import { lazyLibrary } from '../../model/lazy-library.js';
import { Addresses } from './addresses.js';
import { blocksOfHtml } from './convert.js';
import type { Block } from './flow.js';
import { readFrontMatter } from './front-matter.js';
import { withoutInvisible } from './inline.js';

const markdownIt = lazyLibrary<typeof import('markdown-it').default>('markdown-it');

const OWN_ID = / {0,9}\{:? ?#([^\s{}]{1,200}) ?\}$/;
/** A fenced listing or a code span, which stays as it is; or else the address of a link or image. */
const DESTINATION = /(?<![`\\])(`+)(?!`).*?(?<!`)\1(?!`)|(?<!\\)\]\(\s*(<[^<>\n]*>|(?:\\.|[^\s()\\]|\([^\s()]*\))+)/gs;
const PLAIN_TAG = /^<\/?(?:br|kbd|sub|sup|b|i|u|em|strong|code|mark|small|del|ins) ?\/?>$/i;
const BARE_TAG = /<([a-z][a-z\d-]{0,60})>/gi;
const TAKES_THE_REST = /^(?:title|script|style|textarea|template|xmp|plaintext|iframe|noembed|noframes)$/i;
const NEEDS_NO_END = /^(?:br|hr|wbr|p|li|dt|dd|tr|td|th|thead|tbody|col|center)$/i;
/** What follows must not make a link of it, or the definition of one. */
const ESCAPED_MARK = /(?:(?<=^ {0,40}(?:-|\d{1,9}\.) )\\\[([ xX])|\\\[(\^[\w-]{1,100}))\\\](?![([]|:\s*\S{0,20}:)/gm;
/** Past this, the search for code spans could take quadratic time. */
const MAX_EDITED_LENGTH = 200_000;

let sharedParser: InstanceType<ReturnType<typeof markdownIt>> | undefined;

function loadParser() {
  sharedParser ??= new (markdownIt())({ html: true, maxNesting: 100 });
  return sharedParser;
}

export class MarkdownSource {
  private readonly parser = loadParser();
  private readonly fields: Record<string, unknown>;
  private readonly lines: string[];
  private readonly tokens: Token[];

  constructor(source: string) {
    const text = withoutInvisible(source.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n'));
    const { fields, body } = readFrontMatter(text);
    this.fields = fields;
    this.lines = body.split('\n');
    // A footnote of one word would pass for the definition of a link.
    this.tokens = this.parser.parse(body.replace(/^\[\^(?=[^\]\n]{1,100}\]: *\S+ *$)/gm, '\\[^'), {});
    escapePlaceholders(this.tokens);
    this.nameHeadings();
  }

  /** A field of the front matter, or nothing. */
  field(name: string): string {
    const value = [this.fields[name]].flat().filter((each) => typeof each === 'string' || typeof each === 'number');
    return value.join(', ').replace(/\s+/g, ' ').trim();
  }

  toHtml(tokens = this.tokens): string {
    return this.parser.renderer.render(tokens, this.parser.options, {});
  }

  /**
   * Each block as written, with its addresses made absolute. One with raw HTML, or with a link that is defined
   * elsewhere in the file, is written anew, so that it is safe to render and stands on its own.
   */
  toBlocks(url: string): Block[] {
    const addresses = new Addresses(url);
    const blocks: Block[] = [];
    for (const tokens of topLevel(this.tokens)) {
      const [first, inline] = tokens as [Token, Token?];
      const written = this.lines.slice(...(first.map ?? [0, 0])).join('\n');
      const markdown = this.withAbsoluteLinks(written.trimEnd(), tokens, addresses);
      if (markdown === null) {
        for (const block of blocksOfHtml(this.toHtml(tokens), { baseUrl: url, typesetsMaths: () => true }))
          blocks.push(written.includes('\\[') ? block : withMarks(block));
      } else if (first.type === 'heading_open' && inline) {
        const heading = { level: Number(first.tag[1]), text: textOf(inline), anchor: String(first.attrGet('id')) };
        blocks.push({ markdown: markdown.replace(OWN_ID, ''), heading });
      } else blocks.push({ markdown });
    }
    return blocks;
  }

  private withAbsoluteLinks(written: string, tokens: Token[], addresses: Addresses): string | null {
    if (tokens[0]?.type === 'fence' || tokens[0]?.type === 'code_block') return written;
    const all = tokens.flatMap((token) => [token, ...(token.children ?? [])]);
    if (all.some(({ type, content }) => type.startsWith('html_') && !PLAIN_TAG.test(content))) return null;
    if (/\]:\s*<?(?:javascript|vbscript|data):/i.test(written)) return null;
    const linked = all.filter(({ markup }) => markup !== 'autolink');
    const hrefs = linked.flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? []);
    if (hrefs.length === 0 && !written.includes('](')) return written;
    if (written.length > MAX_EDITED_LENGTH) return null;
    let found = 0;
    let isSound = true;
    const markdown = written.replace(DESTINATION, (whole, _fence, destination?: string) => {
      if (destination === undefined) return whole;
      const href = this.parser.utils.unescapeAll(destination.replace(/^<(.*)>$/, '$1'));
      const absolute = addresses.resolve(href);
      isSound &&= absolute !== '' && addresses.spend(absolute) && this.parser.normalizeLink(href) === hrefs[found++];
      return `](${absolute}`;
    });
    return isSound && found === hrefs.length ? markdown : null;
  }

  /** As GitHub does, unless the heading ends in an `{#id}` of its own. */
  private nameHeadings(): void {
    const counts = new Map<string, number>();
    for (const [at, token] of this.tokens.entries()) {
      const inline = token.type === 'heading_open' && this.tokens[at + 1];
      if (!inline) continue;
      const last = inline.children?.at(-1);
      const own = last?.type === 'text' ? OWN_ID.exec(last.content.slice(-300)) : null;
      if (own && last) last.content = last.content.slice(0, -own[0].length);
      const slug = textOf(inline)
        .toLowerCase()
        .replace(/[^\p{L}\p{M}\p{N} _-]/gu, '')
        .replaceAll(' ', '-');
      const count = counts.get(slug) ?? 0;
      counts.set(slug, count + 1);
      token.attrSet('id', own?.[1] ?? (count === 0 ? slug : `${slug}-${count}`));
    }
  }
}

/**
 * `Promise<Buffer>` and `add <title>` have no markup: such a tag is never closed. As HTML it would be lost, and some
 * would take the rest of the file with them.
 */
function escapePlaceholders(tokens: readonly Token[]): void {
  const raw = tokens.flatMap((token) => token.children ?? token).filter(({ type }) => type.startsWith('html_'));
  const closed = new Set(raw.flatMap(({ content }) => content.toLowerCase().match(/(?<=<\/)[\w-]+/g) ?? []));
  for (const token of raw) {
    const isMarkup = (name: string) => (token.block ? !TAKES_THE_REST.test(name) : NEEDS_NO_END.test(name));
    token.content = token.content.replace(BARE_TAG, (tag, name: string) =>
      closed.has(name.toLowerCase()) || isMarkup(name) ? tag : `&lt;${name}&gt;`,
    );
  }
}

/** The marks of tasks and footnotes, which are text to the parser, in a block that was written anew and had no escapes. */
function withMarks(block: Block): Block {
  return { ...block, markdown: block.markdown.replace(ESCAPED_MARK, '[$1$2]') };
}

function textOf(inline: Token): string {
  const parts = (inline.children ?? []).filter(({ type }) => type !== 'html_inline');
  return parts
    .map(({ type, content }) => (type.endsWith('break') ? ' ' : content))
    .join('')
    .trim();
}

function* topLevel(tokens: Token[]): Generator<Token[]> {
  let start = 0;
  for (const [at, token] of tokens.entries()) {
    if (token.level > 0 || token.nesting > 0) continue;
    yield tokens.slice(start, at + 1);
    start = at + 1;
  }
}
