import type { CharSet } from './char-set.js';

/** A pattern with its inline flags already applied. */
export type RegexNode =
  | { kind: 'char'; set: CharSet }
  /** A zero-width test, as JavaScript source. */
  | { kind: 'anchor'; source: string }
  | { kind: 'sequence'; items: RegexNode[] }
  | { kind: 'choice'; items: RegexNode[] }
  | { kind: 'capture'; group: number; body: RegexNode }
  | { kind: 'atomic'; body: RegexNode }
  | { kind: 'look'; behind: boolean; negated: boolean; body: RegexNode }
  | { kind: 'repeat'; min: number; max: number; lazy: boolean; body: RegexNode }
  | { kind: 'backreference'; group: number; ignoreCase: boolean };

export interface ParsedPattern {
  pattern: string;
  root: RegexNode;
  groupCount: number;
  groupNames: ReadonlyMap<string, number>;
  ignoresCaseThroughout: boolean;
}

export function childrenOf(node: RegexNode): readonly RegexNode[] {
  if ('items' in node) return node.items;
  return 'body' in node ? [node.body] : [];
}

export function nodesIn(node: RegexNode): RegexNode[] {
  return [node, ...childrenOf(node).flatMap(nodesIn)];
}

export function canBeEmpty(node: RegexNode): boolean {
  switch (node.kind) {
    case 'char':
      return false;
    case 'sequence':
      return node.items.every(canBeEmpty);
    case 'choice':
      return node.items.some(canBeEmpty);
    case 'capture':
    case 'atomic':
      return canBeEmpty(node.body);
    case 'repeat':
      return node.min === 0 || canBeEmpty(node.body);
    default:
      return true;
  }
}
