// What src/search/language/kernel.ts provides.

/** Whether a UTF-16 unit may be part of a word. */
export declare function isWordUnit(unit: u32): bool;

export declare function randomNumber(): f64;
