// What src/formats/html/kernel.ts provides.

/** Writes what the reference stands for at `output`, in UTF-8, and returns the number of bytes. */
export declare function decodeByLibrary(start: usize, length: usize, inAttribute: bool, output: usize): usize;

export declare function hintsOfValue(source: u32, kind: u32, start: usize, length: usize): u32;

/** Writes a formula as TeX, in no more bytes than its markup has. Returns their number, or 0 if it wrote none. */
export declare function rewordMath(markup: usize, length: usize, output: usize, isTex: bool): usize;

/** Rewrites the text of a superscript, subscript or note mark in place, up to three bytes longer. Returns its length. */
export declare function rewordScript(
  start: usize,
  length: usize,
  isSubscript: bool,
  isNote: bool,
  nextMarkup: usize,
): usize;

/** Whether the text so far and the text at `markup`, in neighbouring elements, need a space between them. */
export declare function areTwoWords(textEnd: usize, markup: usize, areTwoThings: bool): bool;

/** Throws. */
export declare function outOfMemory(): void;
