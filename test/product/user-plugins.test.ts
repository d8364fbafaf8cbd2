import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { expect, test, vi } from 'vitest';
import { crawl, scratch, start } from '../support/cli.js';
import { anchors, page, serveSite, typed } from '../support/site.js';

const inRepository = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const textOf = (path: string) => readFileSync(inRepository(path), 'utf8');

/** Writes a plugin with these hooks, and returns the flags that load it. `note` appends a line to its log. */
function pluginWith(hooks: string, settings = {}) {
  const folder = scratch();
  const [config, log] = [join(folder, 'config.json'), join(folder, 'log')];
  const code = `import { appendFileSync } from 'node:fs';
    const note = (line) => appendFileSync(${JSON.stringify(log)}, line + '\\n');
    export default (context) => ({ name: 'mine', ${hooks} });`;
  writeFileSync(join(folder, 'mine.mjs'), code);
  writeFileSync(config, JSON.stringify({ plugins: [{ use: './mine.mjs' }], threads: 1, retries: 0, ...settings }));
  return { flags: ['--config', config], log: () => (existsSync(log) ? readFileSync(log, 'utf8').split('\n') : []) };
}

function storedText(dir: string) {
  const folder = join(dir, 'segments');
  return readdirSync(folder)
    .map((name) => gunzipSync(readFileSync(join(folder, name))))
    .join('');
}

test("the guide's example is short, is shown as it is, and finds its links", async () => {
  const code = textOf('examples/plugin/data-links.mjs');
  expect(code.split('\n').length).toBeLessThan(30);
  expect(textOf('docs/plugins.md')).toContain(`\`\`\`js\n${code}\`\`\``);
  expect(textOf('docs/plugins.md')).toContain(textOf('examples/plugin/dragline.yaml'));

  const site = await serveSite({ '/': textOf('examples/plugin/page.html'), '*': ({ path }) => page(path) });
  const { pages } = await crawl(site.origin, '--config', inRepository('examples/plugin/dragline.yaml'));
  expect(site.paths()).toEqual(['/', '/about.html', '/items/1.html', '/?page=2&sort=name']);
  expect(String((await pages())[2].metadata['crawler.referrer-link-attribute'])).toBe('url');
});

