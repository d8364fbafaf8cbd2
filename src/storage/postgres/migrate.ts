import { DraglineError } from '../../model/errors.js';
import { shownUrl } from '../../model/server-url.js';
import type { Reads } from '../database.js';
import { lockHolders } from './crawl-lock.js';
import type { PostgresDatabase } from './database.js';

/** Text sorts by its bytes, as in SQLite. A B-tree takes no key over 2,700 bytes, and a crawled one may be longer. */
export const POSTGRES_TYPES = {
  integer: 'BIGINT',
  real: 'FLOAT8',
  bytes: 'BYTEA',
  text: 'TEXT COLLATE "C"',
  forLongKeys: 'USING spgist',
};

/** Lists of migration steps, each with a version of its own. */
export type Layouts = Readonly<Record<string, readonly string[]>>;

export async function hasTables(database: Reads, schema: string): Promise<boolean> {
  return (
    (await database.all("SELECT 1 FROM pg_tables WHERE schemaname = ? AND tablename = 'format'", [schema])).length > 0
  );
}

async function versionsOf(database: Reads, schema: string): Promise<Map<string, number>> {
  if (!(await hasTables(database, schema))) return new Map();
  const rows = await database.all<{ name: string; version: number }>('SELECT * FROM format');
  return new Map(rows.map(({ name, version }) => [name, version]));
}

/** Creates the schema, or brings it up to date, in one transaction. */
export async function migrate(database: PostgresDatabase, layouts: Layouts): Promise<void> {
  const { schema, url } = database;
  const versions = await versionsOf(database, schema);
  for (const [name, { length }] of Object.entries(layouts)) {
    const version = versions.get(name) ?? 0;
    const facts = `${schema} at ${shownUrl(url)} has ${name} format ${version}`;
    if (version > length)
      throw new DraglineError(`${facts}, which is newer than this release reads (${length}). Upgrade dragline.`);
    if (version < length && versions.size > 0 && (await lockHolders(database)).length > 0)
      throw new DraglineError(`${facts}, and this release needs ${length}. Stop the older workers first.`);
  }
  if (Object.entries(layouts).every(([name, steps]) => versions.get(name) === steps.length)) return;
  await database.write(async (statements) => {
    // CREATE SCHEMA IF NOT EXISTS needs a privilege that the owner of a ready-made schema may lack.
    const [made] = await statements.all('SELECT 1 FROM pg_namespace WHERE nspname = ?', [schema]);
    if (!made) await statements.run(`CREATE SCHEMA "${schema}"`);
    await statements.run(
      `CREATE TABLE IF NOT EXISTS "${schema}".format (name TEXT PRIMARY KEY, version INTEGER NOT NULL)`,
    );
    const current = await versionsOf(statements, schema);
    for (const [name, steps] of Object.entries(layouts)) {
      for (const step of steps.slice(current.get(name) ?? 0)) await statements.run(step);
      await statements.insert('format', [{ name, version: steps.length }], 'name');
    }
  });
}
