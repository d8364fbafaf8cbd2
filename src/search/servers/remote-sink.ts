import type { Refusal } from '../../model/records.js';
import type { IndexDocument, Sink } from '../../plugins/sink.js';
import { hasStatus } from './server.js';

/** A search server, which unlike a plugin's sink can be asked what it holds. */
export interface RemoteSink extends Sink {
  /** Checks the server afresh, and says whether it has all these documents. */
  holds(ids: readonly string[]): Promise<boolean>;
}

/**
 * Sends documents to a server that turns down a whole request because of one of them, or because of its size.
 * Halving finds the documents that are at fault, and the others land.
 */
export async function sendIsolating(
  documents: readonly IndexDocument[],
  send: (documents: readonly IndexDocument[]) => Promise<Refusal[]>,
): Promise<Refusal[]> {
  const [first] = documents;
  if (!first) return [];
  try {
    return await send(documents);
  } catch (error) {
    if (!hasStatus(error, 400, 413)) throw error;
    if (documents.length === 1) return [{ urlId: first.urlId, reason: error.reason }];
    const half = documents.length >> 1;
    const refusals = await sendIsolating(documents.slice(0, half), send);
    return refusals.concat(await sendIsolating(documents.slice(half), send));
  }
}
