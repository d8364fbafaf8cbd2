import type { ConfFolder, IgnoredSetting } from './conf-folder.js';

const FILTERS = ['automaton', 'fast'];

const SUPPORTED_PLUGIN =
  /^(?:protocol-(?:http|httpclient|okhttp)|urlfilter-(?:regex|validator|prefix|suffix|domain(?:denylist|blacklist)?)|urlnormalizer-(?:basic|regex|pass)|(?:ext-)?parse-js|parse-(?:html|tika|metatags)|feed|index-(?:basic|anchor|static|metadata)|subcollection|language-identifier|scoring-(?:opic|link)|indexer-(?:solr|elastic|opensearch-1x)|nutch-extensionpoints|lib-.*)$/;

/** Tried against patterns that cannot be spelt out, such as `index-.*`. */
const OTHER_PLUGINS = [
  ...FILTERS.map((name) => `urlfilter-${name}`),
  ...`protocol-file protocol-ftp protocol-selenium parse-zip parse-ext index-more index-replace index-links index-geoip
  scoring-depth scoring-orphan urlnormalizer-host urlnormalizer-querystring urlnormalizer-slash urlnormalizer-protocol
  indexer-csv indexer-kafka indexer-rabbit headings urlmeta`.split(/\s+/),
];

/** The plugin that alone reads a property or file. */
const READERS: readonly (readonly [name: RegExp, pluginId: string])[] = [
  [/^ext\.js\./, 'ext-parse-js'],
  [/^urlfilter\.regex\.|^regex-urlfilter\.txt$/, 'urlfilter-regex'],
  [/^urlfilter\.domain\.|^domain-urlfilter\.txt$/, 'urlfilter-domain'],
  [/^urlfilter\.prefix\.|^prefix-urlfilter\.txt$/, 'urlfilter-prefix'],
  [/^urlfilter\.suffix\.|^suffix-urlfilter\.txt$/, 'urlfilter-suffix'],
  [/^urlnormalizer\.regex\.|^regex-normalize\.xml$/, 'urlnormalizer-regex'],
  [/^urlnormalizer\.basic\./, 'urlnormalizer-basic'],
  [/^metatags\./, 'parse-metatags'],
  [/^index\.(?:parse|content|db)\.md$/, 'index-metadata'],
  [/^index\.static/, 'index-static'],
  [/^linkdb\.|^anchorIndexingFilter\./, 'index-anchor'],
  [/^subcollections?\./, 'subcollection'],
];

/** Why a property or file that is known to us had no effect. */
const REASONS: readonly (readonly [name: RegExp, why: string])[] = [
  [
    /^urlnormalizer\.(?:regex\.file\.|order|scope)/,
    'one chain of normalizers, basic and then regex, serves every stage',
  ],
  [/^urlnormalizer\.basic\.host\.idn/, 'hosts are always converted to punycode'],
  [/^http\.redirect\.max$/, 'redirects are always followed, up to maxRedirects'],
  [/^generate\./, 'there are no fetch lists: hosts take turns in one frontier'],
  [/^db\.update\.purge\./, 'known URLs are kept, so that `why` and the reports can account for them'],
  [/^db\.fetch\.schedule\.adaptive\./, 'db.fetch.schedule.class does not name AdaptiveFetchSchedule'],
  [/^fetcher\.server\./, 'fetcher.threads.per.queue selects the other delay'],
  [/^fetcher\.(?:parse|store\.content)$/, 'every response is stored and parsed as it arrives'],
  [/^parser\.skip\.truncated$/, 'a body that was cut at the size limit is marked, and parsed as far as it goes'],
  [/^parser\.html\./, 'the HTML parser has no such switch; domLinks chooses links by selector'],
  [/^http\.agent\.(?:version|description)$/, 'http.agent.name is not set'],
  [/^http\.proxy\.(?:port|type|username|password|exception\.list)$/, 'http.proxy.host is not set'],
  [/^solr\.auth\./, 'it needs solr.server.url and solr.auth'],
  [
    /^solr\.(?:auth|commit\.size|mapping\.file)$|^solrindex-mapping\.xml$/,
    'solr.server.url is not set, or index-writers.xml takes its place',
  ],
  [/^httpclient-auth\.xml$|^http\.auth\./, 'log-ins are set under `credentials`'],
  [/^(?:mapred|mapreduce|hadoop|fs|io|dfs|yarn|storage|gora)\.|^plugin\.folders$/, 'there is no Hadoop or JVM here'],
];

/** The enabled URL filters whose rules we cannot read. */
export function unsupportedFilters(folder: ConfFolder): string[] {
  return FILTERS.map((name) => `urlfilter-${name}`).filter(folder.isEnabled);
}

/** The plugins, properties and files that no setting was taken from. Ask last. */
export function leftovers(folder: ConfFolder): IgnoredSetting[] {
  const explain = (name: string, otherwise: string): IgnoredSetting => {
    const reader = READERS.find(([pattern]) => pattern.test(name))?.[1];
    if (reader && !folder.isEnabled(reader)) return { name, why: `the plugin ${reader} is not enabled` };
    return { name, why: REASONS.find(([pattern]) => pattern.test(name))?.[1] ?? otherwise };
  };
  const named = spellOut(folder.properties.text('plugin.includes')?.replace(/\s/g, '') ?? '');
  const plugins = [...new Set([...named, ...OTHER_PLUGINS])].filter(
    (id) => folder.isEnabled(id) && !SUPPORTED_PLUGIN.test(id),
  );
  return [
    ...plugins.map((id) => ({ name: `plugin ${id}`, why: 'there is no such plugin here' })),
    ...folder.properties.unused().map((name) => explain(name, 'there is no such setting here')),
    ...folder.unreadFiles().map((name) => explain(name, 'this file is not read')),
  ];
}

/** The ids in a pattern of the usual form, `a|b-(c|d)`. Parts of any other form are left out. */
function spellOut(pattern: string): string[] {
  return [...pattern.matchAll(/(?<=^|\|)([\w-]*)(?:\((?:\?:)?([\w|-]*)\)([\w-]*))?(?=\||$)/g)]
    .flatMap(([, start = '', choices = '', end = '']) => choices.split('|').map((choice) => start + choice + end))
    .filter(Boolean);
}
