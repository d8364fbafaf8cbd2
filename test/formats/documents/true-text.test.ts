// LibreOffice 7.4 wrote the office files in test/fixtures/documents.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cellFormatOf, cellText } from '../../../src/formats/documents/cell-format.js';
import { parseDocument } from '../../../src/formats/documents/parse-document.js';
import { mendLineBreaks } from '../../../src/formats/documents/pdf/line-breaks.js';
import { wordsAcrossPages } from '../../../src/formats/documents/pdf/page-breaks.js';
import { fileNameOf, isPlaceholderTitle, titleInLink } from '../../../src/formats/documents/title.js';
import { resolveMediaType } from '../../../src/formats/media/media-type.js';
import { pdf, relationships, zip } from './files.js';

const parse = (body: Uint8Array) => parseDocument(body, 1e6);
const fixture = (name: string) => readFileSync(`test/fixtures/documents/${name}`);
const heading = (level: number, text: string, start: number, anchor: string | null = null) => ({
  ...{ kind: 'heading', level, text, start, anchor },
});

test.each(['doc', 'rtf', 'docx', 'odt'])('a real %s file', async (extension) => {
  expect(await parse(fixture(`rules.${extension}`))).toMatchObject({
    title: 'Harbour rules – 港',
    text: expect.stringMatching(
      /^Mooring\nBoats pay a “fee” of 40 € per night. Don't moor at the fuelberth. See the fees.\nWinter\nПривет, мир. 港の規則。\nLength \| Price\n/,
    ),
    outline: extension === 'doc' ? [] : [heading(1, 'Mooring', 0), heading(2, 'Winter', 88)],
    metadata: { author: ['Harbour office'] },
    links: [{ href: 'http://example.com/fees', text: 'the fees' }],
  });
});

test.each(['xls', 'xlsx'])('a real %s file', async (extension) => {
  expect(await parse(fixture(`tides.${extension}`))).toMatchObject({
    text: expect.stringMatching(/^Tides\nGröße \| 2024-03-01 \| 2024-03-01 09:30 \| 09:30 \| 7% \| 45352 \| TRUE/),
    outline: [heading(1, 'Tides', 0)],
  });
});

test('an old Office file is known by its bytes, whatever its label', () => {
  const typeOf = (sent: string, body: Uint8Array) => resolveMediaType(sent, 'http://a.test/get?file=a.csv', body);
  expect(typeOf('application/octet-stream', fixture('rules.doc'))).toBe('application/msword');
  expect(typeOf('text/plain', fixture('tides.xls'))).toBe('application/vnd.ms-excel');
  expect(typeOf('application/vnd.ms-excel', Buffer.from('a,b\n1,2'))).toBe('text/csv');
});

test('an old Office file is read from a buffer that starts at an odd address', async () => {
  // No time limit of the test runner's can stop a search that spins, so a process of its own reads it.
  const script = `import { resolveMediaType } from './dist/formats/media/media-type.js';
    import { parseDocument } from './dist/formats/documents/parse-document.js';
    const body = Buffer.concat([Buffer.alloc(1), fs.readFileSync(0)]).subarray(1);
    console.log(resolveMediaType('', 'http://a.test/get', body), (await parseDocument(body, 1e6)).title);`;
  const args = ['--input-type=module', '-e', script];
  const printed = execFileSync(process.execPath, args, { input: fixture('rules.doc'), timeout: 30_000 });
  expect(String(printed)).toBe('application/msword Harbour rules – 港\n');
});

test('RTF in code pages, with hidden text and fallbacks', async () => {
  const rtf = String.raw`{\rtf1\ansi\ansicpg1251{\fonttbl{\f0\fcharset0 A;}{\f1\fcharset128 B;}}\'cc\'e8\'f0 {\f1\'8d\'60}
 {\v hidden}{\*\unknown skipped}{\uc2\u8364EU}5\par\outlinelevel1 a\{b\}\par}after`;
  expect(await parse(Buffer.from(rtf))).toMatchObject({ text: 'Мир 港 €5\na{b}', outline: [heading(2, 'a{b}', 9)] });
});

