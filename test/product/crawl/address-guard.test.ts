// No packet leaves loopback here: a seed is "public" only to an injected resolver, and is reached through our own proxy.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startRun } from '../../../dist/crawl/start.js';
import { openStorage } from '../../../dist/storage/storage.js';
import { guardForSeeds, Router } from '../../../src/crawl/coordinator/router.js';
import { proxyRules } from '../../../src/net/http/connections/proxy-rules.js';
import { scratch } from '../../support/cli.js';
import { anchors, page, redirect, serveSite, typed } from '../../support/site.js';

const NAMES = {
  'public.example': ['93.184.215.14'],
  'inward.example': ['127.0.0.1'],
  'wiki.corp': ['10.1.2.3'],
  'hr.corp': ['192.168.4.5'],
  'both.example': ['10.0.0.9', '93.184.215.15'],
  'metadata.example': ['169.254.169.254'],
};
const resolve = async (host) => {
  const addresses = NAMES[host] ?? (/^[\d.]+$|^\[/.test(host) && [host.replace(/[[\]]/g, '')]);
  return addresses ? { addresses } : { error: 'no such name', permanent: true };
};

/** The router only decides; it connects to nothing. */
async function verdicts(seedHosts, hosts) {
  const router = new Router(resolve, proxyRules({}, {}));
  const guard = await guardForSeeds(seedHosts, resolve);
  if (guard) router.obey(guard);
  const routes = await Promise.all(hosts.map((host) => router.route(`http://${host}/`)));
  return routes.map((route) => route.addresses?.join() ?? route.cause.reason);
}

test('public seeds open no private address, however it is named', async () => {
  const inside = [
    'inward.example',
    'wiki.corp',
    'metadata.example',
    '127.0.0.1',
    '0.0.0.0',
    '[::1]',
    '[::ffff:7f00:1]',
  ];
  expect(await verdicts(['public.example'], inside)).toEqual(inside.map(() => 'private-address'));
  expect(await verdicts(['public.example'], ['both.example'])).toEqual(['93.184.215.15']);
});

test('private seeds open the private network, but not loopback or link-local addresses', async () => {
  const asked = ['hr.corp', 'public.example', 'inward.example', 'metadata.example'];
  expect(await verdicts(['wiki.corp'], asked)).toEqual([
    '192.168.4.5',
    '93.184.215.14',
    'private-address',
    'private-address',
  ]);
});

test('among public seeds, a private one opens only itself', async () => {
  expect(await verdicts(['public.example', 'wiki.corp'], ['wiki.corp', 'hr.corp'])).toEqual([
    '10.1.2.3',
    'private-address',
  ]);
});

async function crawlPublicSite(allowPrivate) {
  const inner = await serveSite({ '*': page('Inner') });
  const { port } = new URL(inner.origin);
  // A forward proxy is asked for whole URLs.
  const proxy = await serveSite({
    'http://public.example/robots.txt': typed('text/plain', ''),
    'http://public.example/': page(
      'Public',
      anchors(`${inner.origin}/link`, `http://inward.example:${port}/name`, '/hop'),
    ),
    'http://public.example/hop': redirect(302, `${inner.origin}/redirect`),
    'http://public.example/sitemap.xml': typed(
      'text/xml',
      `<urlset><url><loc>${inner.origin}/listed</loc></url></urlset>`,
    ),
  });
  const plugin = join(scratch(), 'curious.mjs');
  writeFileSync(
    plugin,
    `export default ({ request }) => ({ name: 'curious', start: () => request('${inner.origin}/side').then(() => {}) });`,
  );
  const settings = {
    scope: 'any',
    delay: 0,
    proxy: proxy.origin,
    noProxy: ['127.0.0.1', 'inward.example'],
    plugins: [{ use: plugin }],
  };
  const given = [{ settings: { seeds: ['http://public.example/'], ...settings, allowPrivate } }];
  const storage = await openStorage({ type: 'folder', dir: scratch() }, { create: true });
  const { after } = await (await startRun(storage, given, {}, { warn() {}, resolve })).done;
  await storage.close();
  return { inner, after };
}

test('a public crawl stays off loopback, by link, redirect, sitemap, DNS answer or side request', async () => {
  const { inner, after } = await crawlPublicSite(false);
  expect(inner.log).toEqual([]);
  expect(after['skip:private-address']).toBe(4);
});

test('the user can allow it', async () => {
  expect((await crawlPublicSite(true)).inner.paths().sort()).toEqual([
    '/link',
    '/listed',
    '/name',
    '/redirect',
    '/side',
  ]);
});
