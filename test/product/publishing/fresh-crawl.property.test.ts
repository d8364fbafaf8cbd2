// A crawl that has followed a site through edits, new frames and kills has to show what a first crawl of it shows.
import { expect, test } from 'vitest';
import { openCrawl } from '../../../dist/index.js';
import { folder } from '../../operations/crawl-folder.js';
import { scratch, start } from '../../support/cli.js';
import { randomOf } from '../../support/random.js';
import { anchors, page, redirect, serveSite } from '../../support/site.js';
import { pathsOf, words } from './kit.js';

const NIGHTS = 8 * Math.min(5, Number(process.env.FUZZ_SCALE ?? 1));
const NOINDEX = '<meta name="robots" content="noindex">';

/** Only repetition shows that the banner and the footer are frame. */
function markupOf({ version, head = '' }, { banner, footer }, request: number) {
  const block = (name: string, text: number, lead: string) =>
    text === 0 ? '' : `<div class="${name}">${lead} ${words(-text, 20)}</div>`;
  const own = `<div class="c"><h1>${words(version, 3)}</h1><p>otter ${words(version)}</p></div>`;
  const body = `${block('a', banner, 'regatta')}${own}${block('b', footer && footer + 10, 'Copyright regatta')}`;
  return page(words(version, 2), `${body}<!-- ${request} -->`, head);
}

/** Returns the next cursor. */
async function follow(crawl, mirror: Map<string, unknown>, after?: string) {
  let cursor = after;
  for await (const change of crawl.changes({ after })) {
    if (change.op === 'delete') mirror.delete(change.url);
    else mirror.set(change.url, change.sections);
    cursor = change.cursor;
  }
  return cursor;
}

async function hitsOf(crawl) {
  const urlsWith = async (word) => (await crawl.search(word, { limit: 1000 })).hits.map(({ url }) => url).sort();
  return [await urlsWith('otter'), await urlsWith('regatta')];
}

test.each([Number(process.env.FUZZ_SEED ?? 1)])('search and the change feed catch up, from seed %i', async (seed) => {
  const random = randomOf(seed);
  const pages = new Map<string, object>(pathsOf(30).map((path, n) => [path, { version: n + 1 }]));
  const frame = { banner: 0, footer: random(2) };
  let lastVersion = pages.size;
  let onRequest = () => {};
  const site = await serveSite({
    '*': ({ path, count }) => {
      onRequest();
      const found = pages.get(path);
      if (path === '/') return page('Front', anchors(...pages.keys()));
      return found && (found.answer ?? markupOf(found, frame, count));
    },
  });
  const change = () => {
    const served = [...pages.keys()].filter((path) => !pages.get(path).answer && !pages.get(path).head);
    const [path, other] = [0, 1].map(() => served.splice(random(served.length), 1)[0]);
    const copy = pages.get(other);
    const changes = [
      () => pages.set(path, { version: ++lastVersion }),
      () => pages.set(path, copy),
      () => pages.set(`/copy${++lastVersion}`, copy),
      () => pages.set(`/p${++lastVersion}`, { version: lastVersion }),
      () => pages.set(path, { ...copy, head: `<link rel="canonical" href="${other}">` }),
      () => pages.set(path, { ...copy, head: NOINDEX }),
      () => pages.set(path, { answer: random(2) ? { status: 404 } : redirect(301, other) }),
      () => Object.assign(frame, { banner: random(3) }),
      () => Object.assign(frame, { footer: random(3) }),
    ];
    changes[random(changes.length)]();
  };

  const dir = scratch();
  const crawlInto = async (place: string) => {
    const crawl = await openCrawl({ dir: place, seeds: [site.origin], fast: true, retries: 0 });
    for await (const _ of crawl.run({ refresh: true, acceptDeletions: true }));
    return crawl;
  };
  const crawlUntilKilled = async () => {
    const { child, done } = start(['crawl', '--dir', dir, '--refresh']);
    let left = pages.size;
    const waitMs = random(300);
    onRequest = () => --left === 0 && setTimeout(() => child.kill('SIGKILL'), waitMs);
    await done;
  };

  const mirror = new Map();
  let cursor: string | undefined;
  for (let night = 0; night < NIGHTS; night++) {
    for (let count = 1 + random(4); count > 0; count--) change();
    if (night > 0 && random(3) > 0) {
      await crawlUntilKilled();
      const killed = await openCrawl({ dir });
      cursor = await follow(killed, mirror, cursor).finally(() => killed.close());
    }
    const [crawl, fresh, whole] = [await crawlInto(dir), await crawlInto(scratch()), new Map()];
    try {
      cursor = await follow(crawl, mirror, cursor);
      await follow(fresh, whole);
      expect(mirror, `night ${night}`).toEqual(whole);
      expect(await hitsOf(crawl), `night ${night}`).toEqual(await hitsOf(fresh));
      expect(whole.size).toBeGreaterThan(5);
    } finally {
      await Promise.all([crawl.close(), fresh.close()]);
    }
    if (random(3) === 0) await folder(dir).run('compact');
    await folder(dir).expectSound();
  }
});
