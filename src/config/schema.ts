// The one declaration of every setting: types, defaults, validation, JSON Schema and docs/settings.md come from here.
import { z } from 'zod';
import { parseSitePrefix } from '../formats/url/site-prefix.js';
import {
  credential,
  domRule,
  index,
  nutchRules,
  openSearchSink,
  remoteSink,
  schedule,
  scoring,
  scripts,
} from './sections.js';
import { POLITE, SITE_KEYS } from './site-keys.js';

const count = z.number().int().min(1);
const seconds = z.number().min(0).max(2_000_000);
const list = z.array(z.string());

const MEDIA_EXTENSIONS =
  `wav avi mp3 mp4 m4a m4v mov mpg mpeg mkv webm ogg oga ogv opus flac aac wma wmv flv swf aif aiff
  mid midi 3gp png jpg jpeg gif webp avif bmp ico svg svgz tif tiff heic psd eps css woff woff2 ttf otf eot
  zip gz tgz bz2 xz zst 7z rar tar jar war iso dmg exe msi deb rpm apk whl`.split(/\s+/);

const reach = {
  seedFile: z.string().optional().describe('A text or CSV file of seeds, or a folder of such files.'),
  scope: z.enum(['prefix', 'host', 'domain', 'any']).default('prefix').describe('How far from the seeds to go.'),
  include: list.default([]).describe('Regular expressions. If there are any, a page must match one.'),
  exclude: list.default([]).describe('Regular expressions. A URL that matches one is skipped.'),
  followOnly: list.default([]).describe('Regular expressions. A page that matches one is followed, but not indexed.'),
  indexOnly: list.default([]).describe('Regular expressions. If there are any, other pages are only followed.'),
  order: z.enum(['bfs', 'score']).default('bfs').describe('Breadth first, or highest OPIC score first.'),
  maxPages: count.optional().describe('Pages to request, over all runs. Redirects, scripts and retries do not count.'),
  maxDepth: z.number().int().min(0).optional().describe('Links to follow from a seed.'),
  maxTime: seconds.positive().optional().describe('Seconds after which a run stops.'),
  assets: z.boolean().default(false).describe('Also fetch all that pages need to be shown, wherever it lies.'),
  mediaExtensions: list.default(MEDIA_EXTENSIONS).describe('Path extensions that are skipped without `assets`.'),
  sitemaps: z.boolean().optional().describe('Read sitemaps. On unless `maxDepth` is set.'),
  checkLinks: z.boolean().default(false).describe('Also check the links that are not followed, and fragments.'),
  validateLinks: z.boolean().default(false).describe('Try each new link with HEAD first; drop it if that fails.'),
  stripSessionIds: z.boolean().default(true).describe('Take session ids out of URLs.'),
  traps: z.boolean().default(true).describe('Cut off endless URL spaces, and keep soft 404s out of the index.'),
  learnShapes: z.boolean().default(true).describe('Stop asking for URL shapes that are always `noindex`.'),
};

const manners = {
  fast: z.boolean().default(false).describe('For sites you own: `delay` 0 and `hostConcurrency` 16.'),
  delay: seconds
    .default(POLITE.delay)
    .describe('Seconds from the end of one request to a host to the start of the next.'),
  hostConcurrency: count.default(POLITE.hostConcurrency).describe('Connections to one host.'),
  addressConcurrency: count.default(4).describe('Connections to one IP address; never below `hostConcurrency`.'),
  concurrency: count.default(256).describe('Connections in all.'),
  maxCrawlDelay: seconds.default(30).describe('A host whose Crawl-delay is longer, in seconds, counts as barred.'),
  robots: z.boolean().default(true).describe('Obey robots.txt.'),
  nofollow: z.boolean().default(true).describe('Obey `rel=nofollow`.'),
  metaRobots: z.boolean().default(true).describe('Obey robots meta tags.'),
  robotsHeader: z.boolean().default(true).describe('Obey X-Robots-Tag.'),
  ignoreRobotsTags: z
    .array(z.enum(['noindex', 'nofollow']))
    .default([])
    .describe('What to ignore in robots meta tags and X-Robots-Tag.'),
  agentName: z.string().min(1).default('Dragline').describe('The name in the User-Agent and in robots.txt.'),
  robotsAgents: list.default([]).describe('Further names to answer to in robots.txt.'),
  contact: z.string().optional().describe('A URL or address for site owners, added to the User-Agent.'),
  userAgent: z.string().optional().describe('The whole User-Agent, in place of the one built from the above.'),
};

