// Ten times the work, a long queue, and many hosts. Arguments choose among: growth, queue, hosts.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { madeUpWeb } from './made-up-web.mjs';
import { check, crawl, median, scratch, show } from './measure.mjs';

const ENDLESS = Number.POSITIVE_INFINITY;

async function growth() {
  const web = await madeUpWeb({ pages: ENDLESS, fanOut: 21, offset: 0 });
  const results = [];
  // A machine's speed drifts, so the short crawls stand on both sides of the long one.
  for (const pages of [10_000, 10_000, 100_000, 10_000, 10_000, 10_000]) {
    const result = await crawl(...web.flags(10), '--dir', scratch(), '--fast', '--max-pages', pages);
    check(result.status.pages === pages, `${result.status.pages} pages were stored, not ${pages}`);
    show(`${pages} pages`, result, `${result.status.queued} URLs queued`);
    results.push(result);
  }
  web.close();
  const [large] = results.splice(2, 1);
  const small = median(results, 'cpu');
  console.log(
    `Ten times the pages: ${(large.cpu / small.cpu).toFixed(1)}x the CPU, ${(large.peakMb / small.peakMb).toFixed(2)}x the memory`,
  );
}

async function queue() {
  const [fanOut, morePages] = [1000, 20_000];
  for (const queued of [100_000, 10_000_000]) {
    const shape = { pages: ENDLESS, fanOut, offset: 0 };
    const web = await madeUpWeb(shape);
    const dir = scratch();
    const filled = await crawl(...web.flags(10), '--dir', dir, '--fast', '--max-pages', queued / fanOut);
    const bytesEach = statSync(join(dir, 'crawl.db')).size / filled.status.queued;
    show(`queueing ${queued} URLs`, filled, `${bytesEach.toFixed(0)} bytes each`);

    Object.assign(shape, { fanOut: 2, offset: 1e12 });
    const { times } = web.seen;
    times.length = 0;
    const began = performance.now();
    const result = await crawl('--dir', dir, '--max-pages', queued / fanOut + morePages);
    web.close();
    check(times.length === morePages, `${times.length} pages were requested, not ${morePages}`);
    const rate = (morePages * 1000) / (times.at(-1) - times[0]);
    show(
      `  ${morePages} pages more`,
      result,
      `${rate.toFixed(0)} pages/s; first page after ${(times[0] - began).toFixed(0)} ms`,
    );
  }
}

async function hosts() {
  for (const count of [10_000, 50_000]) {
    const nextHosts = (host) => [1, 2, 3, 4].map((i) => 4 * host + i).filter((next) => next < count);
    const web = await madeUpWeb({ pages: 1, fanOut: 0, offset: 0, nextHosts });
    const result = await crawl(...web.flags(1), '--dir', scratch(), '--fast', '--scope', 'any');
    web.close();
    check(result.status.pages === count, `${result.status.pages} hosts were crawled, not ${count}`);
    show(`${count} hosts`, result);
  }
}

const wanted = process.argv.slice(2);
for (const workload of [growth, queue, hosts])
  if (wanted.length === 0 || wanted.includes(workload.name)) await workload();
