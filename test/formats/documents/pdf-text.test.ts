// Typst 0.14 wrote drops.pdf, in Libertinus Serif.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseDocument } from '../../../src/formats/documents/parse-document.js';
import { pdf } from './files.js';

async function textOf(body: Uint8Array): Promise<string> {
  const result = await parseDocument(body, 1e6);
  return result.ok ? result.text : result.reason;
}
const page = (text: string): string => `BT /F1 10 Tf 72 720 Td ${text} ET`;
const small = (text: string, rise: number): string => `/F1 7 Tf ${rise} Ts (${text}) Tj /F1 10 Tf 0 Ts`;
const NEXT_LINE = '0 -14 Td';

test.each([
  ['part-time', '(part-time) Tj', 'part-time'],
  ['a gap of its width', '(part) Tj (-) Tj 20.56 0 Td (time) Tj', 'part-time'],
  ['a broken word', `(so unchar-) Tj ${NEXT_LINE} (acteristic of it) Tj`, 'so uncharacteristic\nof it'],
  ['options', `(use) Tj ${NEXT_LINE} (-v or --all, a - b) Tj`, 'use\n-v or --all, a - b'],
  ['cells', `(a) Tj 50 0 Td (-) Tj -50 -14 Td (-) Tj 50 0 Td (b) Tj`, 'a -\n- b'],
])('a hyphen that its font calls U+00AD: %s', async (_, shown, text) => {
  const cmap = `/CIDInit /ProcSet findresource begin begincmap 1 begincodespacerange <00> <FF> endcodespacerange
    1 beginbfchar <2D> <00AD> endbfchar endcmap end`;
  const body = pdf({
    stream: page(shown),
    font: '/Subtype /Type1 /BaseFont /Helvetica /ToUnicode 7 0 R',
    more: [`<< /Length ${cmap.length} >>\nstream\n${cmap}\nendstream`],
  });
  expect(await textOf(body)).toBe(text);
});

test("a font's own raised and lowered figures", async () => {
  const text = await textOf(readFileSync('test/fixtures/documents/drops.pdf'));
  expect(text).toBe('10^4 H2O part-time uncharacteristic');
});

test.each([
  ['an exponent', `(10) Tj ${small('4', 3.6)} ( drops) Tj`, '10^4 drops'],
  ['an index', `(H) Tj ${small('2', -1.5)} (O, 101) Tj ${small('2', -1.5)}`, 'H2O, 101_2'],
  ['an ordinal', `(1) Tj ${small('st', 3.6)}`, '1st'],
  [
    'a footnote',
    `(Skagen) Tj ${small('2', 3.6)} ( has 5 m) Tj ${small('2', 3.6)} 0 -99 Td ${small('2', 3.6)} (The town) Tj`,
    'Skagen[2] has 5 m²\n[2] The town',
  ],
  ['a fraction', `(3) Tj 7 0 Td ${small('1', 4)} 0 0 Td ${small('4', -3.5)} ( in) Tj`, '3 1/4 in'],
  [
    'a nuclide',
    `(of) Tj 12 0 Td ${small('4', 4)} 0 0 Td ${small('2', -3.5)} (He) Tj`,
    expect.not.stringContaining('/'),
  ],
  ['a slanted fraction', `(3) Tj ${small('1', 3)} (/) Tj ${small('4', 0)}`, '3 1/4'],
  ['small capitals', `(N) Tj ${small('ATO', 0)}`, 'NATO'],
  ['a logo', `[(L) 360] TJ ${small('A', 2.1)} (TEX) Tj`, 'LATEX'],
  ['a drop cap', '/F1 30 Tf (O) Tj /F1 10 Tf 12 Ts (nce) Tj', 'Once'],
])('size and baseline: %s', async (_, shown, text) => {
  expect(await textOf(pdf({ stream: page(shown) }))).toEqual(text);
});

test('an exponent on a turned page', async () => {
  const stream = `0 1 -1 0 800 0 cm ${page(`(10) Tj ${small('4', 3.6)}`)}`;
  expect(await textOf(pdf({ stream }))).toBe('10^4');
});

// In the standard encoding, 301 is a grave, 302 an acute, 310 a diaeresis, 313 a cedilla and 365 an i without its dot.
test.each([
  [String.raw`[(Na\310) 305 (\365ve caf) -111 (\302) 444 (e gar) -83 (\313) 416 (con)] TJ`, 'Naïve café garçon'],
  [String.raw`[(M) -167] TJ 2.5 Ts [(\302) 500] TJ 0 Ts (ALAGA) Tj`, 'MÁLAGA'],
  [String.raw`[(DE ) -167] TJ 2.5 Ts [(\302) 500] TJ 0 Ts (AVILA) Tj`, 'DE ÁVILA'],
  [String.raw`[(FRANC) 527 (\313) -194 (AIS)] TJ`, 'FRANÇAIS'],
  [String.raw`[(it\302) 40 (s \301ls\301 a^b)] TJ`, 'it´s `ls` a^b'],
])('accents in %s', async (shown, text) => {
  expect(await textOf(pdf({ stream: page(shown) }))).toBe(text);
});

test("a link's description is not on the page", async () => {
  const link = '<< /Subtype /Link /Rect [0 0 9 9] /Dest [3 0 R /Fit] /Contents (Footnote 1) >>';
  expect(await textOf(pdf({ page: `/Annots [${link}]` }))).toBe('Hello');
});
