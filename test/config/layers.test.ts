import { describe, expect, test } from 'vitest';
import { applyLayers, baseOf, flatten, type Given, type SharedSettings } from '../../src/config/layers.js';
import { resolveSettings } from '../../src/config/resolve.js';
import { withoutSecrets } from '../../src/config/secrets.js';
import { type Grouping, membershipOf, PLAIN, regroup } from '../../src/config/seeds/groups.js';
import { Sites } from '../../src/config/sites.js';
import { resolveGroups } from '../../src/storage/stored-settings.js';

const [A, B, C] = ['https://example.com/', 'https://example.org/', 'https://example.net/'];
const flags = (settings) => ({ settings });
const file = (settings, path = '/dragline.yaml') => ({ file: path, settings });
const urlsOf = ({ seeds = [] }) => seeds.map((seed) => seed.url ?? seed);

/** Plays commands, each a layer or a list of them, on a new crawl. */
async function after(...commands) {
  let shared: SharedSettings = { input: {}, files: {} };
  let grouping: Grouping = { groups: [], elsewhere: PLAIN, lists: [] };
  const known = new Map<string, string>();
  for (const command of commands) {
    const given: Given = [command].flat();
    const added = urlsOf(flatten(given));
    const applied = applyLayers(shared, given, flatten(given));
    shared = { ...applied.shared, input: withoutSecrets(applied.shared.input) };
    const steps = applied.changes.map(({ seeds, change }) => ({
      change,
      seeds: typeof seeds === 'string' ? seeds : () => urlsOf(seeds),
    }));
    const parts = { steps, base: baseOf(shared.input), added: added.length ? () => added : null };
    ({ grouping } = await regroup(grouping, { ...parts, known: async () => known }));
    for (const url of added) known.set(url, url);
  }
  const sites = new Sites(resolveSettings({}));
  const urls = [...known.keys()];
  sites.learn({ table: resolveGroups({ shared, grouping }), urls, groups: urls.map(membershipOf(grouping.lists)) });
  return { input: shared.input, grouping, sites, delays: urls.map((url) => sites.at(url).delay) };
}

describe("the crawl's settings", () => {
  const solr = { url: 'http://solr.example/core' };
  test.each([
    ['stay when seeds are named', [flags({ seeds: [A], solr }), flags({ seeds: [B] })], { solr }],
    ['flags add to exclude', [flags({ exclude: ['a'] }), flags({ exclude: ['b', 'a'] })], { exclude: ['a', 'b'] }],
    ["a file's list is whole", [flags({ exclude: ['a'] }), file({ exclude: ['b'] })], { exclude: ['b'] }],
    ['flags add to that too', [[file({ exclude: ['b'] }), flags({ exclude: ['c'] })]], { exclude: ['b', 'c'] }],
    ['a deleted key goes', [file({ timeout: 5, retries: 1, solr }), file({ retries: 1 })], { retries: 1 }],
    ['so does one in a section', [file({ solr: { ...solr, batchSize: 9 } }), file({ solr })], { solr }],
    ['not without the file', [file({ timeout: 5 }), flags({}), file({}, '/other.yaml')], { timeout: 5 }],
    ['but when it is back', [file({ timeout: 5 }), flags({ seeds: [A] }), file({})], {}],
    ['not what a flag set since', [file({ timeout: 5 }), flags({ timeout: 9 }), file({})], { timeout: 9 }],
    [
      'a password goes with its URL',
      [file({ solr: { url: 'http://u:p@solr.example/core' } }), file({ solr })],
      { solr },
    ],
  ])('%s', async (_, commands, expected) => {
    expect((await after(...commands)).input).toEqual(expected);
  });

  test('credentials are added by origin, and no two share a variable', async () => {
    const entry = (origin, password = 'written out') => ({ origin, username: 'u', password });
    const moved = entry(A, '$' + '{DRAGLINE_CREDENTIALS_1_PASSWORD}');
    const { input } = await after(
      flags({ credentials: [moved] }),
      flags({ credentials: [entry(B)] }),
      flags({ credentials: [entry(B)] }),
    );
    expect(input.credentials).toEqual([moved, entry(B, '$' + '{DRAGLINE_CREDENTIALS_1_PASSWORD_2}')]);
  });
});

