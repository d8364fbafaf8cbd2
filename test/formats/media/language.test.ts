import { expect, test } from 'vitest';
import { detectLanguage } from '../../../src/formats/media/language.js';

test.each([
  ['en', 'The harbour is closed in winter, and boats that stay must be lifted out of the water by the end of October.'],
  ['de', 'Der Hafen ist im Winter geschlossen, und alle Boote müssen bis Ende Oktober aus dem Wasser gehoben werden.'],
  [
    'nl',
    'De haven is in de winter gesloten, of het nu vriest of niet, en alle boten moeten voor november uit het water.',
  ],
  [
    'nl',
    'Of het in de winter is of in de zomer, The Beatles was en is in deze haven nog altijd de meest gedraaide band.',
  ],
  ['nl', 'De film Gone with Wind is in de haven te zien en was in de winter nog in de stad, zo is ons verteld.'],
  ['en', 'Opens the gate of a berth for a boat. Returns a ticket for entry, or nothing for unknown boats.'],
  ['he', 'הנמל סגור בחורף, וכל הסירות שנשארות בו חייבות לצאת מהמים עד סוף חודש אוקטובר.'],
  ['ja', '港は冬の間閉鎖されますので、すべての船は十月の終わりまでに陸に上げてください。'],
  ['el', 'Το λιμάνι κλείνει τον χειμώνα, και τα σκάφη με harbour-pass πρέπει να βγουν από το νερό μέχρι τον Οκτώβριο.'],
  ['zh', '港口在冬季关闭，所有使用 Harbour Pass 的船只都必须在十月底之前上岸，详情请参阅 winter storage 一节的说明。'],
  ['', 'Hafen geschlossen'],
  ['', 'clone, equals, finalize, getClass, hashCode, notify, notifyAll, toString, wait\n'.repeat(9)],
  ['', 'for (int i = 0; i < n; i++) { sum += a[i] * b[i]; }\n'.repeat(9)],
  ['', 'Home\nAbout us\nProducts and prices\nContact\n'.repeat(9)],
])('%j', async (language, text) => {
  expect(await detectLanguage(text)).toBe(language);
});

test('a book that starts with a licence in English has the language of its chapters', async () => {
  const licence = 'This is the licence, and you may copy the book with it if you wish to.\n'.repeat(9);
  const chapters = [
    'Der Hafen ist im Winter geschlossen, und alle Boote müssen aus dem Wasser.',
    'Wer später kommt, meldet sich bitte zuerst bei der Aufsicht am Tor.',
    'Für Gäste gibt es einen eigenen Steg, der auch nachts beleuchtet wird.',
    'Die Gebühren richten sich nach der Länge und werden jährlich festgelegt.',
    'Strom und frisches Wasser sind an jedem zweiten Liegeplatz zu finden.',
    'Bei Sturm darf niemand auslaufen, bis die rote Flagge eingeholt wurde.',
    'Abfälle gehören in die Behälter, die hinter dem Schuppen stehen.',
  ].map((line) => `${line}\n`.repeat(300));
  expect(await detectLanguage(licence + chapters.join(''))).toBe('de');
});
