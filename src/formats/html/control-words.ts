// What the words of a button, an icon or a list of options tell, for the extractor and the Markdown writer alike.

/**
 * Whether text that is hidden from screen readers is a sign, the name of an icon in a font, or a line's number. Anything
 * else is there to be seen, as a price is that screen readers get in other words.
 */
export const isIcon = (text: string): boolean => /^(?:[a-z_]+|[^\p{L}\p{N}]*|[\d\s]+)$/u.test(text.trim());

/** Whether a button names an operation of a web API, as `GET /pets` does. */
export const namesOperation = (text: string): boolean => /^\s?(?:get|put|post|patch|delete|head) ?\//i.test(text);

/** Whether these words lead up to the name of a button. */
export const endsInInstruction = (text: string): boolean =>
  /\b(?:click|press|choose|select|tap|hit)(?: on)?\s*$/i.test(text);

/** A shop says so on the button that would buy the thing. */
export const isSoldOut = (text: string): boolean =>
  /^\s*(?:sold out|out of stock|ausverkauft|épuisé|agotado|esaurito|uitverkocht)\s*$/i.test(text);

/** Whether the options of a list are a product's variants, whose prices stand nowhere else. */
export function offersPrices(options: string): boolean {
  const text = options.slice(0, 400);
  return (
    /\p{L}[ :(+–-]{1,4}(?:[$€£¥] ?\d|[\d.,]+ ?[€£])/u.test(text) &&
    !/\b(?:under|over|to|than|bis|ab) [$€£¥\d]/i.test(text)
  );
}
