// What src/search/language/kernel.ts provides.

/** Whether a UTF-16 unit may be part of a word. */
export declare function isWordUnit(unit: u32): bool;

/** The folded form of a plain letter of an unspaced script, or 0 for any other unit. */
export declare function foldUnspaced(unit: u32): u32;

export declare function randomNumber(): f64;
