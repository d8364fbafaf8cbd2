import { compileJavaRegex, RegexSyntaxError } from '../java-regex/java-regex.js';

/** One `<regex>` of a regex-normalize.xml, in Java's syntax. */
export interface RewriteRule {
  pattern: string;
  /** Empty if left out. */
  substitution?: string;
}

/** Applies the rules in order, each to all of its matches. Throws a RegexSyntaxError that numbers the bad rule. */
export function regexUrlNormalizer(rules: readonly RewriteRule[]): (url: string) => string {
  const rewrites = rules.map((rule, index) => compileRewriteRule(rule, `rewrite rule ${index + 1}`));
  return (url) => {
    let result = url;
    for (const rewrite of rewrites) result = rewrite(result);
    return result;
  };
}

/** Errors start with `place`. */
export function compileRewriteRule(
  { pattern, substitution = '' }: RewriteRule,
  place: string,
): (url: string) => string {
  try {
    const regex = compileJavaRegex(pattern);
    // Finds a bad substitution now, not in the middle of a crawl.
    regex.replaceAll('', substitution);
    return (url) => regex.replaceAll(url, substitution);
  } catch (error) {
    throw error instanceof RegexSyntaxError ? new RegexSyntaxError(`${place}: ${error.message}`) : error;
  }
}
