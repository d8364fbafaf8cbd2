// LibreOffice 7.4 wrote drops.doc.
import { readFileSync } from 'node:fs';
import { utils, write } from '@e965/xlsx';
import { describe, expect, test } from 'vitest';
import { parseDocument } from '../../../src/formats/documents/parse-document.js';
import { docx, odf, paragraph, relationships, run, zip } from './files.js';

const parse = (body: Uint8Array) => parseDocument(body, 1e6);
async function textOf(body: Uint8Array): Promise<string> {
  const result = await parse(body);
  return result.ok ? result.text : result.reason;
}
const rtf = (body: string): Buffer => Buffer.from(`{\\rtf1 ${body}}`);
const pptx = (slide: string): Buffer =>
  zip({
    'ppt/presentation.xml': '<p><p:sldId r:id="a"/></p>',
    'ppt/_rels/presentation.xml.rels': relationships({ a: ['slide', '1.xml'] }),
    'ppt/1.xml': `<s>${slide}</s>`,
  });
const xlsx = (rows: string, strings = ''): Buffer =>
  zip({
    'xl/workbook.xml': '<workbook><sheet r:id="a"/></workbook>',
    'xl/_rels/workbook.xml.rels': relationships({ a: ['worksheet', '1.xml'], s: ['sharedStrings', 's.xml'] }),
    'xl/s.xml': `<sst>${strings}</sst>`,
    'xl/1.xml': `<w>${rows}</w>`,
  });

describe('columns', () => {
  type Rows = string[][];
  const each = (rows: Rows, row: (cells: string) => string, cell: (text: string) => string): string =>
    rows.map((cells) => row(cells.map(cell).join(''))).join('');
  const wordRow = (cells: string): string => `<w:tr>${cells}</w:tr>`;
  const wordCell = (text: string, properties = ''): string => `<w:tc>${properties}${paragraph(text)}</w:tc>`;
  const wordTable = (rows: Rows): string => each(rows, wordRow, (text) => wordCell(text));
  const odfRow = (cells: string, more = ''): string => `<table:table-row ${more}>${cells}</table:table-row>`;
  const odfCell = (text: string, more = ''): string =>
    `<table:table-cell ${more}><text:p>${text}</text:p></table:table-cell>`;
  const workbook = (rows: Rows, bookType: 'xlsx' | 'xls' | 'ods'): Buffer => {
    const sheet = utils.aoa_to_sheet(rows.map((cells) => cells.map((text) => text || null)));
    return write(utils.book_new(sheet, 'Rota'), { bookType, type: 'buffer' });
  };
  const rota: Rows = [
    ['Ann', 'x', ''],
    ['Bob Lee', '', 'x'],
    ['', '', ''],
    ['', 'y', ''],
  ];
  const lines = 'Ann | x\nBob Lee | | x\n| y';

  test.each(['xlsx', 'xls', 'ods'] as const)('of a sheet in %s', async (type) => {
    expect(await textOf(workbook(rota, type))).toBe(`Rota\n${lines}`);
  });

  test.each<[string, Buffer]>([
    ['docx', docx(wordTable(rota))],
    ['pptx', pptx(wordTable(rota).replaceAll('w:', 'a:'))],
    ['odt', odf(each(rota, odfRow, (text) => odfCell(text)))],
    [
      'rtf',
      rtf(
        each(
          rota,
          (cells) => `\\trowd${cells}\\row`,
          (text) => `\\intbl ${text}\\par\\cell`,
        ),
      ),
    ],
  ])('of a table in %s', async (_, body) => {
    expect(await textOf(body)).toBe(lines);
  });

  test('a wide gap is counted', async () => {
    const row = '<row><c r="B1"><v>1</v></c><c r="XFD1"><v>2</v></c></row>';
    expect(await textOf(xlsx(row))).toBe('| 1 |×16382 2');
  });

  test('merged, repeated and missing cells keep their columns', async () => {
    const cells = wordCell('a', '<w:gridSpan w:val="2"/>') + wordCell('b');
    expect(await textOf(docx(wordRow(`<w:gridBefore w:val="1"/>${cells}`)))).toBe('| a | | b');
    const twice = 'table:number-columns-repeated="2"';
    const row = `${odfCell('', twice)}${odfCell('a', twice)}<table:covered-table-cell/>${odfCell('b')}`;
    expect(await textOf(odf(odfRow(row, 'table:number-rows-repeated="2"')))).toBe('| | a | a | | b\n| | a | a | | b');
  });

  test('a table that lays out a page keeps its paragraphs, headings, links and inner rows', async () => {
    const heading = `<w:p><w:outlineLvl w:val="0"/>${run('Fees')}</w:p>`;
    const link = `<w:p><w:fldSimple w:instr="HYPERLINK http://a.test/">${run('list')}</w:fldSimple></w:p>`;
    const body = docx(wordRow(`${wordCell('Logo')}<w:tc>${link}${heading}${wordTable(rota)}</w:tc>`));
    expect(await parse(body)).toMatchObject({
      text: `Logo | list\nFees\n${lines}`,
      outline: [{ text: 'Fees', start: 12 }],
      links: [{ text: 'list' }],
    });
  });
});

