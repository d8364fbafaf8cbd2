import { expect, test } from 'vitest';
import { parseDocument } from '../../../src/formats/documents/parse-document.js';
import { readPlainText } from '../../../src/formats/documents/plain-text.js';
import { isDocumentType } from '../../../src/formats/documents/reader.js';
import { docx, odf, paragraph, pdf, relationships, run, zip } from './files.js';

const parse = (body) => parseDocument(body, 1e6);
const link = (path, text = '') => ({ href: `http://example.com/${path}`, text });
const hyperlink = (path) => ['hyperlink', link(path).href];

test('PDF', async () => {
  const annotation = (rect, uri) => `<< /Subtype /Link /Rect [${rect}] /A << /S /URI /URI (${uri}) >> >>`;
  const body = pdf({
    stream: 'BT /F1 12 Tf 72 720 Td (Read the guide) Tj 0 -20 Td (or http://example.com/plain.) Tj ET',
    page: `/Annots [${annotation('122 716 160 732', link('guide').href)} ${annotation('0 0 9 9', '../up.html')}]`,
  });
  expect(await parse(body)).toEqual({
    ok: true,
    title: 'Orb webs',
    language: 'en-GB',
    outline: [],
    text: 'Read the guide\nor http://example.com/plain.',
    metadata: { author: ['Lab'], created: ['2024-03-01T08:00:00.000Z'], pages: ['1'] },
    links: [link('guide', 'guide'), { href: '../up.html', text: '' }, link('plain')],
  });
});

test('DOCX', async () => {
  const mark = (type) => `<w:r><w:fldChar w:fldCharType="${type}"/></w:r>`;
  const body = docx(
    `<w:p>${run('un')}${run('broken')}<w:r><w:tab/><w:delText>gone</w:delText></w:r><w:hyperlink r:id="l">${run('one')}</w:hyperlink></w:p>
    <w:p>${mark('begin')}<w:instrText> HYPERLINK "http://exam</w:instrText><w:instrText>ple.com/2" </w:instrText>${mark('separate')}${run('two')}${mark('end')}</w:p>
    <w:p><w:fldSimple w:instr='HYPERLINK \\l "top"'>${run('up')}</w:fldSimple></w:p>
    <mc:Choice>${paragraph('box')}</mc:Choice><mc:Fallback>${paragraph('box')}</mc:Fallback>`,
    {
      'word/_rels/document.xml.rels': relationships({
        l: hyperlink(1),
        h: ['header', 'header1.xml'],
        n: ['footnotes', '/word/notes.xml'],
        m: ['footer', 'missing.xml'],
      }),
      'word/header1.xml': paragraph('head'),
      'word/notes.xml': `<w:p><w:hyperlink r:id="l">${run('note')}</w:hyperlink></w:p>`,
      'word/_rels/notes.xml.rels': relationships({ l: hyperlink(3) }),
      'docProps/core.xml':
        '<p><dc:title>R &amp; D</dc:title><dc:language>de</dc:language><dc:creator>Lab</dc:creator></p>',
    },
  );
  expect(await parse(body)).toEqual({
    ok: true,
    title: 'R & D',
    language: 'de',
    outline: [],
    metadata: { author: ['Lab'] },
    text: 'unbroken one\ntwo\nup\nbox\nnote\nhead',
    links: [link(1, 'one'), link(2, 'two'), link(3, 'note')],
  });
});

const xlsx = (strings, sheet) =>
  zip({
    '_rels/.rels': relationships({ m: ['officeDocument', 'xl/workbook.xml'] }),
    'xl/workbook.xml': '<workbook><sheet name="Prices" r:id="a"/></workbook>',
    'xl/_rels/workbook.xml.rels': relationships({
      a: ['worksheet', 'sheets/1.xml'],
      s: ['sharedStrings', 'strings.xml'],
    }),
    'xl/strings.xml': `<sst>${strings}</sst>`,
    'xl/sheets/1.xml': `<worksheet>${sheet}</worksheet>`,
    'xl/sheets/_rels/1.xml.rels': relationships({ l: hyperlink(1) }),
  });

test('XLSX', async () => {
  const body = xlsx(
    '<si><t>unused</t></si><si><r><t>si</t></r><r><t>lk_x000D_</t></r><rPh><t>no</t></rPh></si>',
    `<row><c r="A1" t="s"><v>1</v></c><c t="s"/><c><f>1+1</f><v>2</v></c></row>
    <row><c t="inlineStr"><is><t>inline</t></is></c><c t="str"><f>HYPERLINK("http://example.com/2","two")</f><v>two</v></c></row>
    <hyperlink ref="A1" r:id="l"/><headerFooter><oddFooter>&amp;C&amp;"Arial"&amp;12Draft &amp;P</oddFooter></headerFooter>`,
  );
  expect(await parse(body)).toMatchObject({
    text: 'Prices\nsilk | | 2\ninline | two\nDraft',
    links: [link(2, 'two'), link(1, 'silk')],
  });
});

test('PPTX, in the order of the show', async () => {
  const body = zip({
    'ppt/presentation.xml': '<p><p:sldId id="256" r:id="b"/><p:sldId id="257" r:id="a"/></p>',
    'ppt/_rels/presentation.xml.rels': relationships({ a: ['slide', 'slides/1.xml'], b: ['slide', 'slides/2.xml'] }),
    'ppt/slides/1.xml': paragraph('last'),
    'ppt/slides/2.xml':
      '<s><p:cNvPr><a:hlinkClick r:id="k"/></p:cNvPr><a:p><a:r><a:rPr><a:hlinkClick r:id="l"/></a:rPr><a:t>first</a:t></a:r></a:p></s>',
    'ppt/slides/_rels/2.xml.rels': relationships({
      k: hyperlink('shape'),
      l: hyperlink(1),
      n: ['notesSlide', '../notes/1.xml'],
    }),
    'ppt/notes/1.xml': paragraph('say this'),
  });
  expect(await parse(body)).toMatchObject({ text: 'first\nsay this\nlast', links: [link('shape'), link(1, 'first')] });
});

