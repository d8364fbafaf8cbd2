import type { DomLinkConfig, FieldRestriction, LinkSelector } from '../../model/dom-rule.js';
import { messageOf, UsageError } from '../../model/errors.js';
import { charsetOfLabel } from '../media/charset.js';
import { compileExtract, type Extract } from './extract.js';
import { compileSelector, type Selector } from './selector.js';
import { compileMatcher, type TextTest } from './text-matcher.js';

export type Warn = (message: string) => void;

export interface LinkRule {
  source: LinkSelector;
  selector: Selector;
  extract: Extract;
}

const DEFAULT_SELECTORS: LinkSelector[] = [
  { selector: 'a[href]', extract: 'attr(href)' },
  { selector: '[src]', extract: 'attr(src)' },
  { selector: 'link[href]', extract: 'attr(href)' },
  { selector: "meta[http-equiv='refresh']", extract: 'attr(content)' },
];
const DEFAULT_SCHEMES = ['http', 'https', 'ftp'];
const DOM_CONTENT_TYPES =
  /^(?:text\/(?:html|xml)|image\/svg\+xml|application\/(?:xml|x-asp|(?:(?:vnd\.wap\.)?xhtml|atom|rdf|rss|xslt|mathml)\+xml))$/;

const SETTING_TYPES: Record<keyof DomLinkConfig, string> = {
  linkSelectors: 'list',
  parser: 'string',
  charset: 'string',
  contentTypeMatcher: 'object',
  fieldMatcher: 'object',
  restrictions: 'list',
  schemes: 'list',
  ignoreNofollow: 'boolean',
  ignoreLinkData: 'boolean',
  extractSelectors: 'list',
  noExtractSelectors: 'list',
};

export type LinkSettings = ReturnType<typeof compileSettings>;

/** Checks and compiles every setting. An error or a warning starts with the name of the setting. */
export function compileSettings(config: DomLinkConfig, warn: Warn) {
  checkTypes(config, warn);
  const { contentTypeMatcher, fieldMatcher, charset } = config;
  if (charset && !charsetOfLabel(charset)) throw new UsageError(`charset: Unknown charset "${charset}"`);
  const parser = config.parser?.trim().toLowerCase() || 'html';
  if (parser !== 'html' && parser !== 'xml') warn(`parser: Unknown parser "${config.parser}"; using html`);
  const schemes = eachOf('schemes', config.schemes, (scheme) => asText(scheme).trim().toLowerCase().replace(/:$/, ''));
  return {
    rules: eachOf('linkSelectors', config.linkSelectors ?? DEFAULT_SELECTORS, (source, setting) =>
      compileRule(source, (message) => warn(`${setting}.extract: ${message}`)),
    ),
    parser: parser === 'xml' ? ('xml' as const) : ('html' as const),
    charset,
    acceptsType: contentTypeMatcher
      ? named('contentTypeMatcher', () => compileMatcher({ ...contentTypeMatcher, ignoreCase: true }))
      : (type: string) => DOM_CONTENT_TYPES.test(type),
    isSourceField: fieldMatcher && named('fieldMatcher', () => compileMatcher(fieldMatcher)),
    restrictions: eachOf('restrictions', config.restrictions, compileRestriction),
    protocols: new Set((schemes.length > 0 ? schemes : DEFAULT_SCHEMES).map((scheme) => `${scheme}:`)),
    ignoreNofollow: config.ignoreNofollow ?? false,
    ignoreLinkData: config.ignoreLinkData ?? false,
    kept: eachOf('extractSelectors', config.extractSelectors, (source) => compileSelector(asText(source))),
    removed: eachOf('noExtractSelectors', config.noExtractSelectors, (source) => compileSelector(asText(source))),
  };
}

export function compileRule(source: LinkSelector, warn: Warn): LinkRule {
  if (typeof source?.selector !== 'string') throw new UsageError('Expected {selector, extract}');
  const extract = asText(source.extract ?? 'text');
  return {
    source: { selector: source.selector, extract },
    selector: compileSelector(source.selector),
    extract: compileExtract(extract, warn),
  };
}

function compileRestriction(restriction: FieldRestriction): { field: TextTest; value: TextTest } {
  const field = restriction?.field;
  if (!field) throw new UsageError('A restriction needs a "field"');
  return {
    field: compileMatcher(typeof field === 'string' ? { pattern: field } : field),
    value: compileMatcher(restriction),
  };
}

function checkTypes(config: DomLinkConfig, warn: Warn): void {
  for (const [name, value] of Object.entries(config)) {
    const wanted = Object.hasOwn(SETTING_TYPES, name) && SETTING_TYPES[name as keyof DomLinkConfig];
    const actual = Array.isArray(value) ? 'list' : typeof value;
    if (!wanted) warn(`${name}: Not a setting of the DOM link extractor`);
    else if (value != null && actual !== wanted) throw new UsageError(`${name}: Expected ${wanted}, not ${actual}`);
  }
}

function asText(value: unknown): string {
  if (typeof value !== 'string') throw new UsageError(`Expected a string, not ${JSON.stringify(value)}`);
  return value;
}

function eachOf<T, R>(setting: string, list: readonly T[] | undefined, compile: (item: T, setting: string) => R): R[] {
  return (list ?? []).map((item, i) => named(`${setting}[${i}]`, () => compile(item, `${setting}[${i}]`)));
}

function named<T>(setting: string, compile: () => T): T {
  try {
    return compile();
  } catch (error) {
    throw new UsageError(`${setting}: ${messageOf(error)}`);
  }
}
