import { expect, test, vi } from 'vitest';
import { TABLE_KEYS } from '../../../src/storage/schema.js';
import { SqliteStatements } from '../../../src/storage/sqlite/statements.js';
import { sqliteStorage } from '../postgres/databases.js';
import { document, drive, failure, link, urlOf } from './kit.js';

test('no statement of a commit, a refill or an advance scans a table that grows, and queues are not sorted', async () => {
  const crawl = await drive(await sqliteStorage());
  const spies = (['all', 'allEach'] as const).map((method) => vi.spyOn(SqliteStatements.prototype, method));
  await crawl.commit({ discoveries: [link('a'), link('bb'), link('c')], postponed: [link('map.xml')] });
  await crawl.queue();
  await crawl.settle({ a: document('x'), bb: document('x', { canonical: urlOf('a') }), c: failure(1) });
  await crawl.settle({ a: { type: 'gone', status: 404 } });
  await crawl.store.advance(Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER, 10);
  await crawl.queue();
  const statements = new Set(spies.flatMap((spy) => spy.mock.calls.map(([sql]) => sql)));
  vi.restoreAllMocks();

  expect(statements.size).toBeGreaterThan(15);
  for (const sql of statements) {
    const parameters = Array.from(sql.matchAll(/(IN )?\?/g), ([, list]) => (list ? [1] : 1));
    const steps = await crawl.database.all<{ detail: string }>(`EXPLAIN QUERY PLAN ${sql}`, parameters);
    const slow = sql.includes('LIMIT') ? /^SCAN (?!json_each|counter)|TEMP B-TREE/ : /^SCAN (?!json_each|counter)/;
    expect(
      steps.filter(({ detail }) => slow.test(detail)),
      sql,
    ).toEqual([]);
  }
});

test('the list of tables, by which a crawl is moved, is complete', async () => {
  const { database } = await sqliteStorage();
  const keys = await database.all<{ name: string; key: string }>(
    `SELECT t.name, (SELECT group_concat(name) FROM pragma_table_info(t.name) WHERE pk > 0) AS key
      FROM sqlite_schema t WHERE type = 'table'`,
  );
  expect(Object.fromEntries(keys.map(({ name, key }) => [name, key.split(',')]))).toEqual(TABLE_KEYS);
});
