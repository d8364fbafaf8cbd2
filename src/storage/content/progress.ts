// How far the signatures and the hosts' repeated blocks have followed the pages and the settings.
import type { Database, Reads } from '../database.js';
import { sendAgain } from '../publishing/index-membership.js';
import { lastCaptureId } from '../queries/captures.js';
import { readMetas, writeMetas } from '../store/meta.js';
import { CONTENT_SETTINGS, type ContentSettings, readAlike } from './rules.js';

const PROGRESS = 'content-progress';

export interface Progress {
  /** The captures and the outbox have been gone through up to here. */
  captureId: number;
  position: number;
  /** The pages up to this capture were signed under other settings. */
  outdatedThrough: number;
}

export async function readProgress(database: Reads) {
  type Metas = { [CONTENT_SETTINGS]: ContentSettings; [PROGRESS]: Progress };
  const metas = await readMetas<Metas>(database, [CONTENT_SETTINGS, PROGRESS]);
  return { followed: metas[CONTENT_SETTINGS], progress: metas[PROGRESS] };
}

export function saveProgress(database: Database, progress: Progress): Promise<void> {
  return database.write((statements) => writeMetas(statements, { [PROGRESS]: progress }));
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
    // What is not settled yet may have gone to the indexes with another content than its signature stands for.
    if (progress) await sendAgain(statements, 'SELECT url_id FROM outbox WHERE position > ?', [progress.position]);
    await writeMetas(statements, { [PROGRESS]: anew });
    return anew;
  });
}
