import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { readNutchConf } from '../../../src/config/nutch/nutch-conf.js';
import { settingsSchema } from '../../../src/config/schema.js';
import { regexUrlFilter } from '../../../src/formats/url/regex-filter.js';

const scratch = mkdtempSync(join(tmpdir(), 'dragline-conf-'));
afterAll(() => rmSync(scratch, { recursive: true }));

/** The nth property is on line n + 1. */
const site = (properties) =>
  `<configuration>\n${Object.entries(properties)
    .map(([name, value]) => `<property><name>${name}</name><value>${value}</value></property>\n`)
    .join('')}</configuration>`;
const variable = (name) => `\${${name}}`;

/** Every result is put through the schema. */
function read(properties, files = {}, overrides = {}) {
  const dir = mkdtempSync(join(scratch, 'conf-'));
  const all = { 'nutch-site.xml': site(properties), 'regex-urlfilter.txt': '+.', ...files };
  for (const [name, content] of Object.entries(all)) if (content !== null) writeFileSync(join(dir, name), content);
  const { settings, ignored, notes } = readNutchConf(dir, overrides);
  const why = Object.fromEntries(ignored.map((item) => [item.name, item.why]));
  return { settings: settingsSchema.parse(settings), why, notes: notes.join('\n') };
}

describe('properties', () => {
  test("silent files give Nutch's defaults", () => {
    const { settings, why } = read({});
    expect(settings).toMatchObject({
      ...{ scope: 'any', order: 'score', delay: 5, concurrency: 10, timeout: 10, maxBytes: 1 << 20, maxLinks: 100 },
      ...{ insecure: false, sitemaps: false, scripts: { mode: 'off' } },
      rules: { filter: '+.', basicNormalizer: true, followLinks: 'all', unparsedTypes: [] },
      index: { anchors: 'external', maxTitleLength: 100, metatags: [] },
      scoring: { ignoreInternalHost: true, limitDomain: true },
    });
    expect([settings.solr, why]).toEqual([undefined, {}]);
  });

  test('-D beats nutch-site.xml, which beats nutch-default.xml, and variables see the winner', () => {
    vi.stubEnv('CRAWL_CONTACT', 'ops@example.com');
    const stock = site({ 'http.timeout': 4000, 'fetcher.server.delay': 9, 'io.sort.mb': 1 });
    const { settings, why } = read(
      {
        'fetcher.server.delay': ' 0.25f ',
        'http.agent.name': `${variable('team')}-bot`,
        'http.agent.version': 2,
        'http.agent.email': variable('env.CRAWL_CONTACT'),
        team: 'docs',
      },
      { 'nutch-default.xml': stock },
      { team: 'help' },
    );
    expect(settings).toMatchObject({ timeout: 4, delay: 0.25, userAgent: 'help-bot/2 (ops@example.com)' });
    expect(why).toEqual({});
  });

  test.each([
    [
      { 'http.content.limit': -1, 'db.max.outlinks.per.page': -1 },
      { maxBytes: 1 << 30, maxLinks: 100_000 },
    ],
    [{ 'db.max.outlinks.per.page': 0 }, { rules: { followLinks: 'none' } }],
    [
      { 'fetcher.threads.per.queue': 4, 'fetcher.queue.mode': 'byIP' },
      { delay: 0, addressConcurrency: 4 },
    ],
    [
      { 'fetcher.threads.per.queue': 4, 'fetcher.server.delay': 2 },
      { delay: 2, hostConcurrency: 4 },
    ],
    [{ 'http.proxy.host': 'proxy', 'http.proxy.username': 'a@b' }, { proxy: 'http://a%40b@proxy:8080/' }],
    [
      { 'db.ignore.external.links': 'TRUE', 'db.ignore.external.links.mode': 'byDomain' },
      { rules: { followLinks: 'internal', internalBy: 'domain' } },
    ],
    [
      {
        'db.fetch.schedule.class': 'org.apache.nutch.crawl.AdaptiveFetchSchedule',
        'db.fetch.schedule.adaptive.inc_rate': 0.1,
      },
      { schedule: { type: 'adaptive', increaseRate: 0.1 } },
    ],
    [{ 'plugin.excludes': 'urlnormalizer-.*|scoring-opic' }, { order: 'bfs', rules: { basicNormalizer: false } }],
  ])('%j', (properties, expected) => expect(read(properties).settings).toMatchObject(expected));

  test("with Nutch 1.10's defaults, db.ignore.internal.links is about anchors", () => {
    const files = { 'nutch-default.xml': site({ 'db.ignore.internal.links': true }) };
    expect(read({}, files).settings).toMatchObject({ rules: { followLinks: 'all' }, index: { anchors: 'external' } });
    expect(read({ 'db.ignore.internal.links': false }, files).settings.index.anchors).toBe('all');
    expect(read({ 'db.ignore.internal.links': true }).settings.rules.followLinks).toBe('external');
  });

  test('reads UTF-16, CRLF, a late declaration and an included file', () => {
    const xml =
      '\r\n<?xml version="1.0" encoding="UTF-8"?>\r\n<configuration><xi:include href="more.xml"/></configuration>';
    const files = {
      'nutch-site.xml': Buffer.from(`\ufeff${xml}`, 'utf16le'),
      'more.xml': site({ 'http.agent.name': 'Café' }),
    };
    expect(read({}, files).settings.agentName).toBe('Café');
  });
});

