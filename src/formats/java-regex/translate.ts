import { sourceOf } from './char-set.js';
import { canBeEmpty, type RegexNode } from './syntax-tree.js';

export interface Translation {
  /** For a RegExp with the `u` flag. */
  source: string;
  /** JavaScript's number for each of Java's groups. They differ because atomic groups add captures. */
  groupNumbers: number[];
}

export function translate(root: RegexNode, guardedReferences: ReadonlySet<RegexNode>): Translation {
  const groupNumbers = [0];
  let captureCount = 0;

  const write = (node: RegexNode): string => {
    switch (node.kind) {
      case 'char':
        return sourceOf(node.set);
      case 'anchor':
        return node.source;
      case 'sequence':
        return node.items.map(write).join('');
      case 'choice':
        return `(?:${node.items.map(write).join('|')})`;
      case 'capture':
        groupNumbers[node.group] = ++captureCount;
        return `(${write(node.body)})`;
      case 'atomic': {
        // The engine never backtracks into a look-ahead; the reference then consumes what it found.
        const capture = ++captureCount;
        return `(?:(?=(${write(node.body)}))\\${capture})`;
      }
      case 'look':
        return `(?${node.behind ? '<' : ''}${node.negated ? '!' : '='}${write(node.body)})`;
      case 'repeat':
        return repeatSource(node, write(node.body));
      case 'backreference': {
        // At the end of the text, a reference matches only if its group took no part.
        const reference = `\\${groupNumbers[node.group]}`;
        return guardedReferences.has(node) ? `${reference}(?![^]*$${reference})` : `(?:${reference})`;
      }
    }
  };
  return { source: write(root), groupNumbers };
}

function repeatSource({ min, max, lazy, body }: RegexNode & { kind: 'repeat' }, source: string): string {
  // JavaScript's `?` refuses a body that matches the empty text; a choice does not.
  if (min === 0 && max === 1 && canBeEmpty(body)) return lazy ? `(?:|${source})` : `(?:${source}|)`;
  const operand = body.kind === 'char' ? source : `(?:${source})`;
  return `${operand}{${min},${max === Infinity ? '' : max}}${lazy ? '?' : ''}`;
}

/**
 * Drops a leading `.*` or its like, which cannot change whether a search succeeds
 * but makes a failing one scan the rest of the text from every position.
 */
export function withoutLeadingRun(node: RegexNode, referencedGroups: ReadonlySet<number>): RegexNode {
  const trim = (inner: RegexNode): RegexNode => withoutLeadingRun(inner, referencedGroups);
  switch (node.kind) {
    case 'choice':
      return { ...node, items: node.items.map(trim) };
    case 'sequence':
      return { ...node, items: node.items.map((item, index) => (index === 0 ? trim(item) : item)) };
    case 'capture':
      return referencedGroups.has(node.group) ? node : { ...node, body: trim(node.body) };
    case 'repeat':
      return node.body.kind === 'char' ? { ...node, max: node.min } : node;
    default:
      return node;
  }
}
