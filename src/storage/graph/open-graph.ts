import { join } from 'node:path';
import type { Storage } from '../storage.js';
import { LinkGraph } from './link-graph.js';

const graphs = new WeakMap<Storage, LinkGraph>();

/** The crawl's inverse link index. Call its `update` before reading; the first call builds it. */
export function linkGraph(storage: Storage): LinkGraph {
  const graph = graphs.get(storage) ?? new LinkGraph(join(storage.cacheFolder, 'graph.db'), storage);
  graphs.set(storage, graph);
  return graph;
}

/** Call it before closing the storage. */
export async function closeGraph(storage: Storage): Promise<void> {
  const graph = graphs.get(storage);
  graphs.delete(storage);
  await graph?.close();
}
