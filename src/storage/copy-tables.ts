import { fieldOf } from '../model/column-names.js';
import type { Database, Reads, SqlValue } from './database.js';
import { TABLE_KEYS } from './schema.js';
import { slices } from './slices.js';

type Row = Record<string, SqlValue>;

const SLICE_ROWS = 2000;
/** These describe the store itself, not the crawl. */
const OWN_META = ['cluster', 'session'];

export async function copyTables(from: Reads, to: Database): Promise<void> {
  for (const [table, key] of Object.entries(TABLE_KEYS)) {
    const where = (operator: string): string => `WHERE (${key.join()}) ${operator} (${key.map(() => '?').join()})`;
    const sql = (last?: Row): string => `SELECT * FROM ${table} ${last ? where('>') : ''} ORDER BY ${key.join()}`;
    const keyOf = (row?: Row): SqlValue[] => (row ? key.map((column) => row[fieldOf(column)] ?? null) : []);
    for await (const rows of slices<Row>(from, sql, keyOf, SLICE_ROWS)) {
      await to.write(async (statements) => {
        if (table === 'meta') {
          const settings = rows.filter(({ name }) => !OWN_META.includes(String(name)));
          return statements.insert(table, settings, 'name');
        }
        // The transaction runs again if its answer is lost.
        await statements.run(`DELETE FROM ${table} ${where('>=')}`, keyOf(rows[0]));
        await statements.insert(table, rows);
      });
    }
  }
}