describe('raised and lowered text', () => {
  const wordRun = (text: string, properties: string): string =>
    `<w:r><w:rPr>${properties}</w:rPr><w:t>${text}</w:t></w:r>`;
  const [up, down] = ['<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'];

  test('in DOCX', async () => {
    const runs = [
      `<w:pPr><w:rPr>${up}</w:rPr></w:pPr>`,
      run('10') + wordRun('1', up) + wordRun('2', up),
      run(' H') + wordRun('2', down) + run('O 1') + wordRun('st', up),
      run(' m') + wordRun('2', '<w:rStyle w:val="Power"/>') + run(' m') + wordRun('3', '<w:position w:val="8"/>'),
      run(' 1') +
        wordRun('0', '<w:position w:val="1"/>') +
        wordRun('0', `<w:rPrChange><w:rPr>${up}</w:rPr></w:rPrChange>`),
    ];
    const body = docx(`<w:p>${runs.join('')}</w:p>`, {
      'word/_rels/document.xml.rels': relationships({ s: ['styles', 'styles.xml'] }),
      'word/styles.xml': `<w:style w:styleId="Power"><w:rPr>${up}</w:rPr></w:style>`,
    });
    expect(await textOf(body)).toBe('10^12 H2O 1st m^2 m³ 100');
  });

  test('in PPTX', async () => {
    const piece = (text: string, baseline = 0, link = ''): string =>
      `<a:r><a:rPr baseline="${baseline}">${link}</a:rPr><a:t>${text}</a:t></a:r>`;
    const mark = piece('1', 30000, '<a:hlinkClick action="ppaction://hlinksldjump"/>');
    const slide = `<a:p>${piece('Skagen')}${mark}${piece(' 10')}${piece('4', 30000)}${piece(' 101')}${piece('2', -25000)}</a:p>`;
    expect(await textOf(pptx(slide))).toBe('Skagen[1] 10^4 101_2');
  });

  test('in XLSX', async () => {
    const runs = '<r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>4</t></r>';
    const row = `<row><c t="s"><v>0</v></c><c t="inlineStr"><is>${runs}</is></c><c><v>5</v></c></row>`;
    expect(await textOf(xlsx(row, `<si>${runs}</si>`))).toBe('10^4 | 10^4 | 5');
  });

  test('in ODT', async () => {
    const style = (name: string, parent: string, properties = ''): string =>
      `<style:style style:name="${name}" style:family="text" style:parent-style-name="${parent}"><style:text-properties ${properties}/></style:style>`;
    const span = (name: string, text: string): string => `<text:span text:style-name="${name}">${text}</text:span>`;
    const own = style('T1', 'Up') + style('T2', 'Up', 'style:text-position="0% 100%"') + style('T3', 'T3');
    const body = odf(
      `<office:automatic-styles>${own}</office:automatic-styles><text:p>10${span('T1', `n+${span('T3', '1')}`)} 1${span('T2', '0')}</text:p>`,
      { 'styles.xml': `<office:styles>${style('Up', '', 'style:text-position="super 58%"')}</office:styles>` },
    );
    expect(await textOf(body)).toBe('10^(n+1) 10');
  });

  test.each([
    ['4% 100%', '1250'],
    ['-4% 100%', '1250'],
    ['33% 100%', '1250'],
    ['33% 58%', '1^250'],
  ])('in ODT, at %s', async (position, text) => {
    const style = `<style:style style:name="T" style:family="text"><style:text-properties style:text-position="${position}"/></style:style>`;
    const body = `<office:automatic-styles>${style}</office:automatic-styles><text:p>1<text:span text:style-name="T">250</text:span></text:p>`;
    expect(await textOf(odf(body))).toBe(text);
  });

  test('that is an area, goes on too long, or is only moved', async () => {
    const body = rtf(String.raw`9 m\up6 2\dn0  on the 5{\super th of} May, fee {\up8 12}`);
    expect(await textOf(body)).toBe('9 m² on the 5th of May, fee 12');
  });

  test('in RTF', async () => {
    const body = rtf(String.raw`10{\super 4} H\sub 2\nosupersub O m\up8 2\up0  m\super 3\plain  5`);
    expect(await textOf(body)).toBe('10^4 H2O m^2 m³ 5');
  });

  test('in DOC, with a table', async () => {
    const body = readFileSync('test/fixtures/documents/drops.doc');
    expect(await textOf(body)).toBe('10^12 drops of H2O in 5 m³\nAnn | | x\ny\nEnd');
  });
});