describe('plugins', () => {
  test('a script menu with index fields', () => {
    const { settings, why } = read(
      {
        'plugin.includes':
          'protocol-http|urlfilter-regex|ext-parse-js|parse-(html|\n  metatags)|index-(static|metadata)|subcollection',
        'ext.js.file.include.pattern': '*.js',
        'ext.js.extract.outlink.pattern': '\\"([^\\"]*.[htm|html|pdf])\\"',
        'metatags.names': 'Author;keywords',
        'index.db.md': 'team',
        'index.static': 'kind:help manual, home:http://example.com/',
      },
      {
        'subcollections.xml': `<subcollections><subcollection><name>API</name><id>api</id>
          <whitelist>\n /api/ \n /sdk/\n</whitelist><blacklist>/old/</blacklist></subcollection></subcollections>`,
      },
    );
    expect(settings.scripts).toMatchObject({ mode: 'ext-parse-js', fileIncludePattern: '*.js', index: false });
    expect(settings.index).toMatchObject({
      metatags: ['author', 'keywords'],
      metadata: ['metatag.description', 'metatag.keywords', 'team'],
      static: { kind: ['help', 'manual'], home: ['http://example.com/'] },
      subcollections: [{ name: 'API', include: ['/api/', '/sdk/'], exclude: ['/old/'], field: 'subcollection' }],
      anchors: 'none',
    });
    expect(settings.rules.unparsedTypes).toContain('application/pdf');
    expect(settings.rules.unparsedTypes).not.toContain('text/html');
    expect(why).toEqual({});
  });

  test('parse-plugins.xml without a fallback parses only the types that it lists', () => {
    const xml = '<parse-plugins><mimeType name="application/pdf"><plugin id="parse-tika"/></mimeType></parse-plugins>';
    const { unparsedTypes } = read({}, { 'parse-plugins.xml': xml }).settings.rules;
    expect(['application/pdf', 'text/plain'].map((type) => unparsedTypes.includes(type))).toEqual([false, true]);
  });

  test('rewrite rules are inlined', () => {
    const xml = '<regex-normalize><regex><pattern>\n  &amp;{2,}\n</pattern><substitution/></regex></regex-normalize>';
    const { settings } = read({ 'urlnormalizer.regex.file': 'mine.xml' }, { 'mine.xml': xml });
    expect(settings.rules.normalize).toEqual([{ pattern: '&{2,}', substitution: '' }]);
  });

  test('without a filter that it can read, the crawl stays below its seeds', () => {
    for (const result of [read({}, { 'regex-urlfilter.txt': null }), read({ 'plugin.includes': 'urlfilter-domain' })]) {
      expect(result.settings.scope).toBe('prefix');
      expect(result.notes).toContain('stays below its seeds');
    }
  });

  test('whatever has no effect is listed with its reason', () => {
    const { why } = read(
      {
        'plugin.includes': 'urlfilter-regex|urlnormalizer-regex|index-(basic|mine)|protocol-f.p',
        'ext.js.indexjs': true,
        'urlnormalizer.regex.file.inject': 'inject.xml',
        'fetcher.sever.delay': 1,
        'http.agent.name': '',
      },
      { 'log4j2.xml': '', 'regex-urlfilter.txt': ' -/private/\n+.' },
    );
    expect(why).toEqual({
      'plugin index-mine': 'there is no such plugin here',
      'plugin protocol-ftp': 'there is no such plugin here',
      'ext.js.indexjs': 'the plugin ext-parse-js is not enabled',
      'urlnormalizer.regex.file.inject': expect.stringContaining('every stage'),
      'fetcher.sever.delay': 'there is no such setting here',
      'http.agent.name': expect.stringContaining('no value'),
      'log4j2.xml': 'this file is not read',
      'regex-urlfilter.txt, line 1': expect.stringContaining('starts with a space'),
    });
  });
});

