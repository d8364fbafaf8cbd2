const MAX_TITLE_LENGTH = 80;

/** The first line of a script, cut to 80 characters. */
export function scriptTitle(text: string): string {
  // Twice the length holds that many characters even if each is a surrogate pair.
  const [firstLine = ''] = text.slice(0, 2 * MAX_TITLE_LENGTH).split(/[\r\n]/, 1);
  return Array.from(firstLine).slice(0, MAX_TITLE_LENGTH).join('');
}
