// A page whose content hash is known may still differ in a detail: a scan, a download, the day's readings. So may
// a trap's pages, so details take a chain far, but not for ever. They are looked for only on pages that would be stale.

import { fingerprintOf, originOf } from '../../formats/url/fingerprint.js';
import type { Page } from '../contract.js';
import { type TrapMemory, textOf } from './chain.js';
import { figuresOf } from './content-hash.js';
import { filesOf } from './page-files.js';

/** Of one page, so that it cannot flush the memory. */
const MOST_DETAILS = 300;

/** Whether no other page had one of these files, as far as this thread knows. Images that take turns are soon known. */
export function hasOwnFile(page: Page, memory: TrapMemory, files = filesOf(page.dom())): boolean {
  const own = fingerprintOf(page.url);
  const origin = originOf(page.url);
  let ownFiles = 0;
  for (const file of files) {
    const name = `file ${origin} ${file}`;
    if ((memory.get(name) ?? own) !== own) continue;
    memory.set(name, own);
    if (++ownFiles === MOST_DETAILS) break;
  }
  return ownFiles > 0;
}

/** Whether a figure differs from the one in its place on the family's last page. `echoes` are the numbers of URLs. */
export function hasOtherFigures(page: Page, family: string, echoes: readonly number[], memory: TrapMemory): boolean {
  let differs = false;
  for (const { place, value } of figuresOf(textOf(page), echoes).slice(0, MOST_DETAILS)) {
    const name = `figure ${family} ${place}`;
    differs ||= (memory.get(name) ?? value) !== value;
    memory.set(name, value);
  }
  return differs;
}
