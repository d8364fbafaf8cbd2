// Many hosts at a polite rate: how much of what politeness allows is reached?
import { madeUpWeb } from './made-up-web.mjs';
import { check, crawl, scratch, show } from './measure.mjs';

const HOSTS = 2000;
const PAGES = 24;
const LATENCY_MS = 100;
const DELAY_MS = 1000;
const WINDOW_MS = 10_000;

for (const secure of [false, true]) {
  const web = await madeUpWeb({ pages: PAGES, fanOut: 8, offset: 0 }, { secure, latencyMs: LATENCY_MS });
  const result = await crawl(
    ...web.flags(HOSTS),
    '--dir',
    scratch(),
    '--delay',
    DELAY_MS / 1000,
    '--concurrency',
    1000,
  );
  web.close();
  const { times, leastGapMs, connections } = web.seen;
  check(result.status.pages === HOSTS * PAGES, `only ${result.status.pages} pages were stored`);
  check(leastGapMs >= DELAY_MS, `two requests came ${leastGapMs} ms apart`);
  // The warm-up is the first quarter of the pages.
  const from = times[times.length >> 2];
  const rate = (times.filter((at) => at >= from && at < from + WINDOW_MS).length * 1000) / WINDOW_MS;
  const allowed = (HOSTS * 1000) / (LATENCY_MS + DELAY_MS);
  const share = `${rate.toFixed(0)} pages/s, ${((100 * rate) / allowed).toFixed(0)}% of what politeness allows`;
  show(`${HOSTS} hosts over ${secure ? 'TLS' : 'HTTP'}`, result, `${share}; ${connections} connections`);
}