describe('sinks', () => {
  const parameters = (values) =>
    Object.entries(values).map(([name, value]) => `<param name="${name}" value="${value}"/>`);
  const writer = (kind, values, mapping = '') =>
    `<writer id="${kind}" class="org.${kind}IndexWriter"><parameters>${parameters(values).join('')}</parameters><mapping>${mapping}</mapping></writer>`;
  const mapping = `<copy><field source="title" dest="title,all"/></copy><rename><field source="content" dest="body"/></rename>
    <remove><field source="segment"/></remove>`;
  const solr = {
    url: 'http://127.0.0.1:1/solr/a',
    auth: true,
    username: 'me',
    password: 'secret',
    'weight.field': 'w',
  };
  const files = {
    'index-writers.xml': `<writers>${writer('Solr', solr, mapping)}${writer('Elastic', { host: '127.0.0.1', port: 2 })}</writers>`,
  };

  test('Solr needs no plugin id', () => {
    const { settings, why, notes } = read({ 'plugin.includes': 'urlfilter-regex|parse-html' }, files);
    expect(settings.solr).toEqual({
      ...{ url: solr.url, username: 'me', password: 'secret', batchSize: 1000 },
      ...{ copy: { title: ['all'] }, rename: { content: 'body' }, remove: ['segment'] },
    });
    expect(Object.keys(why)).toEqual(['weight.field of writer Solr', 'writer Elastic']);
    expect(notes).toContain(solr.url);
  });

  test('solr.server.url replaces the URL and keeps the mapping', () => {
    const url = 'http://127.0.0.1:3/solr/b';
    expect(read({}, files, { 'solr.server.url': url }).settings.solr).toMatchObject({ url, remove: ['segment'] });
  });

  test('another indexer takes the place of Solr', () => {
    const { settings } = read({ 'plugin.includes': 'indexer-elastic' }, files);
    expect([settings.solr, settings.opensearch.url]).toEqual([undefined, 'http://127.0.0.1:2/nutch']);
  });

  test('solrindex-mapping.xml', () => {
    const xml = `<mapping><fields><field source="content" dest="text"/><field source="host" dest="host"/>
      <field source="url" dest="id"/><copyField source="title" dest="all"/></fields><uniqueKey>id</uniqueKey></mapping>`;
    const { settings, why } = read(
      { 'solr.server.url': solr.url, 'solr.commit.size': 9 },
      { 'solrindex-mapping.xml': xml },
    );
    expect(settings.solr).toEqual({
      url: solr.url,
      batchSize: 9,
      copy: { title: ['all'] },
      rename: { content: 'text' },
      remove: [],
    });
    expect(Object.keys(why)).toEqual([expect.stringContaining('solrindex-mapping.xml, line 2')]);
  });
});

