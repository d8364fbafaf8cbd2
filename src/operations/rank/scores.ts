// The arithmetic of LinkRank, as Nutch has it.
import type { Settings } from '../../config/schema.js';

/** Nodes are URL ids. The links of node n are `targets` from `starts[n]` up to `starts[n + 1]`. */
export interface RankGraph {
  starts: Uint32Array;
  /** The URLs as the links name them. */
  targets: Uint32Array;
  /** Where each URL leads after redirects, which is the URL itself for most. */
  landing: Uint32Array;
  /** Of the pages in one group, only the first that links to a target counts for it. Null for no such limit. */
  groups: Uint32Array | null;
}

/** Marks the links that their target does not count. They still take their share of the source's score. */
function uncountedLinks({ starts, targets, landing, groups }: RankGraph): Uint8Array {
  const uncounted = new Uint8Array(targets.length);
  if (!groups) return uncounted;
  const groupOf = (node: number): number => groups[node] as number;
  const latestGroup = new Int32Array(landing.length).fill(-1);
  for (const source of landing.map((_, id) => id).sort((a, b) => groupOf(a) - groupOf(b) || a - b)) {
    for (let i = starts[source] as number; i < (starts[source + 1] as number); i++) {
      const target = landing[targets[i] as number] as number;
      if (latestGroup[target] === groupOf(source)) uncounted[i] = 1;
      latestGroup[target] = groupOf(source);
    }
  }
  return uncounted;
}

function nodesOf({ starts, targets, landing }: RankGraph): Uint8Array {
  const isNode = new Uint8Array(landing.length).map((_, node) => Number(starts[node] !== starts[node + 1]));
  for (const target of targets) isNode[landing[target] as number] = 1;
  return isNode;
}

function spread(
  { starts, targets }: RankGraph,
  uncounted: Uint8Array,
  scores: Float64Array,
  inflow: Float64Array,
): void {
  inflow.fill(0);
  for (let source = 0; source < scores.length; source++) {
    const [start, end] = [starts[source] as number, starts[source + 1] as number];
    const share = (scores[source] as number) / (end - start);
    for (let i = start; i < end; i++) if (uncounted[i] === 0) (inflow[targets[i] as number] as number) += share;
  }
}

/** Each URL's score, which is 0 outside the graph, and the number of nodes. */
export function rankScores(graph: RankGraph, settings: Settings['scoring']): { scores: Float64Array; nodes: number } {
  const { landing } = graph;
  const { damping, initialScore, iterations } = settings;
  const isNode = nodesOf(graph);
  const nodes = isNode.reduce((sum, flag) => sum + flag, 0);
  const scoreFor = (received: number): number => 1 - damping + damping * (1 / nodes + received);
  const uncounted = uncountedLinks(graph);
  const scores = new Float64Array(landing.length).fill(initialScore);
  const inflow = new Float64Array(landing.length);
  for (let round = 0; round < iterations; round++) {
    spread(graph, uncounted, scores, inflow);
    scores.fill(0);
    for (let url = 0; url < landing.length; url++) (scores[landing[url] as number] as number) += inflow[url] as number;
    for (let url = 0; url < landing.length; url++) scores[url] = isNode[url] ? scoreFor(scores[url] as number) : 0;
  }
  // A redirecting URL that brings in as much as the page's own URL ties with it, and so may stand for it in an index.
  for (const [url, page] of landing.entries()) {
    if (url === page || !isNode[page]) continue;
    const brought = inflow[url] as number;
    scores[url] = brought >= (inflow[page] as number) ? (scores[page] as number) : scoreFor(brought);
  }
  return { scores, nodes };
}
