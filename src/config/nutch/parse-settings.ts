import type { SettingsInput } from '../schema.js';
import type { ConfFolder } from './conf-folder.js';
import { childrenNamed, rejectOtherChildren, requiredAttribute } from './xml.js';

const OOXML = 'application/vnd.openxmlformats-officedocument';
const OPEN_DOCUMENT = 'application/vnd.oasis.opendocument';
const HTML_TYPES = ['text/html', 'application/xhtml+xml'];
const FEED_TYPES = ['application/rss+xml', 'application/atom+xml'];
/** The types that we parse and that Nutch leaves to parse-tika. */
const TIKA_TYPES = [
  ...['plain', 'markdown', 'csv', 'xml'].map((subtype) => `text/${subtype}`),
  ...['pdf', 'rtf', 'xml', 'epub+zip'].map((subtype) => `application/${subtype}`),
  ...['wordprocessingml.document', 'spreadsheetml.sheet', 'presentationml.presentation'].map(
    (kind) => `${OOXML}.${kind}`,
  ),
  ...['text', 'spreadsheet', 'presentation'].map((kind) => `${OPEN_DOCUMENT}.${kind}`),
];
const PARSERS = ['parse-html', 'parse-tika', 'feed'];

/** The published default is a glob. The script extractor knows what it was meant to say. */
const PUBLISHED_INCLUDE_GLOB = '*.js';

export function scriptSettings({ properties, isEnabled }: ConfFolder): SettingsInput['scripts'] {
  if (!isEnabled('ext-parse-js')) return isEnabled('parse-js') ? { mode: 'parse-js' } : { mode: 'off' };
  const pattern = (name: string): string | undefined => {
    const text = properties.text(name);
    if (text !== undefined && text !== PUBLISHED_INCLUDE_GLOB) properties.compile(name, text);
    return text;
  };
  return {
    mode: 'ext-parse-js',
    fileIncludePattern: pattern('ext.js.file.include.pattern'),
    outlinkPattern: pattern('ext.js.extract.outlink.pattern'),
    absoluteUrlPattern: pattern('ext.js.absolute.url.pattern'),
    index: properties.flag('ext.js.indexjs', false),
  };
}

/** The types for which parse-plugins.xml, or else its fallback `*`, names no enabled parser. */
export function unparsedTypes(folder: ConfFolder): string[] {
  const parsersByType = readParsePlugins(folder);
  const hasParser = (type: string): boolean =>
    parsersByType.get(type)?.some((id) => PARSERS.includes(id) && folder.isEnabled(id)) ?? false;
  return hasParser('*') ? [] : [...HTML_TYPES, ...FEED_TYPES, ...TIKA_TYPES].filter((type) => !hasParser(type));
}

function readParsePlugins(folder: ConfFolder): Map<string, string[]> {
  const root = folder.xml(folder.fileName('parse.plugin.file', 'parse-plugins.xml'), 'parse-plugins');
  if (!root) {
    return new Map([
      ['*', ['parse-tika']],
      ...HTML_TYPES.map((type): [string, string[]] => [type, ['parse-html']]),
      ...FEED_TYPES.map((type): [string, string[]] => [type, ['feed']]),
    ]);
  }
  rejectOtherChildren(root, ['mimeType', 'aliases']);
  return new Map(
    childrenNamed(root, 'mimeType').map((element) => [
      requiredAttribute(element, 'name').toLowerCase(),
      childrenNamed(element, 'plugin').map((plugin) => requiredAttribute(plugin, 'id')),
    ]),
  );
}
