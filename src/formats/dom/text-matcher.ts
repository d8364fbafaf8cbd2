import type { TextMatcher } from '../../model/dom-rule.js';
import { UsageError } from '../../model/errors.js';
import { compileJavaRegex } from '../java-regex/java-regex.js';

export type TextTest = (text: string) => boolean;

export function compileMatcher({ method = 'basic', pattern, ignoreCase, partial }: TextMatcher): TextTest {
  if (typeof pattern !== 'string') throw new UsageError('A matcher needs a "pattern" string');
  const name = String(method).toLowerCase();
  if (name === 'regex') {
    const regex = compileJavaRegex(pattern, { ignoreCase: ignoreCase ?? false, whole: !partial });
    return (text) => regex.test(text);
  }
  const fold = (text: string) => (ignoreCase ? text.toLowerCase() : text);
  if (name === 'wildcard') {
    const glob = [...fold(partial ? `*${pattern}*` : pattern)];
    return (text) => fitsWildcard([...fold(text)], glob);
  }
  if (name !== 'basic' && name !== 'csv') {
    throw new UsageError(`Unknown method "${method}"; use basic, csv, wildcard or regex`);
  }
  const listed = name === 'csv' ? pattern.split(',').flatMap((item) => item.trim() || []) : [pattern];
  const choices = listed.map(fold);
  return (text) => choices.some((choice) => (partial ? fold(text).includes(choice) : fold(text) === choice));
}

/** Goes back only to the latest `*`, where a regex would try every one. */
function fitsWildcard(text: string[], glob: string[]): boolean {
  let [inText, inGlob, afterStar, starText] = [0, 0, -1, 0];
  while (inText < text.length) {
    if (glob[inGlob] === '*') [afterStar, starText] = [++inGlob, inText];
    else if (glob[inGlob] === '?' || glob[inGlob] === text[inText]) [inText, inGlob] = [inText + 1, inGlob + 1];
    else if (afterStar >= 0) [inText, inGlob] = [++starText, afterStar];
    else return false;
  }
  return glob.slice(inGlob).every((character) => character === '*');
}
