// How far the signatures and the hosts' repeated blocks have followed the pages and the settings.
import type { Database, Reads, Statements } from '../database.js';
import { appendToOutbox, type OutboxEntry } from '../publishing/index-membership.js';
import { lastCaptureId } from '../queries/captures.js';
import { slices } from '../slices.js';
import { readMetas, writeMetas } from '../store/meta.js';
import { nextId } from '../store/working-set.js';
import { CONTENT_SETTINGS, type ContentSettings, readAlike } from './rules.js';

const PROGRESS = 'content-progress';
const UPSERTS = 'SELECT * FROM outbox WHERE position > ? AND position < ? AND capture_id IS NOT NULL ORDER BY position';

export interface Progress {
  /** The captures and the outbox have been gone through up to here. */
  captureId: number;
  position: number;
  /** The pages up to this capture were signed under other settings. */
  outdatedThrough: number;
  /** The latest run whose changes have all been gone through. */
  run?: number | null;
}

export async function readProgress(database: Reads) {
  type Metas = { [CONTENT_SETTINGS]: ContentSettings; [PROGRESS]: Progress };
  const metas = await readMetas<Metas>(database, [CONTENT_SETTINGS, PROGRESS]);
  return { followed: metas[CONTENT_SETTINGS], progress: metas[PROGRESS] };
}

export function saveProgress(database: Database, progress: Progress): Promise<void> {
  return database.write((statements) => writeMetas(statements, { [PROGRESS]: progress }));
}

/** Those pages may have gone to the indexes with another content than their signatures stand for. */
async function sendUnsettledAgain(statements: Statements, { position }: Progress): Promise<void> {
  const end = await nextId(statements, 'outbox', 'position', 1);
  const after = (last?: OutboxEntry & { position: number }) => [last?.position ?? position, end];
  for await (const entries of slices(statements, UPSERTS, after)) await appendToOutbox(statements, entries);
}

/** Stores the settings that readers go by. Where they read pages otherwise, all that followed the old ones is void. */
export async function adoptSettings(database: Database, settings: ContentSettings): Promise<Progress> {
  const { followed, progress } = await readProgress(database);
  if (progress && JSON.stringify(followed) === JSON.stringify(settings)) return progress;
  return database.write(async (statements) => {
    await writeMetas(statements, { [CONTENT_SETTINGS]: settings });
    if (progress && followed && readAlike(followed, settings)) return progress;
    const anew = { captureId: 0, position: 0, outdatedThrough: await lastCaptureId(statements) };
    await statements.run('DELETE FROM repetition');
    if (progress) await sendUnsettledAgain(statements, progress);
    await writeMetas(statements, { [PROGRESS]: anew });
    return anew;
  });
}
