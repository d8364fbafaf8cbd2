const MAX_TITLE_LENGTH = 80;
/** Stops at white space, controls, quotes, and the punctuation of East Asian scripts, which use no spaces. */
const URL_IN_TEXT = /\b(?:https?|ftp):\/\/[^\s\p{Cc}<>"`|\\^“”‘’«»…\u3001-\u303f\uff01-\uff0f\uff1a-\uff1f\ufffd]+/giu;
const SENTENCE_PUNCTUATION = ".,;:!?'*";
const OPENERS = '([{';
const CLOSERS = ')]}';

/** The title is the first line that is not blank, cut to 80 characters. */
export function readPlainText(text: string): { title: string; links: { href: string; text: string }[] } {
  const firstLine = /\S[^\r\n]{0,160}/.exec(text)?.[0] ?? '';
  return {
    title: [...firstLine].slice(0, MAX_TITLE_LENGTH).join('').trimEnd(),
    links: urlsIn(text).map((href) => ({ href, text: '' })),
  };
}

/** The distinct absolute URLs in prose, without the punctuation around them. */
export function urlsIn(text: string): string[] {
  const urls = new Set<string>();
  for (const [run] of text.matchAll(URL_IN_TEXT)) {
    for (const url of urlsInRun(run)) if (URL.canParse(url)) urls.add(url);
  }
  return [...urls];
}

/** A bracket that closes nothing ends a URL, and another may follow it, as in Markdown's `[url](url)`. */
function* urlsInRun(run: string): Generator<string> {
  const scheme = /\b(?:https?|ftp):\/\//gi;
  for (let match = scheme.exec(run); match; match = scheme.exec(run)) {
    let end = match.index;
    for (let depth = 0; end < run.length; end++) {
      const character = run.charAt(end);
      if (OPENERS.includes(character)) depth++;
      else if (CLOSERS.includes(character) && --depth < 0) break;
    }
    scheme.lastIndex = end;
    while (SENTENCE_PUNCTUATION.includes(run.charAt(end - 1))) end--;
    yield run.slice(match.index, end);
  }
}
