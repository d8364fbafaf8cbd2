// The HTML scanner. src/formats/html/kernel.ts calls `begin`, copies a page in, calls `scan` and reads the three results.
import { freeAll } from './arena';
import { defineAttributes } from './attributes';
import * as collector from './collector';
import { defineElements } from './elements';
import { allocatePage, pageStart } from './page';
import { records } from './records';
import { readPage } from './scanner';
import * as pool from './string-pool';
import * as tag from './tag';
import * as text from './text';

/** The start and length in bytes of the text, of the strings and of the records. */
const RESULTS: usize = memory.data(3 * 8, 4);

defineElements();
defineAttributes();

/** Returns where the page goes. */
export function begin(pageBytes: usize): usize {
  freeAll();
  allocatePage(pageBytes);
  text.begin(pageBytes);
  tag.handlers.begin(0);
  return pageStart;
}

/** Returns the address of RESULTS. */
export function scan(assets: bool, xhtml: bool, distinctLinks: bool): usize {
  collector.begin(assets, distinctLinks);
  readPage(xhtml);
  collector.finish();
  setResult(0, text.start, text.end - text.start);
  setResult(1, pool.bytes.start, pool.bytes.length);
  setResult(2, records.start, records.length);
  return RESULTS;
}

function setResult(index: usize, start: usize, length: usize): void {
  store<usize>(RESULTS + 8 * index, start);
  store<usize>(RESULTS + 8 * index, length, 4);
}
