// LinkRank over each page's newest links.

import type { Settings } from '../../config/schema.js';
import type { Database } from '../../storage/database.js';
import { unpackTargets } from '../../storage/graph/outlinks.js';
import { allOutlinks, saveScores } from '../../storage/queries/link-rank.js';
import { type RankGraph, rankScores } from './scores.js';
import { RankUrls, UNKNOWN } from './urls.js';

export type RankSummary = Awaited<ReturnType<typeof rankLinks>>;

function groupsOf(urls: RankUrls, { limitDomain, limitPage }: Settings['scoring']): Uint32Array | null {
  if (limitDomain) return urls.domains;
  return limitPage ? urls.pages : null;
}

class GraphBuilder {
  /** Links that the `scoring` switches left out. */
  ignoredEdges = 0;
  private readonly counts: Uint32Array;
  private readonly groups: Uint32Array | null;
  /** The latest source that linked to each target, and to each group. */
  private readonly targetSeenBy: Int32Array;
  private readonly groupSeenBy: Int32Array;
  private targets = new Uint32Array(1 << 16);
  private edges = 0;

  constructor(
    private readonly urls: RankUrls,
    private readonly settings: Settings['scoring'],
  ) {
    this.counts = new Uint32Array(urls.count + 1);
    this.groups = groupsOf(urls, settings);
    this.targetSeenBy = new Int32Array(urls.count).fill(UNKNOWN);
    this.groupSeenBy = new Int32Array(urls.count).fill(UNKNOWN);
  }

  /** Sources must come in order of id. */
  add(source: number, fingerprints: Float64Array): void {
    const first = this.edges;
    if (first + fingerprints.length > this.targets.length) {
      const larger = new Uint32Array(2 * (first + fingerprints.length));
      larger.set(this.targets);
      this.targets = larger;
    }
    for (const fingerprint of fingerprints) {
      const named = this.urls.idOf(fingerprint);
      const target = named === UNKNOWN ? source : (this.urls.landing[named] as number);
      if (target === source || this.targetSeenBy[target] === source) continue;
      this.targetSeenBy[target] = source;
      if (this.admits(source, target)) this.targets[this.edges++] = named;
      else this.ignoredEdges++;
    }
    this.counts[source + 1] = this.edges - first;
  }

  finish(): RankGraph {
    const starts = this.counts;
    for (let id = 1; id < starts.length; id++) (starts[id] as number) += starts[id - 1] as number;
    return { starts, targets: this.targets.subarray(0, this.edges), landing: this.urls.landing, groups: this.groups };
  }

  private admits(source: number, target: number): boolean {
    const { hosts, domains } = this.urls;
    if (this.settings.ignoreInternalHost && hosts[source] === hosts[target]) return false;
    if (this.settings.ignoreInternalDomain && domains[source] === domains[target]) return false;
    if (!this.groups) return true;
    const group = this.groups[target] as number;
    if (this.groupSeenBy[group] === source) return false;
    this.groupSeenBy[group] = source;
    return true;
  }
}

export async function rankLinks(database: Database, settings: Settings['scoring']) {
  const urls = await RankUrls.load(database, settings);
  const builder = new GraphBuilder(urls, settings);
  for await (const rows of allOutlinks(database)) {
    for (const { urlId, targets } of rows) if (urls.isFetched[urlId]) builder.add(urlId, unpackTargets(targets));
  }
  const graph = builder.finish();
  const counts = { edges: graph.targets.length, ignoredEdges: builder.ignoredEdges };
  // With no edges, the stored scores stay as they were.
  if (counts.edges === 0) return { nodes: 0, ...counts };
  const { scores, nodes } = rankScores(graph, settings);
  await saveScores(database, scores, urls.isFetched);
  return { nodes, ...counts };
}
