import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { findChromium } from '../../../src/net/browser/chromium.js';
import { configuredCrawl } from '../../product/web/kit.js';
import { crawl, scratch, start } from '../../support/cli.js';
import { anchors, page, redirect, serveSite, typed } from '../../support/site.js';

function hasChromium() {
  try {
    return Boolean(findChromium(undefined));
  } catch {
    console.warn('Rendering is not tested, since there is no Chromium on PATH.');
    return false;
  }
}

const script = (code: string) => typed('text/javascript', code);
const shell = (code: string) => page('Shell', `<div id="root"></div><script>${code}</script>`);
const ONLY_BROWSER = ['--scripts', 'off', '--threads', 1];

test('a crawl without rendering suggests it once, and only for shells', async () => {
  const full = page('Full', `${anchors('/1', '/2')}<script>1</script>`);
  const site = await serveSite({ '/': full, '/1': shell('1'), '/2': shell('2') });
  expect((await crawl(site.origin)).stderr.match(/--render auto/g)).toHaveLength(1);
  expect((await crawl(site.origin, '--max-depth', 0)).stderr).not.toContain('--render');
});

test('an empty seed with no browser at hand is stored, with advice', async () => {
  const site = await serveSite({ '/': shell('1') });
  const { code, stderr } = await start(['crawl', site.origin, '--fast', '--dir', scratch()], {
    env: { PATH: scratch() },
  }).done;
  expect(code).toBe(0);
  expect(stderr).toMatch(/apt install chromium.*--render auto/);
});

