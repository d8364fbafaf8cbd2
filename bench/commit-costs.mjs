// What one page of a broad crawl costs in PostgreSQL. Commits take turns, so their time is the cluster's ceiling.
//
//   eval "$(scripts/services.sh start postgres)" && npm run build && node bench/commit-costs.mjs
//
// The server must be on this machine, since its CPU time is read from /proc.
import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { resolveSettings } from '../dist/config/resolve.js';
import { fingerprintOf } from '../dist/formats/url/fingerprint.js';
import { emptyBatch } from '../dist/model/batch.js';
import { ClusterStore } from '../dist/storage/cluster/store.js';
import { CLUSTER_MIGRATIONS } from '../dist/storage/cluster/tables.js';
import { PostgresDatabase } from '../dist/storage/postgres/database.js';
import { migrate, POSTGRES_TYPES } from '../dist/storage/postgres/migrate.js';
import { PostgresStatements } from '../dist/storage/postgres/statements.js';
import { migrations } from '../dist/storage/schema.js';
import { packBatch } from '../dist/storage/store/crawl-store.js';

const [HOSTS, BATCHES, BATCH_PAGES] = [2000, 40, 200];
const [NEW_LINKS, KNOWN_LINKS, OUTLINKS] = [5, 10, 60];

const urlOf = (id) => `https://www.site-${id % HOSTS}.example/articles/2024/some-words-in-a-title-${id}.html`;
const linkTo = (id) => ({
  url: urlOf(id),
  fingerprint: fingerprintOf(urlOf(id)),
  kind: 'page',
  depth: 1,
  referrerId: 0,
  via: 'a',
  skip: null,
});
let known = 0;

function addPage(batch, urlId) {
  const [url, at, digest] = [urlOf(urlId), Date.now(), `sha1:${hash('sha1', String(urlId)).slice(0, 32)}`];
  const facts = { status: 200, contentType: 'text/html', digest };
  const result = {
    ...{
      type: 'document',
      kind: 'page',
      title: `A title of the usual length, number ${urlId}`,
      ...facts,
      changed: true,
    },
    ...{ signature: digest.slice(5, 27), etag: `"${urlId}"`, lastModified: null, canonical: null, exclusion: null },
    ...{
      problem: null,
      intervalSeconds: null,
      outlinks: Float64Array.from({ length: OUTLINKS }, (_, i) => fingerprintOf(urlOf(urlId + i))),
    },
  };
  const position = { segmentId: 1, start: 0, requestBytes: 1, responseBytes: 1, documentBytes: 1, renderingBytes: 0 };
  const capture =
    batch.captures.push({ urlId, url, fetchedAt: at, payloadBytes: 1, revisit: 0, ...facts, ...position }) - 1;
  batch.outcomes.push({ urlId, at, result, capture });
  for (let i = 1; i <= KNOWN_LINKS; i++) batch.discoveries.push(linkTo((urlId * 7919 * i) % known));
  for (let i = 0; i < NEW_LINKS; i++) batch.discoveries.push(linkTo(known++));
}

const database = new PostgresDatabase(process.env.DRAGLINE_TEST_POSTGRES, `dragline_bench${process.pid}`);
const one = async (sql) => Object.values((await database.all(sql))[0])[0];
try {
  await migrate(database, { crawl: migrations(POSTGRES_TYPES), cluster: CLUSTER_MIGRATIONS });
  const store = new ClusterStore(database);
  await store.joinRun({ order: 'bfs', schedule: resolveSettings({}).schedule, rounds: false });
  await store.commit([
    packBatch({ ...emptyBatch('seeds', 0), discoveries: Array.from({ length: HOSTS }, () => linkTo(known++)) }),
  ]);
  const batches = Array.from({ length: BATCHES }, (_, sequence) => {
    const batch = emptyBatch('pages', sequence);
    for (let i = 0; i < BATCH_PAGES; i++) addPage(batch, sequence * BATCH_PAGES + i);
    return packBatch(batch);
  });

  let reads = 0;
  const { all } = PostgresStatements.prototype;
  PostgresStatements.prototype.all = function (...parameters) {
    reads++;
    return all.apply(this, parameters);
  };
  const serverPid = await one('SELECT pg_backend_pid()');
  const sample = async () => ({
    'ms on the clock': performance.now(),
    'ms of CPU in the worker': (process.cpuUsage().user + process.cpuUsage().system) / 1000,
    'ms of CPU in the server': Number.parseInt(readFileSync(`/proc/${serverPid}/schedstat`, 'utf8'), 10) / 1e6,
    'bytes of WAL, from all clients': await one("SELECT pg_current_wal_lsn() - '0/0'"),
  });
  await store.enlist('bench');
  await store.acquire([0]);
  const before = await sample();
  reads = 0;
  for (const batch of batches) await store.commit([batch]);
  console.log(`${(reads / BATCHES + 1).toFixed(0)} round trips a commit. For each page:`);
  const pages = BATCHES * BATCH_PAGES;
  for (const [name, value] of Object.entries(await sample()))
    console.log(`  ${((value - before[name]) / pages).toFixed(2)} ${name}`);
  await database.all('VACUUM FULL url');
  const bytesOf = (tables) => one(`SELECT ${tables.map((table) => `pg_total_relation_size('${table}')`).join('+')}`);
  console.log(
    `  ${((await bytesOf(['visit', 'capture', 'outlinks', 'outbox'])) / pages).toFixed(0)} bytes of rows and indexes`,
  );
  console.log(`For each known URL, after a vacuum: ${((await bytesOf(['url'])) / known).toFixed(0)} bytes`);
} finally {
  await database.all(`DROP SCHEMA IF EXISTS ${database.schema} CASCADE`);
  await database.close();
}