test('the guide names every hook of the contract', () => {
  const contract = textOf('src/plugins/contract.ts').split('export interface Plugin {')[1] ?? '';
  const hooks = [...contract.matchAll(/^ {2}(\w+)\?\(/gm)].map(([, name]) => name);
  expect(hooks).toContain('extractLinks');
  expect(hooks.filter((name) => !textOf('docs/plugins.md').includes(`| \`${name}(`))).toEqual([]);
});

test('every hook has its effect', async () => {
  const site = await serveSite({
    '/': page('Home', anchors('/a?ref=1', '/filtered', '/virtual', '/captcha', '/notes.custom', '/favoured')),
    '/a': ({ count }) => (count > 1 ? page('A') : { status: 401 }),
    '/captcha': { status: 200, headers: { 'x-captcha': '1' } },
    '/notes.custom': typed('application/x-custom', '/from-custom'),
    '/from-custom': page('From custom'),
    '/favoured': page('Favoured'),
    '/side': typed('text/plain', 'asked on the side'),
  });
  const { flags, log } = pluginWith(
    `start: () => note('start'),
    normalizeUrl: (url) => url.replace('?ref=1', ''),
    filterUrl: ({ url }) => !url.endsWith('/filtered') || { reason: 'mine', detail: 'not wanted' },
    score: (url, share) => (url.endsWith('/favoured') ? 100 : share),
    beforeRequest({ headers, secretHeaders }) {
      headers.push(['X-Open', 'open-value']);
      secretHeaders.push(['X-Key', 'secret-value']);
    },
    protocol: ({ url, method }) => url.endsWith('/virtual') ? {
      url, method, fetchedAt: Date.now(), address: null, requestHeaders: [], protocol: 'HTTP/1.1', status: 200,
      statusText: 'OK', headers: [['Content-Type', 'text/html']], payload: Buffer.from('<title>Virtual</title>'),
      truncated: null,
    } : undefined,
    received: (exchange) => exchange.url.endsWith('/favoured')
      ? { ...exchange, payload: Buffer.from('<title>Swapped') } : undefined,
    resend: ({ status }) => status === 401,
    response: ({ headers }) => headers.some(([name]) => name === 'x-captcha')
      ? { reason: 'captcha', detail: null, retry: false } : undefined,
    parse: (page) => page.mediaType === 'application/x-custom' && Boolean(page.document.title = 'Custom'),
    extractLinks: (page) => page.document.title === 'Custom' ? [{ href: page.source(), notes: { mine: 7 } }] : [],
    async document(page) {
      if (!page.notes.mine) return;
      const { body } = await context.request(new URL('/side', page.url).href);
      const [known] = await context.lookUp([new URL('/', page.url).href]);
      page.document.fields.extra = [[page.notes.mine, Buffer.from(body), known.state].join(', ')];
    },
    schedule: (page) => (page.document.title === 'A' ? 3600 : undefined),
    sink: () => ({ write: async ({ upserts }) => upserts.forEach(({ fields }) => note('sink ' + fields.extra)) }),
    close: () => note('close'),`,
    { order: 'score' },
  );
  const { code, pages, run, dir } = await crawl(site.origin, ...flags);
  expect(code).toBe(0);
  expect(log().filter((line) => line === 'start')).toHaveLength(1);
  expect(log()).toEqual(expect.arrayContaining(['close', 'sink 7, asked on the side, fetched']));
  expect(site.paths().slice(0, 2)).toEqual(['/', '/favoured']);
  expect(site.paths().filter((path) => /ref|filtered|virtual/.test(path))).toEqual([]);
  expect((await pages()).map((row) => row.title)).toEqual(['Home', 'A', 'Virtual', 'Custom', 'Swapped', 'From custom']);
  expect(site.log[0].headers).toMatchObject({ 'x-open': 'open-value', 'x-key': 'secret-value' });
  expect(storedText(dir)).toContain('open-value');
  expect(storedText(dir)).not.toContain('secret-value');

  const why = async (path: string) => JSON.parse((await run('why', path, '--json')).stdout);
  expect(await why('/filtered')).toMatchObject({ state: 'skipped', reason: 'mine', detail: 'not wanted' });
  expect(await why('/captcha')).toMatchObject({ state: 'failed', reason: 'captcha' });
  const { dueAt, triedAt, indexes } = await why('/a?ref=1');
  expect((Date.parse(dueAt) - Date.parse(triedAt)) / 3_600_000).toBeCloseTo(1, 0);
  expect(indexes).toContainEqual({ name: 'mine', state: 'taken', reason: null });
});

test.each([
  ['throws', 'throw new Error("out of luck")', 'out of luck', 'plugin'],
  ['hangs in a promise', 'return new Promise(() => {})', 'no answer in 2 s', 'plugin'],
  ['spins for ever', 'for (;;);', 'no answer in', 'plugin-crash'],
  ['exits its thread', 'process.exit(3)', 'its thread exited', 'plugin-crash'],
])('a plugin that %s fails one document, whose bytes are kept', async (_, fault, message, expected) => {
  const site = await serveSite({
    '/': page('Home', anchors('/before', '/bad', '/after')),
    '/bad': page('Bad', 'bytes of the bad page'),
    '/before': page('Before'),
    '/after': page('After'),
  });
  const { flags } = pluginWith(`extractLinks({ url }) { if (url.endsWith('/bad')) { ${fault} } }`, { parseTimeout: 2 });
  const { code, stdout, run, dir } = await crawl(site.origin, '--json', ...flags);
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ complete: true, indexed: 3, problems: { plugin: 1 } });
  const { reason, exclusion, detail } = JSON.parse((await run('why', '/bad', '--json')).stdout);
  expect([reason, exclusion]).toEqual(['plugin', expected]);
  expect(detail).toMatch(new RegExp(`mine.*${message}`));
  expect(storedText(dir)).toContain('bytes of the bad page');
  // Reading it again on the only thread would end the command.
  if (fault.includes('exit')) expect((await run('reparse')).code).toBe(0);
});