test('a browser that is missing or does not start stops the crawl with advice', async () => {
  const site = await serveSite({ '/': shell('1') });
  const args = ['crawl', site.origin, '--render', 'auto', '--dir', scratch()];
  const missing = await start(args, { env: { PATH: scratch() } }).done;
  expect(missing).toMatchObject({ code: 2, stderr: expect.stringContaining('apt install chromium') });
  const broken = join(scratch(), 'broken');
  writeFileSync(broken, '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  expect((await start([...args, '--browser', broken]).done).stderr).toContain('Cannot start the browser');
  expect(site.paths()).toEqual([]);
});

describe.skipIf(!process.env.CI && !hasChromium())('with Chromium', () => {
  test("a plugin's parser reads the rendered page", async () => {
    const site = await serveSite({ '/': shell("root.textContent = 'made ' + 'here'") });
    const plugin = join(scratch(), 'parser.mjs');
    const parse = 'parse(page) { page.document.title = page.html().text; return true; }';
    writeFileSync(plugin, `export default () => ({ name: 'parser', ${parse} });`);
    const { pages } = await crawl(site.origin, '--render', 'auto', '--plugin', plugin, ...ONLY_BROWSER);
    expect(await pages()).toMatchObject([{ title: 'made here' }]);
  });

  test('a logged-in page loads its data, but neither goes to nor prefetches what acts', async () => {
    const data = '/wp-admin/admin-ajax.php?action=load&_wpnonce=0a1b2c3d4e';
    const site = await serveSite({
      '/': shell(`document.head.insertAdjacentHTML('beforeend', '<link rel=prefetch href=/posts/1/delete>');
        fetch('/posts/2/delete', { headers: { 'X-Sec-Purpose': 'prefetch' } });
        fetch('${data}').then(() => { window.open('/next'); location.href = '/posts/3/delete'; });`),
    });
    const credentials = [{ origin: site.origin, token: 'be4rer-token' }];
    await configuredCrawl({ seeds: [site.origin], credentials }).run('--render', 'always', ...ONLY_BROWSER);
    expect(site.paths()).toEqual(['/', data, '/next']);
  });

  test('finds the links and text that exist only after scripts have run', async () => {
    const app = page('', '<noscript>Enable JavaScript</noscript><div id="root"></div><script src="/old.js"></script>');
    const site = await serveSite({
      '/': app,
      '/one': app,
      '/old.js': redirect(302, '/app.js'),
      '/app.js': script(`setTimeout(async () => {
        const { title, links } = await (await fetch('/api', { method: 'POST', body: location.pathname })).json();
        document.title = title;
        root.attachShadow({ mode: 'open' }).innerHTML = links.map((name) => '<a href=/' + name + '>Caf\\xe9</a>').join('');
        new Image().src = '/image';
      }, 400)`),
      '/api': ({ body }) => typed('application/json', JSON.stringify({ title: `At ${body}`, links: ['one', 'hop'] })),
      '/hop': shell('window.open("/po" + "pup"); location.href = "/ful" + "l"'),
      '/full': page('Full', `${'Enough to read. '.repeat(9)}<script>document.title = 'Rendered'</script>`),
    });
    const { pages } = await crawl(site.origin, '--render', 'auto', ...ONLY_BROWSER, '--exclude', 'popup');
    const rows = await pages();
    expect(rows.map((row) => row.title)).toEqual(['At /', 'At /one', 'Shell', 'Full']);
    expect(rows[0].text).toBe('Café Café');
    expect(rows[2].links).toMatchObject([
      { url: `${site.origin}/popup` },
      { url: `${site.origin}/full`, via: 'render' },
    ]);
    // Each script is fetched once as a link and once for the browser, however many pages load it.
    expect(Object.fromEntries(site.counts)).toMatchObject({ '/': 1, '/full': 1, '/app.js': 2, '/api': 2 });
    expect(site.paths().filter((path) => /image|popup|favicon/.test(path))).toEqual([]);
  });

  test('modules load, the same-origin policy holds, and links shows the rendered page', async () => {
    const cors = { 'access-control-allow-origin': '*', 'access-control-allow-headers': 'x-app' };
    const api = await serveSite({ '/open': typed('text/plain', 'open', cors), '/closed': typed('text/plain', 'leak') });
    const site = await serveSite({
      '/': page('', '<script type="module" src="/main.js"></script>'),
      '/main.js': redirect(302, '/v2/main.js'),
      '/v2/main.js': script(`const { link } = await import('./link.js');
        const read = (path, init) => fetch('${api.origin}' + path, init).then((reply) => reply.text(), () => 'refused');
        link(await read('/open', { headers: { 'x-app': '1' } }));
        link(await read('/closed'));`),
      '/v2/link.js': script('export const link = (to) => (document.body.innerHTML += "<a href=" + to + ">x</a>")'),
    });
    const flags = ['--render', 'auto', '--scope', 'host', '--delay', 0, '--json'];
    const { links } = JSON.parse((await start(['links', site.origin, ...flags]).done).stdout);
    expect(links.map(({ href }: { href: string }) => href)).toEqual(['/main.js', 'open', 'refused']);
  });

  test('loads what it needs from other hosts, politely and without cookies, and is scrolled within a bound', async () => {
    const open = { 'access-control-allow-origin': '*', 'set-cookie': 'seen=1' };
    const cdn = await serveSite(
      {
        '/robots.txt': typed('text/plain', 'User-agent: *\nDisallow: /barred', open),
        '/look.css': typed('text/css', 'p { height: 900px }'),
        '/app.js': script(`let rows = 0;
          const add = () => root.insertAdjacentHTML('beforeend', '<p>Row ' + ++rows);
          const cdn = (path) => new URL(path, document.scripts[0].src);
          fetch(cdn('/title')).then((reply) => reply.text()).then((title) => { document.title = title; add(); });
          fetch(cdn('/barred')); fetch(cdn('/visit'), { mode: 'no-cors' });
          onscroll = () => scrollY + innerHeight >= document.documentElement.scrollHeight - 1 && add();`),
        '/title': typed('text/plain', 'From afar', open),
      },
      '127.0.0.2',
    );
    const head = `<link rel="stylesheet" href="${cdn.origin}/look.css">`;
    const site = await serveSite({
      '/': page('', `<div id="root"></div><script src="${cdn.origin}/app.js"></script>`, head),
    });
    const credentials = [{ origin: site.origin, token: 'be4rer-token' }];
    const { run, rows } = configuredCrawl({ seeds: [site.origin], credentials, maxScrolls: 3 });
    expect((await run('--render', 'auto', ...ONLY_BROWSER)).stderr).toContain('maxScrolls');
    expect(await rows()).toMatchObject([{ title: 'From afar', text: 'Row 1\nRow 2\nRow 3\nRow 4' }]);
    expect(cdn.paths().sort()).toEqual(['/app.js', '/look.css', '/title']);
    expect(cdn.log.filter(({ headers }) => headers.cookie ?? headers.authorization)).toEqual([]);
    expect(Math.min(...cdn.log.slice(1).map(({ at }, i) => at - cdn.log[i].at))).toBeGreaterThanOrEqual(490);
  });

  test('a stored shell is rendered when asked, with its hash routes, and again when what it loads changes', async () => {
    const site = await serveSite({
      '/app': redirect(301, '/app/'),
      '/app/': ({ headers }) =>
        headers['if-none-match']
          ? { status: 304 }
          : {
              headers: { etag: '"1"' },
              body: shell(`fetch('data' + (location.hash.replace(/#!?/, '') || '/home'))
              .then((reply) => reply.text()).then((markup) => (root.innerHTML = markup))`),
            },
      '/app/data/home': `Home ${anchors('#/guide#part', '#!/old', '#/', '#place')}`,
      '/app/data/guide': 'First words',
      '/app/data/old': 'Old words',
    });
    const { run, pages } = await crawl(`${site.origin}/app/`, '--render', 'never', '--no-index', ...ONLY_BROWSER);
    await run('crawl', `${site.origin}/app#/guide`, '--delay', 0, '--render', 'auto');
    site.routes['/app/data/guide'] = 'First words, and more';
    site.routes['/app/data/home'] = { status: 503, body: 'Something has gone wrong' };
    await run('crawl', '--refresh');
    const texts = (await pages()).map(({ url, text }) => [url.slice(site.origin.length), text.split(' #')[0]]);
    expect(Object.fromEntries(texts)).toEqual({
      '/app/': 'Home',
      '/app/#/guide': 'First words, and more',
      '/app/#!/old': 'Old words',
    });
    const { fetches } = JSON.parse((await run('why', '/app/#!/old', '--json')).stdout);
    expect(fetches).toMatchObject([{ unchanged: false }, { unchanged: true }]);
  });

  test('no page sees what an earlier one stored', async () => {
    const leaving = shell(`
      document.title = 'Saw:' + [localStorage.a, sessionStorage.a, document.cookie, window.name].join('');
      localStorage.a = sessionStorage.a = window.name = 'a';
      document.cookie = 'a=a';
      root.innerHTML = '<a href="/next">Next</a>';`);
    const site = await serveSite({ '/': leaving, '/next': leaving });
    const { pages } = await crawl(site.origin, '--render', 'auto', ...ONLY_BROWSER);
    expect((await pages()).map((row) => row.title)).toEqual(['Saw:', 'Saw:']);
  });

  test('nothing gets around filters and robots.txt', async () => {
    const contacts: string[] = [];
    const tcp = createServer((socket) => contacts.push('tcp') && socket.destroy());
    const udp = createSocket('udp4').on('message', () => contacts.push('udp'));
    await Promise.all([once(tcp.listen(0, '127.0.0.1'), 'listening'), once(udp.bind(0, '127.0.0.1'), 'listening')]);
    onTestFinished(() => void [tcp.close(), udp.close()]);
    const other = `127.0.0.1:${(tcp.address() as { port: number }).port}`;
    const relations = ['preconnect', 'dns-prefetch', 'prefetch', 'stylesheet', 'modulepreload'];
    const site = await serveSite({
      '/robots.txt': typed('text/plain', 'User-agent: *\nDisallow: /private'),
      '/bounce': redirect(302, `http://${other}/`),
      '/worker.js': script(`fetch('http://${other}/'); fetch('/private'); new WebSocket('ws://${other}/')`),
      '/': page(
        'Raw',
        `${relations.map((rel) => `<link rel="${rel}" href="http://${other}/">`).join('')}
        <img src="http://${other}/"><iframe src="http://${other}/"></iframe><script src="http://${other}/"></script>
        <script type="speculationrules">{"prefetch": [{"urls": ["/private", "http://${other}/"]}]}</script>
        <script>
          for (const url of ['http://${other}/', '/bounce', '/private']) fetch(url, { keepalive: true });
          fetch('/write', { method: 'DELETE' });
          new WebSocket('ws://${other}/'); new WebSocket('ws://' + location.host + '/socket');
          new EventSource('http://${other}/'); new Worker('/worker.js');
          navigator.sendBeacon('http://${other}/'); navigator.serviceWorker?.register('/service.js');
          window.open('http://${other}/');
          const frame = document.body.appendChild(document.createElement('iframe')).contentWindow;
          const Peer = window.RTCPeerConnection ?? frame.RTCPeerConnection;
          const peer = Peer && new Peer({ iceServers: [{ urls: 'stun:127.0.0.1:${udp.address().port}' }] });
          peer?.createDataChannel(''); peer?.setLocalDescription();
          setTimeout(() => (document.title = 'Ran to the end'), 1000);
        </script>`,
      ),
    });
    const { pages } = await crawl(site.origin, '--render', 'always', '--exclude', other, ...ONLY_BROWSER);
    expect(await pages()).toMatchObject([{ title: 'Ran to the end' }]);
    expect(site.paths().sort()).toEqual(['/', '/bounce', '/worker.js']);
    expect(contacts).toEqual([]);
  });

  test('a page that hangs keeps its raw HTML until a refresh renders it, and one that polls is taken as it is', async () => {
    const site = await serveSite({
      '/': page('Spinning', `${anchors('/polling')}<script src="/app.js"></script>`),
      '/app.js': script('document.title = "Never seen"; for (;;);'),
      '/polling': shell(
        'document.title = "Polled"; (function poll() { fetch("/tick?" + Math.random()).then(poll) })()',
      ),
    });
    const config = join(scratch(), 'config.json');
    writeFileSync(config, JSON.stringify({ parseTimeout: 8 }));
    const { pages, run } = await crawl(site.origin, '--render', 'always', '--config', config, ...ONLY_BROWSER);
    expect(await pages()).toMatchObject([{ title: 'Spinning', reason: 'render' }, { title: 'Polled' }]);
    const story = JSON.parse((await run('why', '/', '--json')).stdout);
    expect(story).toMatchObject({ state: 'fetched', reason: 'render', exclusion: null });

    // The page itself has not changed.
    Object.assign(site.routes, { '/app.js': script('document.title = "Rendered"'), '/polling': undefined });
    await run('crawl', '--refresh');
    expect((await pages())[0]).toMatchObject({ title: 'Rendered', reason: null });
  });

  /** The processes that carry a mark which only this test's crawl and its children have. */
  function marked(mark: string) {
    return readdirSync('/proc').filter((name) => {
      try {
        return /^\d+$/.test(name) && readFileSync(`/proc/${name}/cmdline`, 'latin1').includes(mark);
      } catch {
        return false;
      }
    });
  }

  async function startStuckCrawl() {
    const site = await serveSite({ '/': shell('fetch("/slow")'), '/slow': { delayMs: 4000 } });
    // The browser's profile goes here, so the folder is in the command line of each of its processes.
    const mark = scratch();
    const args = ['crawl', site.origin, '--render', 'auto', '--fast', '--dir', scratch(), '--json', ...ONLY_BROWSER];
    const running = start(args, { env: { TMPDIR: mark } });
    await vi.waitUntil(() => site.counts.has('/slow'), 60_000);
    expect(marked(mark)).not.toEqual([]);
    return { ...running, mark, site };
  }

  describe.runIf(process.platform === 'linux')('its processes', () => {
    test.each(['SIGINT', 'SIGKILL'] as const)('end with the crawl on %s', async (signal) => {
      const { child, done, mark } = await startStuckCrawl();
      child.kill(signal);
      expect((await done).code).toBe(signal === 'SIGINT' ? 130 : null);
      await vi.waitUntil(() => marked(mark).length === 0, 20_000);
    });

    test('are started again when they die', async () => {
      const { done, mark, site } = await startStuckCrawl();
      const main = marked(mark).find((id) => !readFileSync(`/proc/${id}/cmdline`, 'latin1').includes('--type='));
      process.kill(Number(main), 'SIGKILL');
      expect(JSON.parse((await done).stdout)).toMatchObject({ pages: 1, problems: {} });
      expect(site.counts.get('/slow')).toBe(2);
    });
  });
});
