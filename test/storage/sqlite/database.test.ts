import { expect, onTestFinished, test } from 'vitest';
import { SqliteDatabase } from '../../../src/storage/sqlite/database.js';

test('only a connection that writes many rows at once gets the large cache', async () => {
  const database = new SqliteDatabase('', ['CREATE TABLE item (id INTEGER PRIMARY KEY)']);
  onTestFinished(() => database.close());
  const cacheAfter = async (length: number): Promise<unknown> => {
    const rows = Array.from({ length }, (_, id) => ({ id }));
    await database.write((statements) => statements.insert('item', rows, 'id'));
    return database.all('SELECT * FROM pragma_cache_size');
  };
  expect(await cacheAfter(3)).toEqual([{ cacheSize: -2048 }]);
  expect(await cacheAfter(200)).toEqual([{ cacheSize: -32_768 }]);
});
