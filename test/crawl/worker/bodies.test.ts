import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { crawl, scratch } from '../../support/cli.js';
import { anchors, page, serveSite, typed } from '../../support/site.js';

/** Each page says its own name throughout, and they come in every size and framing. */
async function serveVariedPages() {
  const texts = new Map();
  const routes = {};
  for (let i = 0; i < 150; i++) {
    const name = `page${String.fromCharCode(97 + (i % 26), 97 + Math.floor(i / 26))}`;
    const text = `${name} `.repeat(i % 50 === 7 ? 400_000 : 300 + ((i * 7919) % 12_000)).trim();
    const body = page(name, text);
    const inChunks = (response) => {
      response.writeHead(200, { 'content-type': 'text/html' }).write(body.slice(0, 1000));
      setTimeout(() => response.end(body.slice(1000)), i % 5);
    };
    const sized = typed('text/html', body, { 'content-length': String(body.length) });
    const zipped = typed('text/html', gzipSync(body), { 'content-encoding': 'gzip' });
    routes[`/${name}`] = [sized, zipped, { write: inChunks }][i % 3];
    texts.set(name, text);
  }
  const site = await serveSite({ ...routes, '/': page('Home', anchors(...Object.keys(routes))) });
  return { url: `${site.origin}/`, texts };
}

test('every page keeps its own bytes while their memory is used again', async () => {
  const { url, texts } = await serveVariedPages();
  const { pages, run } = await crawl(url, '--fast');
  const intact = (await pages()).filter(({ title, text }) => texts.get(title) === text);
  expect(intact).toHaveLength(texts.size);
  expect((await run('verify')).code).toBe(0);
});

test("a body that a user's plugin holds on to never changes", async () => {
  const { url, texts } = await serveVariedPages();
  const [plugin, report] = ['keeper.mjs', 'intact.txt'].map((name) => join(scratch(), name));
  writeFileSync(
    plugin,
    `import { appendFileSync } from 'node:fs';
    const kept = [];
    export default () => ({
      name: 'keeper',
      document: ({ body }) => void kept.push([body, Buffer.from(body)]),
      close: () => appendFileSync(${JSON.stringify(report)}, kept.map(([body, copy]) => +copy.equals(body)).join('')),
    });`,
  );
  await crawl(url, '--fast', '--plugin', plugin);
  expect(readFileSync(report, 'utf8')).toBe('1'.repeat(texts.size + 1));
});