test.each(['rules.rtf', 'rules.doc', 'tides.xls'])('a damaged %s gives text or a reason', async (name) => {
  const changes = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 6 });
  const answers = fc.asyncProperty(changes, async (pairs) => {
    const bytes = fixture(name);
    for (const [at, byte] of pairs) bytes[at % bytes.length] = byte;
    const result = await parse(bytes);
    return (result.ok ? result.text : result.reason) !== undefined;
  });
  await fc.assert(answers, { seed: 1, numRuns: 15 });
});

test('a workbook may unpack to several times the limit on a file', async () => {
  const body = zip({
    'xl/workbook.xml': '<workbook><workbookPr date1904="1"/><sheet name="S" r:id="a"/></workbook>',
    'xl/_rels/workbook.xml.rels': relationships({ a: ['worksheet', '1.xml'], s: ['styles', 'styles.xml'] }),
    'xl/styles.xml': '<s><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></s>',
    'xl/1.xml': `<w>${'é'.repeat(1e6)}<row><c s="1"><v>1</v></c><c><v>0.30000000000000004</v></c></row></w>`,
  });
  expect(await parse(body)).toMatchObject({ text: 'S\n1904-01-02 | 0.3' });
});

test.each<[string | number, number, string]>([
  ['[$-F800]dddd\\,\\ mmmm\\ dd', 59, '1900-02-28'],
  ['mmm-yy', 61, '1900-03-01'],
  [31, 45352, '2024-03-01'],
  ['h:mm:ss AM/PM', 0.500011574, '12:00:01'],
  ['[h]:mm', 1.5, '36:00'],
  ['0.0 "days";[Red]-0.0\\ \\m', 3, '3'],
  ['0.00E+00', 1200, '1200'],
  ['#,##0.00 EUR', 1234.5, '1234.5'],
  ['0.00 CHF', 1234.5, '1234.5'],
  ['0.0 mm', 3, '3'],
  ['dd/mm/yyyy;;0', 45000, '2023-03-15'],
  ['hh:mm:ss,000', 0.5, '12:00:00.000'],
  ['00000', 2134, '02134'],
  ['00000', 1234567, '1234567'],
  ['00000', 1.5, '1.5'],
  ['"INV-"0000', 42, 'INV-0042'],
  ['(000) 000\\-0000', 2025550100, '(202) 555-0100'],
  ['mm:ss.00', 9.58 / 86_400, '00:00:09.58'],
  [47, 61.5 / 86_400, '00:01:01.5'],
  ['yyyy-mm-dd', -33193, '1809-02-12'],
  ['[h]:mm', -0.0625, '-1:30'],
  ['General', 7, '7'],
  [14, 1e12, '1000000000000'],
])('a cell in the format %s', (format, value, text) => {
  expect(cellText(value, cellFormatOf(format), 1900)).toBe(text);
});

test.each([
  ['90ms-RKSJ-H', 'Japan1', '93FA967B', '日本'],
  ['UniGB-UCS2-H', 'GB1', '4E2D6587', '中文'],
  ['ETen-B5-H', 'CNS1', 'A4A4A4E5', '中文'],
  ['UniKS-UCS2-H', 'Korea1', 'D55CAE00', '한글'],
])('a PDF with the CMap %s', async (encoding, ordering, hex, text) => {
  const descendant = `/Type /Font /Subtype /CIDFontType0 /BaseFont /F /FontDescriptor << /FontName /F /Flags 4 >>
    /CIDSystemInfo << /Registry (Adobe) /Ordering (${ordering}) /Supplement 2 >>`;
  const font = `/Subtype /Type0 /BaseFont /F /Encoding /${encoding} /DescendantFonts [<< ${descendant} >>]`;
  expect(await parse(pdf({ font, stream: `BT /F1 12 Tf 72 720 Td <${hex}> Tj ET` }))).toMatchObject({ text });
});

