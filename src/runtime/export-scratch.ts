import type { Database } from '../contracts/database.js';
import { SqliteDatabase } from '../sqlite/database.js';

/** Tables for one export or dump. With no name, SQLite keeps them in a file that is gone when the process is. */
export function openScratch(tables: string): Database {
  return new SqliteDatabase('', [tables]);
}