describe('errors', () => {
  test.each([
    [{ a: 1, 'http.timeout': '10s' }, 'line 3: http.timeout must be a whole number, not "10s"'],
    [{ 'link.analyze.damping.factor': 85 }, 'line 2: link.analyze.damping.factor must be at most 1'],
    [{ 'db.ignore.external.links': 'yes' }, 'line 2: db.ignore.external.links must be true or false'],
    [{ 'plugin.includes': 'parse-(html' }, 'line 2: plugin.includes has an invalid pattern'],
    [{ 'plugin.includes': 'ext-parse-js', 'ext.js.extract.outlink.pattern': '[' }, 'line 3: ext.js.extract.outlink'],
    [
      { 'http.agent.name': variable('a'), a: variable('http.agent.name') },
      'line 2: http.agent.name has variables that',
    ],
    [{ 'urlfilter.regex.file': 'none.txt' }, 'line 2: urlfilter.regex.file names'],
    [{ a: 1, b: 'x&y' }, 'line 3: bad XML'],
  ])('%j', (properties, message) => expect(() => read(properties)).toThrow(`nutch-site.xml, ${message}`));

  test.each([
    ['regex-urlfilter.txt', '# x\n-*.gif', 'line 2: invalid pattern'],
    [
      'regex-normalize.xml',
      '<regex-normalize><regex>\n<pattern>(</pattern></regex></regex-normalize>',
      'line 2: invalid',
    ],
    [
      'regex-normalize.xml',
      '<regex-normalize><regex>\n\n<patern/></regex></regex-normalize>',
      'line 3: <patern> does not',
    ],
    ['nutch-site.xml', '<configuration>\n<property>\n</configuration>', 'line 3: bad XML'],
    [
      'nutch-site.xml',
      '<configuration>\n<include href="nutch-site.xml"/></configuration>',
      'line 2: the file includes itself',
    ],
    ['index-writers.xml', '\n<mapping/>', 'line 2: expected <writers>'],
  ])('%s: %j', (name, content, message) => expect(() => read({}, { [name]: content })).toThrow(`${name}, ${message}`));

  test('a folder that is missing or is not a conf folder', () => {
    expect(() => readNutchConf(join(scratch, 'none'))).toThrow(/it does not exist$/);
    expect(() => readNutchConf(scratch)).toThrow(/holds none of Nutch's files/);
  });
});

describe('list filters', () => {
  const withList = (kind, list, files = {}) =>
    read({ 'plugin.includes': `urlfilter-(regex|${kind})` }, { [`${kind}-urlfilter.txt`]: list, ...files });

  test.each([
    [
      'domain',
      '# ours\r\nExample.com\r\nwww.example.org\r\ntest\r\nedu\r\n',
      ['example.com/', 'a.b.example.com:8080/x', 'www.example.org/', 'test/', 'school.edu/'],
      ['notexample.com/', 'example.com.example.net/', 'example.net/example.com/', 'a.www.example.org/', 'example.org/'],
    ],
    ['domaindenylist', 'example.com', ['example.org/a.example.com/'], ['example.com/', 'www.example.com/']],
    [
      'prefix',
      'http://example.com/c++/',
      ['example.com/c++/a'],
      ['example.com/cc/', 'a.example/http://example.com/c++/'],
    ],
    ['suffix', '.html\n/', ['a.example/', 'a.example/b.html'], ['a.example/b.HTML', 'a.example/b.html?c']],
    ['suffix', '+\n.gif', ['a.example/b.GIF', 'a.example/b.gif?c', 'a.example/gif'], ['a.example/b?c.gif']],
    ['suffix', '+PI\n.gif', ['a.example/b?c.gif'], ['a.example/b.GIF', 'a.example/b.gif?c']],
  ])('%s: %j', (kind, list, passing, rejected) => {
    const { settings, why } = withList(kind, list);
    const accepts = regexUrlFilter(settings.rules.filter);
    expect([...passing, ...rejected].filter((url) => accepts(`http://${url}`))).toEqual(passing);
    expect([settings.scope, why]).toEqual(['any', {}]);
  });

  test('a URL has to pass the regex filter too', () => {
    const { settings } = withList('domain', 'example.com', { 'regex-urlfilter.txt': '-/private\n+.' });
    const urls = ['http://example.com/', 'http://example.com/private', 'http://example.org/'];
    expect(urls.map(regexUrlFilter(settings.rules.filter))).toEqual([true, false, false]);
  });

  test('a list that is empty or too long leaves the crawl below its seeds', () => {
    for (const list of ['# none', Array.from({ length: 500 }, (_, n) => `site${n}.example`).join('\n')]) {
      const { settings, why } = withList('domain', list);
      expect([settings.scope, Object.keys(why).length]).toEqual(['prefix', 1]);
    }
  });

  test('a bad entry names its file and line', () => {
    expect(() => withList('domain', 'example.com\nhttp://example.org/')).toThrow(/domain-urlfilter.txt, line 2: /);
  });
});
