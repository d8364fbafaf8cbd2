/** Longer strings are embedded data, not addresses. The bound also limits the regex engine's stack. */
const REPEATS = '{0,4096}';
const stringOf = (quote: string): string => `${quote}(?:[^${quote}\\\\\\n]+|\\\\[^])${REPEATS}${quote}?`;
const STRING = `${stringOf('"')}|${stringOf("'")}`;
const BARE_URL = `(?:[^)\\s"'(\\\\]+|\\\\[\\da-f]{1,6}\\s?|\\\\[^])${REPEATS}`;

/** The addresses in a style sheet or attribute: `url()`, `@import` and `image-set()`, without data and fragments. */
export function cssLinks(text: string): string[] {
  const token = new RegExp(
    `/\\*[^]*?(?:\\*/|$)|(?:@import\\s*|(?<![\\w-])url\\(\\s*)(${STRING})|(?<![\\w-])url\\(\\s*(${BARE_URL})|` +
      `(${STRING})|@namespace[^;]*|image-set\\(|[();]`,
    'gi',
  );
  const links: string[] = [];
  // Directly inside image-set(), a string is an address.
  let imageSetDepth = 0;
  for (const [whole, quoted, bare, string] of text.matchAll(token)) {
    const written = quoted ?? (imageSetDepth === 1 ? string : undefined);
    const link = unescaped(written ? unquoted(written) : (bare ?? '')).trim();
    if (link !== '' && !/^(?:#|data:)/i.test(link)) links.push(link);
    if (/^image-set/i.test(whole)) imageSetDepth = 1;
    else if (whole === ';') imageSetDepth = 0;
    else if (imageSetDepth > 0 && /^(?:url)?\(/i.test(whole)) imageSetDepth++;
    else if (imageSetDepth > 0 && whole === ')') imageSetDepth--;
  }
  return links;
}

function unquoted(string: string): string {
  return string.slice(1, string.at(-1) === string[0] ? -1 : undefined);
}

function unescaped(text: string): string {
  return text.replace(/\\(?:([\da-f]{1,6})\s?|\n|(.))/gis, (_escape, hex?: string, character?: string) => {
    if (!hex) return character ?? '';
    const code = Number.parseInt(hex, 16);
    return code === 0 || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff) ? '\ufffd' : String.fromCodePoint(code);
  });
}
