// A chart that is drawn in the page has no address, and may have no words. It tells pages apart, but is no change,
// since captchas and QR codes are drawn anew for each request.
import { hash } from 'node:crypto';
import { type ElementTable, KIND } from '../html/element-table.js';
import { HINT } from '../html/hints.js';

/** Ids and classes may be made anew for each request. */
const GEOMETRY = /\s(?:d|points|c?[xy][12]?|r|width|height|transform|stroke-dash\w+)=(?:"[^"]*"|'[^']*')/g;
const ICON =
  /^<[^>]*\s(?:(?:width|height)=["']?(?:[1-4]?\d(?:px)?|[\d.]+r?em)["'\s>]|viewBox=["']0 0 [1-4]?\d |class=["'][^"']*icon)/i;
const LONGEST_START_TAG = 400;

/** A digest of an `svg` element's shapes. It is empty for an icon, which a copy of the page may lack. */
export function geometryOf(table: ElementTable, row: number): string {
  const parent = table.kind(table.parent(row));
  if (table.hints(row) & HINT.ariaHidden || (parent > KIND.cell && parent < KIND.figure && parent !== KIND.paragraph))
    return '';
  if (ICON.test(table.markupHead(row, LONGEST_START_TAG))) return '';
  const geometry = table.markupHead(row, Number.POSITIVE_INFINITY).match(GEOMETRY);
  return geometry ? `${hash('sha1', geometry.join(''))}\n` : '';
}
