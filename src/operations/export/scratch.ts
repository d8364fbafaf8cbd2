import type { Database } from '../../storage/database.js';
import { SqliteDatabase } from '../../storage/sqlite/database.js';

/** Tables for one export or dump. With no name, SQLite keeps them in a file that is gone when the process is. */
export function openScratch(tables: string): Database {
  return new SqliteDatabase('', [tables]);
}
