// Shared by the dashboard and the search box.

/** No other link is ever made clickable. */
export const isWebUrl = (url: string): boolean => /^https?:\/\//i.test(url);

/** The text in pieces, of which the odd ones are highlighted. */
export function splitAtHighlights(text: string, highlights: readonly (readonly [number, number])[]): string[] {
  const cuts = [0, ...highlights.flat()];
  return cuts.map((start, i) => text.slice(start, cuts[i + 1]));
}
