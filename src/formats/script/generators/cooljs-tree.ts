import { looksLikeLink } from '../link-shape.js';
import { weighBases } from '../readings.js';
import { unescapeLiteral } from '../string-literals.js';
import { captures, openingOf, type ScriptFile, type ScriptLinks } from './generator.js';

const TREE_START = /NODES\w*["']?\s*[=:]\s*\[\s*\[/;
/** The second item of `["Label", "link", "target frame", …children]`. A row may start with an `{id: 1}` object. */
const ROW_LINK =
  /\[\s*(?:\{[^{}[]*\}\s*,\s*)?(?:"(?:[^"\\\n]|\\.){0,500}"|'(?:[^'\\\n]|\\.){0,500}')\s*,\s*("[^"\n]*"|'[^'\n]*')/g;

/** The format says which item is the link, so it needs no extension and may hold spaces. */
export function readCoolJsTree(script: ScriptFile): ScriptLinks | null {
  if (!TREE_START.test(openingOf(script)) || !/_NODES\b|\bNODES["']?\s*:/.test(openingOf(script))) return null;
  const references = captures(script.code, ROW_LINK)
    .map((literal) => unescapeLiteral(literal.slice(1, -1)))
    .filter((value) => /[./?]/.test(value) && looksLikeLink(value, 'navigation'));
  if (references.length === 0) return null;
  return weighBases(references, [script.url, script.pageBase ?? script.url]);
}
