// Finds a crawl on PostgreSQL, or creates it, and brings its tables up to date.

import { randomUUID } from 'node:crypto';
import { DraglineError, UsageError } from '../../model/errors.js';
import type { ClusterLocation } from '../location.js';
import { lockHolders } from '../postgres/crawl-lock.js';
import type { PostgresDatabase } from '../postgres/database.js';
import { hasTables, migrate, POSTGRES_TYPES } from '../postgres/migrate.js';
import { migrations } from '../schema.js';
import { writeMetas } from '../store/meta.js';
import { CrawlReader } from '../store/reader.js';
import { readStored } from '../stored-settings.js';
import { finishUpgrade } from '../upgrade.js';
import { openSegmentPlace, requireOwnPlace, type SegmentPlace, takenError } from './segments.js';
import { type ClusterRecord, ClusterStorage, databaseAt, describe } from './storage.js';
import { CLUSTER_MIGRATIONS } from './tables.js';

async function storedRecord(database: PostgresDatabase): Promise<ClusterRecord | undefined> {
  await database.check();
  return (await hasTables(database, database.schema)) ? new CrawlReader(database).meta('cluster') : undefined;
}

export async function hasClusterCrawl(location: ClusterLocation): Promise<boolean> {
  const database = databaseAt(location);
  return (await storedRecord(database).finally(() => database.close())) !== undefined;
}

async function migrateAll(database: PostgresDatabase): Promise<void> {
  await migrate(database, { crawl: migrations(POSTGRES_TYPES), cluster: CLUSTER_MIGRATIONS });
  await finishUpgrade(database);
}

/** Until a crawl has a segment, it can still be given another place for them. */
async function establish(database: PostgresDatabase, place: SegmentPlace): Promise<ClusterRecord> {
  const owner = await place.owner();
  if (owner !== null && owner !== (await storedRecord(database))?.id) throw takenError(place);
  await migrateAll(database);
  const isUsed = (await lockHolders(database)).length > 0;
  const record = await database.write(async (statements) => {
    const stored = await new CrawlReader(statements).meta<ClusterRecord>('cluster');
    if (stored && (isUsed || (await statements.all('SELECT id FROM segment LIMIT 1')).length > 0)) return stored;
    const made = { id: randomUUID(), ...stored, segments: place.address };
    await writeMetas(statements, { cluster: made });
    return made;
  });
  if (owner === null && record.segments === place.address) await place.claim(record.id);
  return record;
}

async function attach(location: ClusterLocation, database: PostgresDatabase, create: boolean): Promise<ClusterStorage> {
  let record = await storedRecord(database);
  const address = location.segments ?? record?.segments;
  if (!record && !create) {
    throw new DraglineError(
      `There is no crawl ${describe(location)}. Start one with a seed and \`segments\`, or choose another with \`name\`.`,
    );
  }
  if (address === undefined)
    throw new UsageError('a new crawl on PostgreSQL needs `segments`: s3://bucket/prefix, or a shared folder.');
  const stored = record && (await readStored(database)).shared.input;
  const { proxy = stored?.proxy, noProxy = stored?.noProxy, caFiles = stored?.caFiles } = location.network ?? {};
  const network = { proxy, noProxy, caFiles };
  const place = await openSegmentPlace(address, database.retry, network);
  if (!record || (create && location.segments !== undefined)) record = await establish(database, place);
  else await migrateAll(database);
  if (place.address !== record.segments) await requireOwnPlace(place, record.id);
  return new ClusterStorage({ ...location, id: record.id, segments: place.address, network }, database, place);
}

export async function openClusterStorage(location: ClusterLocation, create: boolean): Promise<ClusterStorage> {
  const database = databaseAt(location);
  try {
    return await attach(location, database, create);
  } catch (error) {
    await database.close();
    throw error;
  }
}
