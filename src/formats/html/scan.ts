import { isUtf8 } from 'node:buffer';
import { typesetsMaths, withDollars } from '../math/delimiters.js';
import { type HtmlScan, readFindings } from './findings.js';
import { Kernel } from './kernel.js';

export type { HtmlLink, HtmlMeta, HtmlScan, HtmlScript } from './findings.js';

export interface ScanOptions {
  /** Also report images, audio, video and styles. */
  assets?: boolean | undefined;
  /** The page was served as XHTML, where `<script/>` is a whole element and CDATA is text. */
  xhtml?: boolean | undefined;
  /**
   * Leave out an `a` link that repeats an earlier one with text, but for its fragment. On a page with thousands of
   * different links, some repeats may stay.
   */
  distinctLinks?: boolean | undefined;
  /** Give plain inline elements, and empty ones such as images, a row in the table too. */
  everyElement?: boolean | undefined;
}

const MOST_KEPT_BYTES = 32 << 20;

let idleKernel: Kernel | undefined;

const mayHaveFormulas = (text: Buffer): boolean =>
  text.includes(0x5c) && (text.includes('\\(') || text.includes('\\['));

/**
 * Reads a page's links, text and metadata in one pass over its bytes, with no DOM. Tokens are those of the HTML
 * standard with scripting off. It is our own because the fastest library's tokenizer alone takes several times as long.
 */
export function scanHtml(utf8: Uint8Array, options: ScanOptions = {}): HtmlScan {
  const { assets = false, xhtml = false, distinctLinks = false, everyElement = false } = options;
  // A kernel that throws half-way is never used again, and dropping one gives back the memory that a huge page took.
  const kernel = idleKernel ?? new Kernel();
  idleKernel = undefined;
  let page = Buffer.from(utf8.buffer, utf8.byteOffset, utf8.length);
  let output = kernel.scan(page, assets, xhtml, distinctLinks, everyElement);
  // Places in the text can be counted only in whole characters.
  if (!isUtf8(output.text)) {
    page = Buffer.from(page.toString());
    output = kernel.scan(page, assets, xhtml, distinctLinks, everyElement);
  }
  if (mayHaveFormulas(output.text) && typesetsMaths(page))
    output = kernel.scan(withDollars(page), assets, xhtml, distinctLinks, everyElement);
  const scan = readFindings(output, page, xhtml);
  if (kernel.memoryBytes <= MOST_KEPT_BYTES) idleKernel = kernel;
  return scan;
}