const network = {
  timeout: seconds.positive().default(30).describe('Seconds for one whole fetch.'),
  retries: z.number().int().min(0).default(3).describe('Further tries within a run, after about 1, 2, 4… seconds.'),
  allowPrivate: z.boolean().default(false).describe('Let a crawl of public seeds connect to private addresses.'),
  proxy: z.string().optional().describe('A proxy URL, in place of HTTP_PROXY and HTTPS_PROXY.'),
  noProxy: list.optional().describe('Hosts to reach directly, in place of NO_PROXY.'),
  caFiles: list.default([]).describe('Files of private certificate authorities: PEM, DER or PKCS #7.'),
  insecure: z.boolean().default(false).describe('Do not check certificates, and allow TLS 1.0 and weak ciphers.'),
  http2: z.boolean().default(false).describe('Prefer HTTP/2. It is always used with servers that speak nothing else.'),
  credentials: z.array(credential).default([]).describe('What to send to each origin that needs a log-in.'),
  allowActions: list
    .default([])
    .describe('Regular expressions. Links that match are followed even if they seem to act.'),
};

const limits = {
  maxBytes: count
    .max(1 << 30)
    .default(32 << 20)
    .describe('Bytes of one body, on the wire and after unpacking.'),
  maxUrlLength: count.default(8192).describe('Characters in a URL.'),
  maxLinks: count.default(100_000).describe('Distinct links taken from one document.'),
  maxRedirects: z.number().int().min(0).default(20).describe('Hops in one redirect chain.'),
  parseTimeout: seconds.positive().default(30).describe('Seconds for one parser or plugin to handle one document.'),
  threads: count.max(256).optional().describe('Page worker threads. The default follows the cores.'),
};

const extraction = {
  scripts: scripts.prefault({}),
  domLinks: z.array(domRule).default([]).describe('DOM link extractors.'),
  htmlLinks: z.boolean().default(true).describe('Take the ordinary links of HTML pages. Off leaves it to `domLinks`.'),
  render: z
    .enum(['never', 'seeds', 'auto', 'always'])
    .default('seeds')
    .describe('Run pages in Chromium. `auto`: empty shells; `seeds`: the same if a seed is one, in a sandbox only.'),
  maxScrolls: z.number().int().min(0).default(20).describe('Times that a rendered page is scrolled to its end.'),
  browser: z.string().optional().describe('The Chromium executable. The default is looked up on PATH.'),
  plugins: z
    .array(z.strictObject({ use: z.string(), options: z.json().optional(), replaces: z.string().optional() }))
    .default([])
    .describe(
      'Modules to load in each thread: a path or a package name, its options, and a built-in plugin that it replaces.',
    ),
  disabledPlugins: z.array(z.string()).default([]).describe('Names of built-in plugins to switch off.'),
  pluginOrder: z.array(z.string()).default([]).describe('Names of plugins that must run in this order.'),
  rules: nutchRules.prefault({}),
};

const output = {
  index: index.prefault({}),
  solr: remoteSink.optional().describe('A Solr core to keep up to date.'),
  opensearch: openSearchSink.optional().describe('An OpenSearch or Elasticsearch index to keep up to date.'),
  schedule: schedule.prefault({}),
  scoring: scoring.prefault({}),
  content: z
    .strictObject({
      main: z.boolean().default(true).describe("Leave menus, footers and the like out of each page's content."),
      keep: list.default([]).describe('Selectors of the main content, on the pages where one matches.'),
      drop: list.default([]).describe('Selectors of what to leave out.'),
      sites: z
        .record(
          z.string(),
          z.strictObject({ main: z.boolean().optional(), keep: list.optional(), drop: list.optional() }),
        )
        .refine(
          (sites) => Object.keys(sites).every(parseSitePrefix),
          'each key must be a host, such as example.com/docs/',
        )
        .default({})
        .describe('`main`, `keep` and `drop` for single sites, by host or by host and path.'),
    })
    .prefault({}),
};

const siteShape = { ...reach, ...manners, ...network };
const seedSettings = z.strictObject(
  Object.fromEntries([...SITE_KEYS, 'fast' as const].map((key) => [key, siteShape[key].unwrap().optional()])) as {
    [Key in (typeof SITE_KEYS)[number] | 'fast']: z.ZodOptional<ReturnType<(typeof siteShape)[Key]['unwrap']>>;
  },
);

const seed = z.union([
  z.string(),
  z.strictObject({
    url: z.string(),
    metadata: z.record(z.string(), z.string()).optional(),
    score: z.number().optional(),
    intervalSeconds: z.number().positive().optional(),
    fixedInterval: z.boolean().optional(),
    settings: seedSettings.optional(),
  }),
]);

export const settingsSchema = z.strictObject({
  seeds: z
    .array(seed)
    .default([])
    .describe('Where to start. A bare host name means https. An entry `{ url, settings }` has settings of its own.'),
  ...reach,
  ...manners,
  ...network,
  ...limits,
  ...extraction,
  ...output,
});

/** Settings as a user writes them: everything is optional. */
export type SettingsInput = z.input<typeof settingsSchema>;
/** Settings with their defaults filled in. Plain data, so they cross threads. */
export type Settings = z.output<typeof settingsSchema>;

export type Credential = Settings['credentials'][number];