test('ODT', async () => {
  const body = odf(
    `<text:tracked-changes><text:p>gone</text:p></text:tracked-changes><text:h>a<text:s text:c="3"/>b</text:h>
    <text:p><text:a xlink:href="../next.odt">next</text:a><text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>note</text:p></text:note-body></text:note></text:p>`,
    {
      'styles.xml': '<s><text:p>Click to edit</text:p><style:footer><text:p>foot</text:p></style:footer></s>',
      'meta.xml': '<m><dc:title>T</dc:title><meta:keyword>x</meta:keyword><meta:keyword>y</meta:keyword></m>',
    },
  );
  expect(await parse(body)).toMatchObject({
    title: 'T',
    text: 'a b\nnext[1]\nfoot\n[1] note',
    metadata: { keywords: ['x', 'y'] },
    links: [{ href: 'next.odt', text: 'next' }],
  });
});

const row = (rows, columns, inside) =>
  `<table:table-row table:number-rows-repeated="${rows}"><table:table-cell table:number-columns-repeated="${columns}">${inside}</table:table-cell></table:table-row>`;

test('ODS, with the blank rows that end a sheet', async () => {
  expect((await parse(odf(row(2, 3, '<text:p>x</text:p>') + row(1048574, 16384, '<text:p/>')))).text).toBe(
    'x | x | x\nx | x | x',
  );
});

test('ODP', async () => {
  const body =
    odf(`<draw:page><draw:frame><text:p>slide</text:p><presentation:event-listener presentation:action="show" xlink:href="http://example.com/1"/></draw:frame>
    <presentation:notes><text:p>notes</text:p></presentation:notes></draw:page>`);
  expect(await parse(body)).toMatchObject({ text: 'slide\nnotes', links: [link(1)] });
});

/** Changes the first entry of a zip directory. */
function patched(archive, offset, value) {
  archive.writeUInt32LE(value, archive.indexOf('PK\x01\x02') + offset);
  return archive;
}
const key = `<${'ab'.repeat(32)}>`;

test.each([
  [
    'a PDF with a password',
    pdf({ trailer: `/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${key} /U ${key} >>` }),
    /encrypted/,
  ],
  [
    'encrypted OOXML',
    Buffer.concat([Buffer.from('d0cf11e0a1b11ae1', 'hex'), Buffer.from('EncryptedPackage', 'utf16le')]),
    /encrypted/,
  ],
  ['encrypted ODF', odf('', { 'META-INF/manifest.xml': '<manifest:encryption-data/>' }), /encrypted/],
  ['an encrypted zip entry', patched(docx(''), 8, 0x80001), /encrypted/],
  ['a cut Word file', Buffer.from('d0cf11e0a1b11ae1', 'hex'), /damaged/],
  ['a cut RTF file', Buffer.from('{\\rtf1 Half of'), /cut short/],
  ['a cut PDF', pdf().subarray(0, 400), /cut short/],
  ['a PDF cut in an update', Buffer.concat([pdf(), Buffer.from('7 0 obj\n<<')]), /cut short/],
  ['a damaged PDF', Buffer.from('%PDF-1.4\nnothing\n%%EOF'), /damaged/],
  ['a cut zip', docx(paragraph('x')).subarray(0, 90), /cut short/],
  ['a zip bomb that lies about its size', patched(docx(' '.repeat(11e6)), 24, 10), /unpacks to more than 10000000/],
  ['entities', zip({ 'content.xml': '<!DOCTYPE d [<!ENTITY a "x"><!ENTITY b "&a;&a;">]><d>&b;</d>' }), /entities/],
  ['deep nesting', docx('<w:p>'.repeat(1000)), /nests deeper/],
  ['repeated cells', odf(row(1e9, 1e9, '<text:p>x</text:p>')), /text is longer/],
  ['repeated spaces', odf('<text:p><text:s text:c="99999999999"/></text:p>'), /text is longer/],
  [
    'a long string used often',
    xlsx(`<si><t>${'x'.repeat(1e5)}</t></si>`, '<c t="s"><v>0</v></c>'.repeat(1e4)),
    /text is longer/,
  ],
  ['another zip', zip({ 'a.txt': 'a' }), /no office document/],
  ['an error page', Buffer.from('<html>Not found'), /neither/],
])('refuses %s', async (_, body, reason) => {
  expect(await parse(body)).toEqual({ ok: false, reason: expect.stringMatching(reason) });
});

test('plain text', () => {
  const text = `\n  Notes on silk \r\nSee http://example.com/1, (http://example.com/2) and <HTTP://example.com/A_(b)>.
    [http://example.com/3](http://example.com/4) http://example.com/5。次 http://example.com/1 http:// xhttp://no`;
  const { title, links } = readPlainText(text);
  expect(title).toBe('Notes on silk');
  expect(links.map(({ href }) => href.slice(19))).toEqual(['1', '2', 'A_(b)', '3', '4', '5']);
  expect(readPlainText(`${'http://a)'.repeat(1e5)} http://b/${'.'.repeat(1e6)}`).links).toHaveLength(2);
});

test('isDocumentType', () => {
  const types = [
    'pdf',
    'vnd.openxmlformats-officedocument.spreadsheetml.sheet',
    'vnd.oasis.opendocument.text',
    'msword',
    'zip',
  ];
  expect(types.map((type) => isDocumentType(`application/${type}`))).toEqual([true, true, true, true, false]);
});
