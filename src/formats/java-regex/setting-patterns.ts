import { messageOf, UsageError } from '../../model/errors.js';
import { compileJavaRegex, type JavaRegex } from './java-regex.js';

/** Throws a UsageError that names the setting. */
export function compilePatterns(patterns: readonly string[], setting: string): { source: string; regex: JavaRegex }[] {
  return patterns.map((source) => {
    try {
      return { source, regex: compileJavaRegex(source) };
    } catch (error) {
      const hint = source.startsWith('*') ? ' It is a regular expression, not a glob: write .* for *.' : '';
      throw new UsageError(`the setting ${setting} is wrong: ${messageOf(error)}${hint}`);
    }
  });
}
