// What src/formats/html/kernel.ts provides.

/** Writes what the reference stands for at `output`, in UTF-8, and returns the number of bytes. */
export declare function decodeRareReference(start: usize, length: usize, inAttribute: bool, output: usize): usize;

/** Throws. */
export declare function outOfMemory(): void;