describe('the delay of each seed', () => {
  const fast = (...seeds) => flags({ seeds, fast: true });
  const plain = (...seeds) => flags({ seeds });
  test.each([
    ['fast, then plain', [fast(A), plain(B)], [0, 0.5]],
    ['plain, then fast', [plain(A), fast(B)], [0.5, 0]],
    ['named again', [fast(A), plain(B), plain(A, C)], [0, 0.5, 0.5]],
    ['named again, fast', [plain(A, B, C), fast(B)], [0.5, 0, 0.5]],
    ['no seeds mean all that there are', [plain(A), plain(B), flags({ fast: true }), plain(C)], [0, 0, 0.5]],
    ['undone', [fast(A, B), flags({ seeds: [A], fast: false })], [0.5, 0]],
    ['a longer one stays for all', [fast(A), flags({ seeds: [B], delay: 3 }), plain(C)], [0, 3, 3]],
    ['until it is shortened for all', [flags({ seeds: [A], delay: 3 }), flags({ delay: 1 }), plain(B)], [1, 1]],
    [
      "a file's are for its own seeds",
      [file({ seeds: [A], fast: true }), [file({ seeds: [A], fast: true }), plain(B)]],
      [0, 0.5],
    ],
    [
      'a file without seeds',
      [plain(A), [file({ fast: true }), plain(B)], [file({ fast: true }), plain(C)]],
      [0.5, 0, 0],
    ],
    ['deleted from the file', [file({ seeds: [A], fast: true }), fast(B), file({ seeds: [A] })], [0.5, 0]],
    ['written with a seed', [file({ seeds: [A, { url: B, settings: { fast: true } }], delay: 0.2 })], [0.2, 0]],
    [
      'and deleted there',
      [file({ seeds: [A, { url: B, settings: { fast: true } }] }), file({ seeds: [A, B] })],
      [0.5, 0.5],
    ],
  ])('%s', async (_, commands, expected) => {
    expect((await after(...commands)).delays).toEqual(expected);
  });

  test('only the smaller groups are listed, whichever came first', async () => {
    const many = Array.from({ length: 500 }, (_, i) => `https://site${i}.example/`);
    expect((await after(fast(...many))).grouping.lists).toEqual([]);
    expect((await after(fast(...many), plain(A))).grouping.lists).toEqual([[], [A]]);
    expect((await after(plain(A), fast(...many))).grouping.lists).toEqual([[], [A]]);
  });
});

describe('where seeds meet', () => {
  test('a host and its ports take the most polite pace, and a folder its own robots rules', async () => {
    const { sites } = await after(
      flags({ seeds: [`${A}theirs/`] }),
      flags({ seeds: [`${A}mine/`, 'https://example.com:8443/'], fast: true, robots: false, insecure: true }),
    );
    expect(sites.ofHost('www.example.com')).toMatchObject({ delay: 0.5, hostConcurrency: 1 });
    expect([`${A}mine/x`, `${A}theirs/x`, `${A}x.js`].map((url) => sites.at(url).robots)).toEqual([false, true, true]);
    expect([`${A}mine/x`, 'https://example.com:8443/'].map((url) => sites.ofOrigin(url).insecure)).toEqual([
      false,
      true,
    ]);
  });

  test('a wider scope brings its settings along, but not to the host of another seed', async () => {
    const loose = { fast: true, allowPrivate: true };
    const { sites } = await after(
      flags({ seeds: ['https://shop.example.com/'] }),
      flags({ seeds: [A], scope: 'domain', ...loose }),
    );
    expect(['wiki.example.com', 'shop.example.com', 'example.org'].map((host) => sites.ofHost(host).delay)).toEqual([
      0, 0.5, 0.5,
    ]);
    expect([sites.ofOrigin(B).allowPrivate, sites.ofOrigin(B, A).allowPrivate]).toEqual([false, true]);
  });

  test('the nearest seed decides, in whatever order the seeds came', async () => {
    const { sites } = await after(
      flags({ seeds: [A, `${A}docs/old/`] }),
      flags({ seeds: [`${A}docs/`], robots: false }),
    );
    expect(['x', 'docs/x', 'docs/old/x'].map((path) => sites.at(A + path).robots)).toEqual([true, false, true]);
  });

  test('hosts that two open scopes reach take the stricter settings', async () => {
    const { sites } = await after(flags({ seeds: [A], scope: 'any' }), flags({ seeds: [B], scope: 'any', fast: true }));
    expect(['example.org', 'example.net'].map((host) => sites.ofHost(host).delay)).toEqual([0, 0.5]);
  });

  test('a page needs the include of only one seed that spans it', async () => {
    const { sites } = await after(flags({ seeds: [A, `${B}docs/`], include: ['keep'] }), flags({ seeds: [B] }));
    expect([`${A}keep`, `${A}x`, `${B}docs/x`].map((url) => sites.notIncluded(url)?.reason)).toEqual([
      undefined,
      'include',
      undefined,
    ]);
  });
});