test('a link may have null for what it lacks, and filters hear of none beyond the limit', async () => {
  const site = await serveSite({ '*': ({ path }) => page(path) });
  const hooks = `extractLinks: ({ depth }) => depth > 0 ? [] : [
      { href: '/a', kind: null }, { href: '/a' }, { href: '/b', text: null }, '/over', '/never',
    ],
    filterUrl({ url }) { if (url.endsWith('/never')) throw new Error('asked'); }`;
  const { code } = await crawl(site.origin, ...pluginWith(hooks, { maxLinks: 2 }).flags);
  expect(code).toBe(0);
  expect(site.paths()).toEqual(['/', '/a', '/b']);
});

test('a bad result fails its page alone, and names the plugin and the fault', async () => {
  const faults = {
    title: ['document', 'page.document.title = undefined', 'page.document.title: expected string'],
    number: ['document', 'page.document.fields.price = [5]', 'page.document.fields.price[0]: expected string'],
    document: ['document', 'page.document = null; throw new Error("halfway")', 'halfway'],
    headers: ['parse', 'page.headers.push(5)', 'page.headers['],
    notes: ['extractLinks', 'return [{ href: "/x", notes: { f() {} } }]', 'its result[0].notes.f: expected JSON'],
    schedule: ['schedule', 'return "daily"', 'its result: expected number'],
    protocol: ['protocol', 'return { status: 200 }', 'its result.fetchedAt'],
    response: ['response', 'page.payload = "text"', 'exchange.payload: expected bytes'],
  };
  const links = anchors(...Object.keys(faults).map((name) => `/${name}`), '/good');
  const site = await serveSite({ '/': page('Home', links), '*': ({ path }) => page(path) });
  const casesOf = (hook: string) =>
    Object.entries(faults).flatMap(([name, [own, fault]]) =>
      own === hook ? `if (page.url.endsWith('/${name}')) { ${fault} }` : [],
    );
  const hooks = [...new Set(Object.values(faults).map(([hook]) => hook))].map(
    (hook) => `${hook}(page) { ${casesOf(hook).join('\n')} },`,
  );
  const sink = 'sink: () => ({ write: ({ upserts }) => upserts.forEach(({ fields }) => note(fields.title)) })';
  const { flags, log } = pluginWith(`${hooks.join('')} ${sink}, filterUrl: ({ kind }) => kind !== 'sitemap' || 5`);
  const { code, pages, run } = await crawl(site.origin, ...flags);
  expect(code).toBe(0);
  expect(new Set(log())).toEqual(new Set(['Home', '/good', '']));
  const rows = await pages('--all');
  for (const [name, [hook, , message]] of Object.entries(faults)) {
    const { reason, detail } = rows.find(({ url }) => url.endsWith(`/${name}`));
    expect([reason, detail]).toEqual([
      'plugin',
      expect.stringContaining(`the plugin mine failed in ${hook}: ${message}`),
    ]);
  }
  expect((await run('verify')).code).toBe(0);
});

test("a slow close is awaited on every thread, also after Ctrl-C, and another plugin's fault is only told", async () => {
  const site = await serveSite({
    '/': page('Home', anchors('/slow')),
    '/slow': { delayMs: 60_000, body: page('Slow') },
  });
  const slowly = (line: string) =>
    `async () => { await new Promise((done) => setTimeout(done, 1500)); note('${line}'); }`;
  const { flags, log } = pluginWith(
    `opened: note('opened'), close: ${slowly('closed')},
    sink: () => ({ write: () => { note('writing'); return new Promise(() => {}); }, close: ${slowly('sink closed')} })`,
  );
  const broken = join(scratch(), 'broken.mjs');
  writeFileSync(broken, "export default () => ({ name: 'broken', close() { throw new Error('stuck'); } });");
  const plugins = ['--plugin', broken, '--plugin', join(flags[1], '../mine.mjs')];
  const running = start(['crawl', site.origin, '--fast', '--threads', 1, '--dir', scratch(), ...plugins]);
  await vi.waitUntil(() => log().includes('writing'), { timeout: 60_000 });
  running.child.kill('SIGINT');
  expect(await running.done).toMatchObject({
    code: 130,
    stderr: expect.stringContaining('broken failed in close: stuck'),
  });
  const count = (wanted: string) => log().filter((line) => line === wanted).length;
  expect(['opened', 'closed', 'sink closed'].map(count)).toEqual([3, 3, 1]);
});