test("a PDF's bookmarks are its outline", async () => {
  const body = pdf({
    stream: 'BT /F1 12 Tf 72 720 Td (An intro-) Tj 0 -20 Td (duction) Tj 0 -20 Td (2 Silk) Tj ET',
    catalog: '/Outlines << /First 7 0 R >>',
    more: ['<< /Title (Silk) /Dest [3 0 R /Fit] >>'],
  });
  expect(await parse(body)).toMatchObject({
    text: 'An introduction\n2 Silk',
    outline: [heading(1, 'Silk', 16, 'page=1')],
  });
});

test.each([
  ['inter-\nnational, trade', 'international,\ntrade', ['inter-national']],
  ['part-\ntime staff', 'part-time\nstaff', ['parttime']],
  ['life-\ntime, a lifetime', 'lifetime,\na lifetime', []],
  ['co-\nowner or co-owner', 'co-owner\nor co-owner', []],
  ['Baden-\nBaden is', 'Baden-Baden\nis', ['BadenBaden']],
  ['Ein-\nund Ausgang', 'Ein- und\nAusgang', ['Einund']],
  ['Wirt-\nschafts- sowie', 'Wirtschafts- sowie', ['Wirt-schafts']],
  ['Stra\u00ad\nße 5', 'Straße\n5', []],
  ['pages 10-\n12 -\nall', 'pages 10-\n12 -\nall', []],
  [`規則\n${'港の'.repeat(9)}規\n則です`, `規則\n${'港の'.repeat(9)}規則です`, [`規則${'港の'.repeat(3)}`]],
  ['계속해서 컴퓨\n터로 장서를', '계속해서 컴퓨\n터로 장서를', ['컴퓨터로']],
  ['interna-\ntional-\nization is', 'internationalization\nis', ['interna-tional', 'international-ization']],
])('the line break in %j', (page, mended, spellings) => {
  expect(mendLineBreaks([page])).toEqual({ pages: [mended], spellings });
});

test.each([
  ['computed incre-\n17', 'mentally: so\n18', ['incrementally', 'incre-mentally']],
  ['Manual 1\ntaken/not-\nPage 1 of 2', 'Manual 2\ntaken branch\nPage 2 of 2', ['nottaken', 'not-taken']],
  ['the town coun-\nxiv', 'cil.\nvan Gogh', ['council', 'coun-cil']],
  ['with HMAC-\nSHA1 the keys\niv', 'are made', []],
  ['an incre-\n3', 'Table 1: speeds\nin cycles', []],
])('the page break between %j and %j', (one, other, spellings) => {
  expect(wordsAcrossPages([one, other])).toEqual(spellings);
});

test('titles', () => {
  const texts = ['Travel policy (PDF)', 'Download here (PDF, 2 MB)', 'f81.pdf', 'https://a.test/f81'];
  expect(texts.map((text) => titleInLink('http://a.test/f81.pdf', text))).toEqual([texts[0], ...Array(3)]);
  const slashed = ['Q1/2024', '/files/81', 'a.test/f81', 'https://a.test/f81'];
  expect(slashed.map((text) => titleInLink('http://a.test/f81.pdf', text))).toEqual(['Q1/2024', ...Array(3)]);
  expect(['(anonymous)', 'Sans titre'].map(isPlaceholderTitle)).toEqual([true, true]);
  expect(['Microsoft Word - x.doc', 'Untitled 1', 'Untitled art'].map(isPlaceholderTitle)).toEqual([true, true, false]);
  expect(fileNameOf('http://a.test/d/Fees%202024.pdf?v=2')).toBe('Fees 2024.pdf');
  expect(fileNameOf('http://a.test/get', `attachment; filename="a.pdf"; filename*=UTF-8''%C3%A4.pdf`)).toBe('ä.pdf');
});
