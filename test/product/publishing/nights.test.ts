// Many nights of one site. After each, every output has to show the site as it last was when it was sound.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openCrawl } from '../../../dist/index.js';
import { folder as crawlFolder } from '../../operations/crawl-folder.js';
import { dragline, jsonLines, scratch, start } from '../../support/cli.js';
import { randomOf } from '../../support/random.js';
import { anchors, page, serveSite } from '../../support/site.js';
import { CLOSED, FRAME, OUTAGES, words } from './kit.js';

const SINK = `import { appendFileSync } from 'node:fs';
export default ({ options }) => ({ name: 'log', sink: () => ({ write({ upserts, deletes }) {
  const rows = [...deletes.map(({ id }) => [id, null]), ...upserts.map(({ id, fields }) => [id, fields.content])];
  appendFileSync(options.path, '\\n' + JSON.stringify(rows) + '\\n');
  return [];
} }) });`;

const markOf = (text) => /mark\w+/.exec(text)?.[0];

test.each([Number(process.env.FUZZ_SEED ?? 1)])(
  'search, a sink and the export follow the sound site, from seed %i',
  async (seed) => {
    const random = randomOf(seed);
    /** The version of each page; a negative one is withdrawn with a 403. */
    const versions = new Map(Array.from({ length: 30 }, (_, n) => [`/p${n}`, n + 1]));
    let lastVersion = versions.size;
    let outage: { answer: (asked) => unknown; spares: (path: string) => boolean } | undefined;
    let onRequest = () => {};
    const site = await serveSite({
      '*': (asked) => {
        const { path } = asked;
        onRequest();
        if (path.startsWith('/closed')) return CLOSED;
        if (['/robots.txt', '/sitemap.xml', '/llms.txt'].includes(path)) return undefined;
        if (outage && !outage.spares(path)) return outage.answer(asked);
        if (path === '/') return page('Front', anchors(...versions.keys()));
        const version = versions.get(path);
        if (version === undefined || version < 0) return version && { status: 403 };
        if (asked.headers['if-none-match'] === `"${version}"`) return { status: 304 };
        return {
          headers: { etag: `"${version}"` },
          body: page(path, `${FRAME}<p>otter mark${version} ${words(version)}</p>`),
        };
      },
    });

    const [dir, folder] = [scratch(), scratch()];
    const [plugin, log, config] = ['sink.mjs', 'sink.jsonl', 'dragline.json'].map((name) => join(folder, name));
    writeFileSync(plugin, SINK);
    const settings = {
      seeds: [site.origin],
      fast: true,
      retries: 0,
      plugins: [{ use: plugin, options: { path: log } }],
    };
    writeFileSync(config, JSON.stringify(settings));
    const crawl = async (...flags) => {
      const { code, stdout } = await dragline('crawl', '--dir', dir, '--config', config, '--json', ...flags);
      expect(code).toBe(JSON.parse(stdout).outcome.needsAttention ? 3 : 0);
    };
    const crawlInProcess = async (refresh: boolean) => {
      const opened = await openCrawl({ dir, config });
      for await (const _ of opened.run({ refresh }));
      await opened.close();
    };
    const crawlUntilKilled = async () => {
      const { child, done } = start(['crawl', '--dir', dir, '--config', config, '--refresh']);
      let left = 10 + random(25);
      const waitMs = random(400);
      onRequest = () => --left === 0 && setTimeout(() => child.kill('SIGKILL'), waitMs);
      await done;
    };

    const change = () => {
      const pick = () => [...versions.keys()][random(versions.size)];
      for (let edits = random(12); edits > 0; edits--) versions.set(pick(), ++lastVersion);
      for (let removals = random(3); removals > 0; removals--) versions.delete(pick());
      for (let additions = random(4); additions > 0; additions--) versions.set(`/p${++lastVersion}`, lastVersion);
      if (random(3) === 0) versions.set(pick(), -1);
    };
    const sound = () =>
      Object.fromEntries([...versions].filter(([, n]) => n > 0).map(([path, n]) => [path, `mark${n}`]));

    const check = async (night: string) => {
      await crawlFolder(dir).expectSound();
      const marks = (rows) =>
        Object.fromEntries(
          rows
            .map(([url, text]) => [url.slice(site.origin.length), markOf(text) ?? text])
            .filter(([path]) => path !== '/'),
        );
      const exported = jsonLines((await dragline('export', '--dir', dir)).stdout);
      expect(marks(exported.map(({ url, text }) => [url, text])), `export, ${night}`).toEqual(sound());
      expect(exported[0].title, night).toBe('Front');
      // A kill may have cut a line short. That batch was sent again.
      const lines = readFileSync(log, 'utf8')
        .split('\n')
        .filter((line) => line.endsWith(']]'));
      const sent = [...new Map(lines.flatMap((line) => JSON.parse(line)))].filter(([, text]) => text !== null);
      expect(marks(sent), `sink, ${night}`).toEqual(sound());
      const opened = await openCrawl({ dir });
      const { hits } = await opened.search('otter', { limit: 1000 });
      expect(marks(hits.map(({ url, snippet }) => [url, snippet])), `search, ${night}`).toEqual(sound());
      expect((await opened.status()).indexed, night).toBe(hits.length + 1);
      await opened.close();
    };

    await crawl();
    const kinds = Object.entries({ ...OUTAGES, 500: () => ({ status: 500 }) });
    while (kinds.length > 0) {
      const [[kind, answer]] = kinds.splice(random(kinds.length), 1);
      const isPartial = random(3) === 0;
      const spared = new Set(['/', ...[...versions.keys()].filter((_, i) => i % 2)]);
      outage = { answer, spares: (path) => isPartial && spared.has(path) };
      if (random(3) === 0) await crawlUntilKilled();
      await crawl('--refresh');
      if (random(2) === 0) expect((await dragline('compact', '--dir', dir)).code).toBe(0);
      await check(`${isPartial ? 'partial ' : ''}outage of ${kind}`);

      outage = undefined;
      change();
      // After a whole outage every page is due, so no refresh is needed.
      if (isPartial && random(2) === 0) await crawlUntilKilled();
      await crawlInProcess(isPartial);
      await check(`recovery from ${kind}`);
    }
    const { code, stdout, stderr } = await dragline('verify', '--dir', dir);
    expect(code, stdout + stderr).toBe(0);
  },
  400_000,
);
