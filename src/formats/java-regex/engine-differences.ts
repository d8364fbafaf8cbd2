import { unsupportedPattern } from './syntax-error.js';
import { canBeEmpty, childrenOf, nodesIn, type ParsedPattern, type RegexNode } from './syntax-tree.js';

/** Where JavaScript's engine would read a pattern differently from Java's. */
export interface EngineDifferences {
  /** Groups that may end up holding other text than in Java. */
  unstableGroups: ReadonlySet<number>;
  /** Back-references whose group may have taken no part: they fail in Java and match nothing in JavaScript. */
  guardedReferences: ReadonlySet<RegexNode>;
  /** A back-reference ignores case, which only the RegExp's own flag can do. */
  needsCaseFlag: boolean;
}

/** Finds the differences that can be made up for, and refuses a pattern with any other. */
export function findEngineDifferences(parsed: ParsedPattern): EngineDifferences {
  const refuse = (construct: string): never => {
    throw unsupportedPattern(parsed.pattern, construct);
  };
  const nodes = nodesIn(parsed.root);
  for (const node of nodes) {
    if (node.kind === 'repeat' && node.max > 1 && prefersEmpty(node.body)) {
      refuse('a repeated group that tries the empty text first');
    }
    if (node.kind === 'look' && node.behind && nodesIn(node.body).some(dependsOnDirection)) {
      refuse('a back-reference, possessive quantifier or atomic group inside a look-behind');
    }
  }
  const needsCaseFlag = nodes.some((node) => node.kind === 'backreference' && node.ignoreCase);
  if (needsCaseFlag && !parsed.ignoresCaseThroughout) refuse('a back-reference under a (?i) that covers only a part');

  const unstableGroups = new Set(nodes.flatMap(groupsUnsettledBy));
  const guardedReferences = new Set<RegexNode>();
  const closedGroups = new Map<number, RegexNode>();
  const visit = (node: RegexNode, certain: readonly number[]): void => {
    if (node.kind === 'backreference') {
      const target = closedGroups.get(node.group) ?? refuse(`\\${node.group} before the end of its group`);
      if (unstableGroups.has(node.group)) refuse(`\\${node.group}, whose group a loop may skip or leave empty,`);
      if (certain.includes(node.group)) return;
      if (canBeEmpty(target)) refuse(`\\${node.group}, whose group is optional and may be empty,`);
      guardedReferences.add(node);
    }
    const known = [...certain];
    for (const child of childrenOf(node)) {
      visit(child, known);
      if (node.kind === 'sequence') known.push(...certainGroups(child));
    }
    if (node.kind === 'capture') closedGroups.set(node.group, node);
  };
  visit(parsed.root, []);
  return { unstableGroups, guardedReferences, needsCaseFlag };
}

/** JavaScript matches a look-behind from right to left, Java from left to right. */
function dependsOnDirection(node: RegexNode): boolean {
  return node.kind === 'atomic' || node.kind === 'backreference';
}

/** An empty round ends a loop in Java, while JavaScript goes on to the body's other ways to match. */
function prefersEmpty(node: RegexNode): boolean {
  if (!canBeEmpty(node) || node.kind === 'look' || node.kind === 'atomic') return false;
  if (node.kind === 'choice' && node.items.slice(0, -1).some(canBeEmpty)) return true;
  return (node.kind === 'repeat' && node.lazy) || childrenOf(node).some(prefersEmpty);
}

/** JavaScript clears a loop's groups at each round and drops an empty last round; Java does neither. */
function groupsUnsettledBy(node: RegexNode): number[] {
  if (node.kind === 'repeat' && node.max > 1) {
    const settled = canBeEmpty(node.body) ? [] : certainGroups(node.body);
    return groupsIn(node.body).filter((group) => !settled.includes(group));
  }
  if (node.kind !== 'look') return [];
  const hasManyWays = nodesIn(node.body).some((inner) => inner.kind === 'choice' || inner.kind === 'repeat');
  return node.negated || (node.behind && hasManyWays) ? groupsIn(node.body) : [];
}

function groupsIn(node: RegexNode): number[] {
  return nodesIn(node).flatMap((inner) => (inner.kind === 'capture' ? [inner.group] : []));
}

/** The groups that take part in every match of the node. */
function certainGroups(node: RegexNode): number[] {
  const isOptional = (node.kind === 'repeat' && node.min === 0) || (node.kind === 'look' && node.negated);
  if (isOptional || node.kind === 'choice') return [];
  const inner = childrenOf(node).flatMap(certainGroups);
  return node.kind === 'capture' ? [node.group, ...inner] : inner;
}
