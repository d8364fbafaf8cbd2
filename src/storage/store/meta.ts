// Values in the `meta` table that must be read and written together.

import type { Reads, Statements } from '../database.js';

export async function readMetas<Values>(
  statements: Reads,
  names: readonly (keyof Values & string)[],
): Promise<Partial<Values>> {
  const sql = 'SELECT name, value FROM meta WHERE name IN ?';
  const rows = await statements.all<{ name: string; value: string }>(sql, [names]);
  return Object.fromEntries(rows.map(({ name, value }) => [name, JSON.parse(value)])) as Partial<Values>;
}

export function deleteMeta(statements: Statements, name: string): Promise<void> {
  return statements.run('DELETE FROM meta WHERE name = ?', [name]);
}

export function writeMetas(statements: Statements, values: Record<string, unknown>): Promise<void> {
  const rows = Object.entries(values).map(([name, value]) => ({ name, value: JSON.stringify(value) }));
  return statements.insert('meta', rows, 'name');
}
