import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { CrawlLock } from '../../../src/storage/postgres/crawl-lock.js';
import { PostgresDatabase } from '../../../src/storage/postgres/database.js';
import { migrate } from '../../../src/storage/postgres/migrate.js';
import { until } from '../../product/cluster/kit.js';
import { relay } from '../../product/cluster/servers.js';
import { describeWith, serviceUrl } from '../../support/services.js';
import { crawlName } from './databases.js';

const STEPS = ['CREATE TABLE t (id BIGINT PRIMARY KEY)', 'ALTER TABLE t ADD note TEXT'];

async function open(url = serviceUrl('postgres'), name = crawlName()) {
  const database = new PostgresDatabase(url, `dragline_${name}`);
  onTestFinished(() => database.close());
  await migrate(database, { test: STEPS.slice(0, 1) });
  return database;
}

function addNext(database: PostgresDatabase, meanwhile = async () => {}) {
  return database.write(async (statements) => {
    const [row] = await statements.all<{ rows: number }>('SELECT count(*) AS rows FROM t');
    await meanwhile();
    await statements.insert('t', [{ id: row?.rows }]);
  });
}

describeWith('postgres', 'the PostgreSQL database', () => {
  test('has the writers of one crawl take turns, and keeps crawls apart', async () => {
    const name = crawlName();
    const [a, b, other] = await Promise.all([open(undefined, name), open(undefined, name), open()]);
    await Promise.all([a, b, a, b, a, b, other].map((database) => addNext(database, () => sleep(10))));
    expect(await a.all('SELECT max(id) AS last FROM t')).toEqual([{ last: 5 }]);
    expect(await other.all('SELECT * FROM t')).toEqual([{ id: 0 }]);
  });

  test('migrates, but not under running workers', async () => {
    const database = await open();
    await addNext(database);
    const lock = new CrawlLock(database, 'worker');
    await lock.take('shared');
    await expect(migrate(database, { test: STEPS })).rejects.toThrow('Stop the older workers');
    await lock.release();
    await migrate(database, { test: STEPS });
    expect(await database.all('SELECT * FROM t')).toEqual([{ id: 0, note: null }]);
  });

  test('runs a transaction again when its connection is cut, and takes its lock again', async () => {
    const door = await relay(serviceUrl('postgres'));
    const database = await open(door.url);
    const lock = new CrawlLock(database, 'worker');
    onTestFinished(() => lock.release());
    await lock.take('shared');
    let tries = 0;
    await addNext(database, async () => {
      if (++tries > 1) return;
      door.cut();
      await until(() => !lock.isHeld);
      await door.restore();
    });
    expect([tries, await database.all('SELECT * FROM t')]).toEqual([2, [{ id: 0 }]]);
    await until(() => lock.isHeld);
  });

  test('does not let a frozen writer hold the others up', async () => {
    const database = await open();
    let other: Promise<void> | undefined;
    await addNext(database, () => (other ??= addNext(database)));
    expect(await database.all('SELECT * FROM t ORDER BY id')).toEqual([{ id: 0 }, { id: 1 }]);
  });
});
