// Empty crawls on either database, removed when the test ends.
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import pg from 'pg';
import { onTestFinished } from 'vitest';
import { openClusterStorage } from '../../../src/storage/cluster/open.js';
import { openStorage } from '../../../src/storage/storage.js';
import { scratch } from '../../support/cli.js';
import { serviceUrl } from '../../support/services.js';

export async function query(sql: string, store = serviceUrl('postgres')) {
  const client = new pg.Client(store);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

export function crawlName() {
  const name = `test${randomBytes(5).toString('hex')}`;
  onTestFinished(async () => void (await query(`DROP SCHEMA IF EXISTS dragline_${name} CASCADE`)));
  return name;
}

export async function postgresStorage(store = serviceUrl('postgres')) {
  const storage = await openClusterStorage({ type: 'cluster', store, name: crawlName(), segments: scratch() }, true);
  onTestFinished(() => storage.close());
  return storage;
}

export async function sqliteStorage() {
  const storage = await openStorage({ type: 'folder', dir: join(scratch(), 'crawl') }, { create: true });
  onTestFinished(() => storage.close());
  return storage;
}
