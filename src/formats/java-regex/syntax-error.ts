import { UsageError } from '../../model/errors.js';

/** A pattern or substitution that Java would reject, or whose meaning JavaScript's engine cannot reproduce. */
export class RegexSyntaxError extends UsageError {
  override name = 'RegexSyntaxError';
}

export function invalidPattern(pattern: string, reason: string): RegexSyntaxError {
  return new RegexSyntaxError(`invalid pattern ${quote(pattern)}: ${reason}`);
}

export function unsupportedPattern(pattern: string, construct: string): RegexSyntaxError {
  return new RegexSyntaxError(`unsupported pattern ${quote(pattern)}: ${construct} cannot be translated from Java`);
}

/** On one line, and with backslashes as the user typed them. */
export function quote(text: string): string {
  const shown = text.length > 200 ? `${text.slice(0, 200)}…` : text;
  return `"${shown.replace(/\p{Cc}/gu, (control) => JSON.stringify(control).slice(1, -1))}"`;
}
