import type { Database } from '../database.js';

/** The packed link targets of those of these pages that have any. */
export function outlinksOf(
  database: Pick<Database, 'all'>,
  urlIds: readonly number[],
): Promise<{ urlId: number; targets: Uint8Array }[]> {
  return database.all('SELECT url_id, targets FROM outlinks WHERE url_id IN ?', [urlIds]);
}