describe('a note follows the body', () => {
  test('in ODT', async () => {
    const note = `<text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>A <text:a xlink:href="http://b.test/">town</text:a>.</text:p></text:note-body></text:note>`;
    const comment = '<office:annotation><dc:creator>Ann</dc:creator><text:p>Sure?</text:p></office:annotation>';
    expect(
      await parse(odf(`<text:p>See http://a.test/skagen${note} for ${comment}more.</text:p><text:h>Next</text:h>`)),
    ).toMatchObject({
      text: 'See http://a.test/skagen[1] for more.\nNext\n[1] A town.\nSure?',
      outline: [{ text: 'Next', start: 38 }],
      links: [{ href: 'http://b.test/', text: 'town' }, { href: 'http://a.test/skagen' }],
    });
  });

  test('in RTF', async () => {
    const body = rtf(String.raw`Skagen{\super\chftn{\*\footnote\chftn 12 towns.}} is north.\par`);
    expect(await textOf(body)).toBe('Skagen is north.\n12 towns.');
  });
});

describe('formulas', () => {
  /** `f(num(a)den(b))` stands for those elements with runs in them, and `[chr=x]` for a property. */
  const omml = (short: string): string => {
    const open: string[] = [];
    return short.replace(/(\w+)\(|\[(\w+)=(.*?)\]|\)|'(.*?)'/g, (_, name, property, value, text) => {
      if (name) return open.push(name) ? `<m:${name}>` : '';
      if (property) return `<m:${open.at(-1)}Pr><m:${property} m:val="${value}"/></m:${open.at(-1)}Pr>`;
      return text ? `<m:r><m:rPr><m:sty m:val="p"/></m:rPr><m:t>${text}</m:t></m:r>` : `</m:${open.pop()}>`;
    });
  };

  test.each([
    ["f(num('a')den('b'))'+'sSup(e('x')sup('2'))", String.raw`\frac{a}{b}+x^{2}`],
    ["f([type=lin]num('a+b')den('2'))", '(a+b)/2'],
    ["sSubSup(e('𝑥')sub('i')sup('n'))sSup(e('ab')sup('2'))", 'x_{i}^{n}{ab}^{2}'],
    ["rad(deg()e('x'))rad(deg('3')e('y'))", String.raw`\sqrt{x}\sqrt[3]{y}`],
    ["nary([chr=∑]sub('i')sup()e('i'))nary(e('sin'))'x'", String.raw`\sum_{i} i\int \sin x`],
    ["d(e('a')e('b'))d([endChr=]e('c'))", String.raw`\left(a|b\right)\left(c\right.`],
    ["func(fName(limLow(e('lim')lim('n→∞')))e('5%'))", String.raw`\lim_{n→∞} 5\%`],
    ["acc(e('x'))bar([pos=top]e('y'))groupChr(e('z'))", String.raw`\hat{x}\overline{y}\underbrace{z}`],
    ["m(mr(e('1')e('2'))mr(e('3')e('4')))", String.raw`\begin{matrix}1 & 2 \\ 3 & 4\end{matrix}`],
  ])('%s', async (short, tex) => {
    const line = `<w:p>${run('So ')}${omml(`oMath(${short})`)}${run('.')}</w:p>`;
    expect([await textOf(docx(line)), await textOf(pptx(line))]).toEqual(Array(2).fill(`So $${tex}$.`));
  });

  test('on a line of its own', async () => {
    expect(await textOf(docx(`<w:p>${omml("oMathPara(oMath('x'))")}</w:p>`))).toBe('$$x$$');
  });

  test('in ODT, where a chart is an object too', async () => {
    const object = (folder: string): string => `<draw:frame><draw:object xlink:href="./${folder}"/></draw:frame>`;
    const body = odf(`<text:p>So ${object('Object 1')}${object('Object 2')}.</text:p>`, {
      'Object 1/content.xml': `<?xml version="1.0"?>\n<math display="block"><semantics><mfrac><mi>a</mi><mi>b</mi></mfrac><annotation encoding="StarMath 5.0">a over b</annotation></semantics></math>`,
      'Object 2/content.xml': '<office:document-content><text:p>chart</text:p></office:document-content>',
    });
    expect(await textOf(body)).toBe(String.raw`So $\frac{a}{b}$.`);
  });
});
