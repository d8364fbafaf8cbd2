// Real worker processes on a web of loopback hosts.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { crawlName, query } from '../../storage/postgres/databases.js';
import { jsonLines, scratch, start } from '../../support/cli.js';
import { serviceUrl } from '../../support/services.js';
import { anchors, page, serveSite, typed } from '../../support/site.js';

export const until = <Value>(check: () => Value | Promise<Value>) =>
  vi.waitUntil(check, { timeout: 60_000, interval: 100 });

/** Each host is a chain of pages, and each page also links to an earlier one on the next host. */
export async function serveWeb(hosts: number, pages: number, robotsOf: (host: number) => string = () => '') {
  const origins: string[] = [];
  const sites = await Promise.all(
    Array.from({ length: hosts }, (_, host) => {
      const routes = Array.from({ length: pages }, (_, i) => {
        const links = () => anchors(`/${(i + 1) % pages}`, `${origins[(host + 1) % hosts]}/${i >> 2}`);
        return [`/${i}`, () => page(`Page ${i} of host ${host}`, `<p>word${i}</p>${links()}`)];
      });
      return serveSite(
        { ...Object.fromEntries(routes), '/robots.txt': typed('text/plain', robotsOf(host)) },
        `127.0.8.${host + 1}`,
      );
    }),
  );
  origins.push(...sites.map(({ origin }) => origin));
  return {
    sites,
    seeds: origins.map((origin) => `${origin}/0`),
    urls: origins.flatMap((origin) => Array.from({ length: pages }, (_, i) => `${origin}/${i}`)).sort(),
    requests: () => sites.reduce((sum, site) => sum + site.paths().length, 0),
  };
}

export function gapsOf({ log }: Awaited<ReturnType<typeof serveSite>>) {
  return log.slice(1).map(({ at }, i) => at - (log[i]?.at ?? 0));
}

export function newCluster({ store = serviceUrl('postgres'), segments = scratch(), env = {} } = {}) {
  const name = crawlName();
  const place = ['--store', store, '--name', name];
  const fullEnv = { XDG_CACHE_HOME: scratch(), ...env };
  const launch = (...args: (string | number)[]) => start([...args, ...place], { env: fullEnv });
  const run = (...args: (string | number)[]) => launch(...args).done;
  const sql = (text: string) => query(text.replaceAll('@', `dragline_${name}.`), store);
  const pages = async (...flags: string[]) => jsonLines((await run('export', '--format', 'jsonl', ...flags)).stdout);
  /** The partitions of each worker, by process id. */
  const holdings = async () => {
    const text =
      'SELECT worker, count(*)::int AS held FROM @lease WHERE id >= 0 AND worker IS NOT NULL GROUP BY worker';
    const rows = await sql(text).catch(() => []);
    return new Map<number, number>(rows.map(({ worker, held }) => [Number(worker.split('-').at(-2)), held]));
  };
  const crawl = (...args: (string | number)[]) => launch('crawl', '--segments', segments, '--threads', 1, ...args);
  return {
    ...{ name, place, segments, launch, run, sql, pages, holdings, crawl },
    /** The process that starts the crawl, and two that join it. */
    async three(...args: (string | number)[]) {
      const first = crawl(...args);
      await until(async () => (await holdings()).size > 0);
      return [first, launch('worker'), launch('worker')] as const;
    },
    /** Each page has one capture that can be read, and the segments are exactly what was committed. */
    async expectStoredOnce(urls: string[], sizes?: Record<string, number>) {
      expect((await pages()).map(({ url }) => url).sort()).toEqual(urls);
      const captures = await sql('SELECT url FROM @capture WHERE url_id IS NOT NULL AND status = 200');
      expect(captures.map(({ url }) => url).sort()).toEqual(urls);
      const rows = await sql(
        "SELECT lpad(id::text, 6, '0') || '.warc.gz' AS file, committed_bytes::int AS size FROM @segment WHERE sealed = 1",
      );
      const found =
        sizes ?? Object.fromEntries(readdirSync(segments).map((file) => [file, statSync(join(segments, file)).size]));
      expect(found).toEqual({
        'dragline-crawl.txt': 36,
        ...Object.fromEntries(rows.map(({ file, size }) => [file, size])),
      });
      expect(
        await sql('SELECT id FROM @segment WHERE sealed = 0 UNION SELECT id FROM @run WHERE ended_at IS NULL'),
      ).toEqual([]);
    },
  };
}

export async function expectSuccess(...processes: ReturnType<typeof start>[]) {
  for (const { done } of processes) {
    const { code, stderr } = await done;
    expect(code, stderr).toBe(0);
  }
}
