// Selectors run on all the elements at once, one pass for each step, so their cost is linear in the size of the tree.
// css-select backtracks for each element: `u ~ i` on 20,000 siblings took it 1,250 ms (here 25), and `p div div div` on
// 200 nested elements 800 ms (here 4). It also reads most of the jsoup dialect differently.
import type { Element, ParentNode } from './parse.js';
import { isElement, walk } from './tree.js';

export type Combinator = ' ' | '>' | '+' | '~';

/** The root and the elements under it, in document order. The root has index 0, and -1 means none. */
export interface Scope {
  nodes: ParentNode[];
  parents: number[];
  previousSiblings: number[];
  baseUrl: string | undefined;
}

/** One flag for each node of a scope. */
export type Mask = Uint8Array;

/** Clears the flags of the nodes that do not match. */
export type Filter = (mask: Mask, scope: Scope) => void;

/** A compound selector and the combinator before it. Only the first step of a chain may lack one. */
export interface Step {
  combinator: Combinator | null;
  filters: Filter[];
}

export type Chain = Step[];

export function scopeOf(root: ParentNode, baseUrl: string | undefined): Scope {
  const scope: Scope = { nodes: [root], parents: [-1], previousSiblings: [-1], baseUrl };
  let [parent, previous] = [0, -1];
  walk(
    root,
    (node) => {
      if (!isElement(node)) return;
      scope.parents.push(parent);
      scope.previousSiblings.push(previous);
      parent = scope.nodes.push(node) - 1;
      previous = -1;
    },
    () => {
      previous = parent;
      parent = scope.parents[parent] as number;
    },
  );
  return scope;
}

export function where(test: (element: Element, baseUrl: string | undefined) => boolean): Filter {
  return (mask, { nodes, baseUrl }) => {
    for (let i = 0; i < mask.length; i++) if (mask[i] && !test(nodes[i] as Element, baseUrl)) mask[i] = 0;
  };
}

export function isAnyOf(chains: Chain[]): Filter {
  return byFlags((scope) => matchAny(chains, scope), 1);
}

export function isNoneOf(chains: Chain[]): Filter {
  return byFlags((scope) => matchAny(chains, scope), 0);
}

export function has(chains: Chain[]): Filter {
  return byFlags((scope) => union(chains.map((chain) => anchorsOf(chain, scope))), 1);
}

export function matchAny(chains: Chain[], scope: Scope): Mask {
  return union(chains.map((chain) => matchChain(chain, scope)));
}

function byFlags(flagsIn: (scope: Scope) => Mask, wanted: 0 | 1): Filter {
  return (mask, scope) => {
    if (!mask.includes(1)) return;
    const flags = flagsIn(scope);
    for (let i = 0; i < mask.length; i++) if (flags[i] !== wanted) mask[i] = 0;
  };
}

function union(masks: Mask[]): Mask {
  return masks.reduce((all, mask) => all.map((flag, i) => flag | (mask[i] as number)));
}

function allElements({ nodes }: Scope): Mask {
  const mask = new Uint8Array(nodes.length).fill(1);
  if (!isElement(nodes[0] as ParentNode)) mask[0] = 0;
  return mask;
}

/** A chain that starts with a combinator starts from the root. */
function matchChain(chain: Chain, scope: Scope): Mask {
  let mask: Mask = new Uint8Array(scope.nodes.length).fill(1, 0, 1);
  for (const { combinator, filters } of chain) {
    mask = combinator ? follow(mask, combinator, scope) : allElements(scope);
    for (const filter of filters) filter(mask, scope);
  }
  return mask;
}

/** The nodes from which a chain leads to some element: it is walked from its end. */
function anchorsOf(chain: Chain, scope: Scope): Mask {
  let mask = allElements(scope);
  for (const { combinator, filters } of chain.toReversed()) {
    if (!isElement(scope.nodes[0] as ParentNode)) mask[0] = 0;
    for (const filter of filters) filter(mask, scope);
    mask = followBack(mask, combinator ?? ' ', scope);
  }
  return mask;
}

function edgesOf(combinator: Combinator, scope: Scope): { sources: number[]; repeats: boolean } {
  return {
    sources: combinator === ' ' || combinator === '>' ? scope.parents : scope.previousSiblings,
    repeats: combinator === ' ' || combinator === '~',
  };
}

function follow(from: Mask, combinator: Combinator, scope: Scope): Mask {
  const { sources, repeats } = edgesOf(combinator, scope);
  const reached = new Uint8Array(from.length);
  for (let i = 1; i < from.length; i++) {
    const source = sources[i] as number;
    if (source >= 0 && (from[source] || (repeats && reached[source]))) reached[i] = 1;
  }
  return reached;
}

function followBack(from: Mask, combinator: Combinator, scope: Scope): Mask {
  const { sources, repeats } = edgesOf(combinator, scope);
  const reached = new Uint8Array(from.length);
  for (let i = from.length - 1; i > 0; i--) {
    const source = sources[i] as number;
    if (source >= 0 && (from[i] || (repeats && reached[i]))) reached[source] = 1;
  }
  return reached;
}
