/** What the code around a string literal does with it. */
export type LiteralUse =
  /** The browser goes there: `location.href = …`, `window.open(…)`, `<a href>`. */
  | 'navigation'
  /** Stored under a name that means a link: `url:`, `"permalink":`, `nextPage =`. */
  | 'link'
  /** Loaded by the page: `script.src = …`, `getScript(…)`, `fetch(…)`. */
  | 'load'
  /** An ES module specifier. */
  | 'import'
  /** Appended to a variable that holds a root folder: `baseUrl + …`. */
  | 'below-root'
  /** Compared, searched for, logged, posted to, or one part of a longer string. */
  | 'other'
  | 'unknown';

/** How much code before a literal is looked at. */
const CONTEXT_LENGTH = 48;

const NAVIGATION_TARGET = /(?:^|\.)(?:location|href)$|\.location\.pathname$|^location\.pathname$/;
const NAVIGATION_CALL = /(?:^|\.)(?:location\.(?:assign|replace)|open|navigate(?:To)?|redirect(?:To)?|router\.push)$/;
const LINK_NAME = /(?:url|uri|href|link|location|page|^@id|^to|^route|^path|^item)s?$/i;
const LOAD_NAME = /(?:src|script|toc|^file)s?$/i;
const LOAD_CALL = /(?:script|load|include|worker|fetch|getjson|js$)[^.]*$/i;
const OTHER_NAME =
  /^(?:action|method|type|class(?:Name)?|selector|format|pattern|namespace|xmlns|@context|@type)$|(?:api|ajax|post|endpoint)_?(?:url|uri|path)?$/i;
const OTHER_CALL =
  /(?:^|\.)(?:\$|jQuery|require|define|(?:last)?[iI]ndexOf|includes|(?:starts|ends)With|split|join|concat|replace(?:All)?|match(?:es)?|test|search|RegExp|querySelector(?:All)?|closest|find|is|on|off|trigger|\w+NS|log|warn|error|\w*Error|post|put|patch|delete|sendBeacon)$/;
const ROOT_NAME = /(?:root|base|prefix|origin|home|context)(?:_?(?:url|uri|path|dir))?$|relpath$/i;
const ATTRIBUTE_SETTER = /(?:setAttribute|attr|prop)\(\s*["'](href|src)["']\s*,$/;

/**
 * Reads the code on both sides of a literal. `open` and `close` are the indexes of its delimiters, so a template
 * piece is known by the `}` or `$` there.
 */
export function literalUse(code: string, open: number, close: number): LiteralUse {
  const after = skipSpace(code, close + 1, 1);
  if (code[close] === '$' || code[after] === '+' || code.startsWith('==', after) || code.startsWith('!=', after)) {
    return 'other';
  }
  if (code[open] === '}') return useAfterOperand(nameEndingAt(code, open - 1));
  const before = skipSpace(code, open - 1, -1);
  switch (code[before]) {
    case '+':
      return useAfterOperand(nameEndingAt(code, before - 1));
    case '=':
      return '=!+'.includes(code[before - 1] ?? ' ') ? 'other' : useAsValue(nameEndingAt(code, before - 1), true);
    case ':':
      return useAsValue(keyEndingAt(code, before - 1), false);
    case '(':
      return useAsArgument(nameEndingAt(code, before - 1));
    case ',':
      return useAsLaterArgument(code.slice(Math.max(0, before - CONTEXT_LENGTH), before + 1));
    default:
      return useAfterKeyword(nameEndingAt(code, before));
  }
}

/** The index of the first character that is not white space, from `from` in the given direction. */
export function skipSpace(code: string, from: number, direction: 1 | -1): number {
  let at = from;
  while (at >= 0 && at < code.length && code.charCodeAt(at) <= 0x20) at += direction;
  return at;
}

function useAfterOperand(name: string): LiteralUse {
  return ROOT_NAME.test(name) ? 'below-root' : 'other';
}

function useAsValue(name: string, isAssignment: boolean): LiteralUse {
  if (isAssignment && NAVIGATION_TARGET.test(name)) return 'navigation';
  const property = name.slice(name.lastIndexOf('.') + 1);
  if (OTHER_NAME.test(property)) return 'other';
  if (LINK_NAME.test(property)) return 'link';
  return LOAD_NAME.test(property) ? 'load' : 'unknown';
}

function useAsArgument(callee: string): LiteralUse {
  if (callee === 'import') return 'import';
  if (NAVIGATION_CALL.test(callee)) return 'navigation';
  if (OTHER_CALL.test(callee)) return 'other';
  return LOAD_CALL.test(callee) ? 'load' : 'unknown';
}

function useAsLaterArgument(context: string): LiteralUse {
  if (/["'](?:POST|PUT|PATCH|DELETE)["']\s*,$/i.test(context)) return 'other';
  const attribute = ATTRIBUTE_SETTER.exec(context)?.[1];
  if (attribute === undefined) return 'unknown';
  return attribute === 'href' ? 'navigation' : 'load';
}

function useAfterKeyword(word: string): LiteralUse {
  if (word === 'from' || word === 'import') return 'import';
  return word === 'case' ? 'other' : 'unknown';
}

/** A dotted name such as `window.location.href`. */
function nameEndingAt(code: string, from: number): string {
  const end = skipSpace(code, from, -1) + 1;
  const limit = Math.max(0, end - CONTEXT_LENGTH);
  let start = end;
  while (start > limit && isNameCharacter(code.charCodeAt(start - 1))) start--;
  return code.slice(start, end);
}

function keyEndingAt(code: string, from: number): string {
  const last = skipSpace(code, from, -1);
  return nameEndingAt(code, code[last] === '"' || code[last] === "'" ? last - 1 : last);
}

/** Letters, digits and `$._@`. */
function isNameCharacter(char: number): boolean {
  const isLetterOrAt = (char >= 0x61 && char <= 0x7a) || (char >= 0x40 && char <= 0x5a);
  return isLetterOrAt || (char >= 0x30 && char <= 0x39) || char === 0x24 || char === 0x2e || char === 0x5f;
}
