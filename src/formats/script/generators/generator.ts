export interface ScriptFile {
  url: string;
  code: string;
  /** The base URL of the page that loaded it, directly or through other scripts, where that is known. */
  pageBase?: string | undefined;
}

/** The links of one script file, as absolute URLs. */
export interface ScriptLinks {
  /** Those that can be read in only one way. */
  settled: string[];
  /**
   * The rest, once for each way to read them, likeliest first. The lists have one length, and the same index is the
   * same link in each. Empty when nothing is in doubt.
   */
  readings: string[][];
}

/** Reads the files of one documentation generator. It knows them by their content, and gives null for all others. */
export type GeneratorReader = (script: ScriptFile) => ScriptLinks | null;

/** Generated files say what they are near the top, so a large library is not searched once for each generator. */
const OPENING_LENGTH = 4096;

export function openingOf(script: ScriptFile): string {
  return script.code.slice(0, OPENING_LENGTH);
}

export function settledLinks(urls: string[]): ScriptLinks {
  return { settled: urls, readings: [] };
}

/** The first group of every match of a global pattern. */
export function captures(code: string, pattern: RegExp): string[] {
  return Array.from(code.matchAll(pattern), (match) => match[1] ?? '');
}
