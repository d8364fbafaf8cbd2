import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { crawl, jsonLines, scratch } from '../../support/cli.js';
import { type Asked, anchors, page, serveSite } from '../../support/site.js';

test('a changed meta tag or header reaches a sink, and what is not indexed does not', async () => {
  const folder = scratch();
  const [plugin, log, config] = ['sink.mjs', 'log.jsonl', 'config.json'].map((name) => join(folder, name));
  writeFileSync(
    plugin,
    `import { appendFileSync } from 'node:fs';
    export default () => ({ name: 'log', sink: () => ({ async write({ upserts }) {
      for (const { fields } of upserts) appendFileSync(${JSON.stringify(log)}, JSON.stringify(fields) + '\\n');
    } }) });`,
  );
  const index = { metatags: ['*'], metadata: ['metatag.edited'], headers: ['X-Owner', 'Date'], anchors: 'none' };
  writeFileSync(config, JSON.stringify({ index }));
  const owner = ({ count }: Asked) => ({ 'x-owner': count === 1 ? 'Ann' : 'Bo' });
  const tagged = (title: string, headers: (asked: Asked) => Record<string, string>) => (asked: Asked) =>
    asked.headers['if-none-match']
      ? { status: 304, headers: headers(asked) }
      : { headers: { ...headers(asked), etag: '"1"' }, body: page(title) };
  const routes = {
    '/meta': ({ count }: Asked) => page('meta', '', `<meta name="edited" content="2024-05-01T10:00:0${count}Z">`),
    '/header': (asked: Asked) => ({ headers: owner(asked), body: page('header') }),
    '/markup': (asked: Asked) => ({ headers: owner(asked), body: page('markup', `<!-- ${asked.count} -->`) }),
    '/tagged': tagged('tagged', owner),
    '/lang': ({ count }: Asked) => ({ headers: { 'content-language': count === 1 ? 'en' : 'de' }, body: page('lang') }),
    '/cache': ({ count }: Asked) => ({
      headers: count === 1 ? { 'x-robots-tag': 'noarchive' } : {},
      body: page('cache'),
    }),
    '/token': ({ count }: Asked) => page('token', '', `<meta name="csrf-token" content="${count}">`),
    '/preview': tagged('preview', () => ({ 'x-robots-tag': 'max-image-preview: none' })),
  };
  const site = await serveSite({ '/': page('root', anchors(...Object.keys(routes))), ...routes });
  const { run } = await crawl(site.origin, '--config', config, '--plugin', plugin);
  const received = () => Object.fromEntries(jsonLines(readFileSync(log, 'utf8')).map((row) => [row.title, row]));
  expect(Object.keys(received())).toHaveLength(9);
  expect(received().cache.cache).toEqual(['content']);
  writeFileSync(log, '');
  await run('crawl', '--refresh');
  const bo = expect.objectContaining({ 'X-Owner': ['Bo'] });
  expect(received()).toEqual({
    meta: expect.objectContaining({ 'metatag.edited': ['2024-05-01T10:00:02Z'] }),
    header: bo,
    markup: bo,
    tagged: bo,
    lang: expect.objectContaining({ lang: 'de' }),
    cache: expect.not.objectContaining({ cache: ['content'] }),
  });
  expect(site.log.findLast(({ path }) => path === '/preview')?.headers['if-none-match']).toBe('"1"');
});
