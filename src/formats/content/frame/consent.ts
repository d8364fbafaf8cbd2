// Finds notices that ask for consent to cookies.
import { KIND } from '../../html/element-table.js';
import { HOLDS } from '../measures.js';
import { LONGEST_LABEL, type Page, textOf } from '../page.js';

const CONSENT_SUBJECT = /cookie|privacy|datenschutz|confidentialit|privacidad|クッキー/i;
const CONSENT_REQUEST =
  /a[ck][cz]?ept|accett|aceit|agree|consent|akkoord|stimm|site|seite|siti?o\b|we use|\bok\b|got it|(?!\p{sc=Latin})\p{L}/iu;
const ACCEPT =
  /^\s?(?:i |alle? |tout )?(?:a[ck][cz]?ept|accett|aceit|agree|allow|understand|got it|ok(?:ay)?\b|zustimm|j.accepte)/i;
/** A short heading may come first. */
const STARTS_AS_NOTICE =
  /^\s?(?:.{1,40}\n)?.{0,160}\b(?:use[sd]?|using|verwende|nutz|utili[sz]|usa|gebruik)[^.\n]{0,40}cookie/i;
const LONGEST_UNNAMED = 600;
const MOST_WRAPPERS = 4;

/** Whether the row stands under a title that is about cookies. */
const isSubject = (page: Page, row: number): boolean =>
  page.title() > 0 && row >= page.title() && CONSENT_SUBJECT.test(textOf(page, page.title()));

/** A recipe for cookies has the name too, and so has a page about the site's own. */
export function isConsentNotice(page: Page, row: number, isInContent: boolean): boolean {
  const { table, holds } = page;
  if (
    table.kind(row) < KIND.section ||
    (holds[row] as number) & (HOLDS.title | HOLDS.manual | HOLDS.code | HOLDS.main | HOLDS.table)
  )
    return false;
  const text = textOf(page, row).slice(0, 2000);
  if (!CONSENT_SUBJECT.test(text) || !CONSENT_REQUEST.test(text)) return false;
  for (let inner = row; inner < table.next(row); inner++) if (table.kind(inner) === KIND.button) return true;
  const isChapter = isInContent && (holds[row] as number) & HOLDS.heading && table.links(row) === 0;
  if (isChapter && !/cookie/i.test(text)) return false;
  return !isSubject(page, row);
}

/** The notice that a button accepts, or 0. One that is styled by utility classes has no name to know it by. */
export function noticeAround(page: Page, button: number): number {
  const { table, holds } = page;
  if (table.size(button) > LONGEST_LABEL || !ACCEPT.test(textOf(page, button))) return 0;
  for (let row = table.parent(button), level = 0; row > 0 && level < MOST_WRAPPERS; row = table.parent(row), level++) {
    if (table.size(row) > LONGEST_UNNAMED || (holds[row] as number) & (HOLDS.title | HOLDS.body)) break;
    const words = page.text.slice(table.textStart(row), table.textStart(button));
    if (!/cookie/i.test(words)) continue;
    if (!STARTS_AS_NOTICE.test(words)) break;
    return !isSubject(page, row) && isConsentNotice(page, row, false) ? row : 0;
  }
  return 0;
}
