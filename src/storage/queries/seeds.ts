import type { Reads } from '../database.js';

export async function firstSeed(database: Reads): Promise<string | undefined> {
  return (await database.all<{ url: string }>('SELECT url FROM seed ORDER BY position LIMIT 1'))[0]?.url;
}

export async function hasNamedSeed(database: Reads): Promise<boolean> {
  return (await database.all('SELECT position FROM seed WHERE named = 1 LIMIT 1')).length > 0;
}
