import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { readSeedList } from '../../../src/config/seeds/list.js';
import { readTextFile } from '../../../src/config/text-file.js';

const folder = mkdtempSync(join(tmpdir(), 'dragline-seeds-'));
afterAll(() => rmSync(folder, { recursive: true }));

function saved(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}
const urlsIn = (name, content) => readSeedList(saved(name, content)).map((seed) => seed.url);
const [A, B] = ['https://example.com/a', 'https://example.org/'];

const TEXT = 'é€\r\nb\rc\n';
test.each([
  ['UTF-8 with a mark', Buffer.from(`\uFEFF${TEXT}`)],
  ['UTF-16LE with a mark', Buffer.from(`\uFEFF${TEXT}`, 'utf16le')],
  ['UTF-8', Buffer.from(TEXT)],
  ['UTF-16BE with a mark', Buffer.from(`\uFEFF${TEXT}`, 'utf16le').swap16()],
])('reads text in %s', (_, bytes) => {
  expect(readTextFile(saved('text', bytes), 'the file')).toBe('é€\nb\nc\n');
});

test('says why a file cannot be read', () => {
  expect(() => readSeedList(join(folder, 'none'))).toThrow(/^cannot read the seed list .*none: it does not exist$/);
  expect(() => readTextFile(folder, 'the settings')).toThrow(/^cannot read the settings .*: it is a folder$/);
  expect(() => readSeedList(saved('book.xlsx', 'PK\x03\x04\0\0\0\0'))).toThrow(/not a text file/);
  expect(() => readSeedList(saved('empty.txt', '# none yet\n'))).toThrow(/holds no URL/);
  for (const header of ['url\n', 'name,url\r\n', 'URL;score', 'name\turl\n'])
    expect(() => readSeedList(saved('header.csv', header))).toThrow(/holds no URL/);
});

test.each([
  ['comments and blank lines', `# "seeds\n\n  ${A}  # main\n\t${B}\n`],
  ['bare hosts', 'example.com/a\nexample.org'],
  ['invisible characters', `${A}\u200b\n\u200e${B}`],
  ['a title like a header', `Our sites\nAddress\n${A}\n${B}`],
  ['quotes', `"${A}"\n'${B}'`],
  ['a title and a header', `seeds.csv\nExported on 1 May, 2024\n\nURL\n${A}\n${B}`],
  ['commas', `Sites,,\nname,url,\n"One, ""the\nfirst""",${A},\n,,\nTwo,${B},`],
  ['semicolons', `sep=;\nNr;Seite;Notiz\n1,5;${A};a, b\n2;${B};`],
  ['tabs', `name\tlink\nOne, Inc\t${A}\nTwo\t${B}`],
  ['no header', `One,${A}\nTwo,${B}`],
  ['no header, URL first', `${A},The first\n${B},Second`],
  ['a final comma', `${A},\n${B},`],
  ['two URL columns', `referrer,url\n${B},${A}\n${A},${B}`],
  ['a repeated header', `url,n\n${A},1\nurl,n\n${B},2`],
])('reads a list with %s', (_, content) => {
  expect(urlsIn('seeds.txt', content)).toEqual([A, B]);
  expect(urlsIn('seeds.csv', content)).toEqual([A, B]);
});

test('a comma or semicolon inside a URL is kept', () => {
  const urls = [`${A}/@1,2;v=3`, `${B}?ids=4,5`];
  expect(urlsIn('seeds.txt', urls.join('\n'))).toEqual(urls);
  expect(urlsIn('seeds.csv', ['url', ...urls].join('\n'))).toEqual(urls);
  expect(urlsIn('seeds.csv', urls.map((url) => `"${url}",1`).join('\n'))).toEqual(urls);
});

test("reads Nutch's metadata, from items or from named columns", () => {
  const expected = [
    { url: A, score: 2.5, intervalSeconds: 60, metadata: { team: 'a=b, c' } },
    { url: B, intervalSeconds: 90, fixedInterval: true },
  ];
  const items = `${A}\tnutch.score=2.5f\tnutch.fetchInterval=60\tteam=a=b, c\tstray\n${B}\tnutch.fetchInterval.fixed=90`;
  const columns = `url;nutch.score;nutch.fetchInterval;nutch.fetchInterval.fixed;team\n${A};2.5;60;;a=b, c\n${B};;;90`;
  expect(readSeedList(saved('seeds.txt', items))).toEqual(expected);
  expect(readSeedList(saved('seeds.csv', columns))).toEqual(expected);
});

test.each([
  [`${A}\n\nhttp://`, 'line 3: the seed "http://" is a malformed URL'],
  [`htp://example.com\n${A}`, 'line 1: the seed "htp://example.com" is not an http or https URL'],
  [`Adresse\n${A}`, 'line 1: "Adresse" is not a URL; if it is a host, write https://adresse/'],
  [`Exported on 1 May, 2024\n${A}`, 'line 1: the seed "Exported on 1 May, 2024" is a malformed URL; if it is a title'],
  [`Our sites\nAdresse\n${A}`, 'line 2: "Adresse" is not a URL'],
  ['no links here', 'line 1: the seed "no links here" is a malformed URL'],
  [`name,url\n"a\nb",${A}\nc,`, 'line 4: the URL is missing'],
  [`name,url\na,oops\nb,${A}`, 'line 2: "oops" is not a URL'],
  [`${A}\tnutch.score=high`, 'line 1: nutch.score must be a number'],
  [`${A} nutch.score=2`, 'line 1: the URL is followed by more text'],
  [`# x\n\n${A}\n"${B}\n${A}\n`, 'line 4: a quote must enclose a whole cell'],
  [`name,url\n"Best" one,${A}\n"Two",${B}`, 'line 2: a quote must enclose a whole cell'],
  [`url,name\n${A}, "One, Inc"`, 'line 2: a quote must enclose a whole cell'],
  [`${A},${B}`, 'line 1: there are several URLs'],
])('names the bad line of %j', (content, message) => {
  expect(() => urlsIn('bad.txt', content)).toThrow(`bad.txt, ${message}`);
});

test.each(['example.com/useful-links', 'intranet', 'intranet/useful-links', 'test-site', 'example.com/site'])(
  'the first line %s is a seed',
  (line) => {
    const url = new URL(`https://${line}`).href;
    for (const rest of ['', '\tteam=a']) expect(urlsIn('seeds.txt', `${line}${rest}\n${A}${rest}`)).toEqual([url, A]);
    expect(urlsIn('seeds.csv', `${line},One\n${A},Two`)).toEqual([url, A]);
    expect(urlsIn('seeds.txt', `${line}\n${line}\nexample.org`)).toEqual([url, url, B]);
  },
);

test('a stray byte spoils only a URL that holds it', () => {
  const stray = (before, after) => Buffer.concat([Buffer.from(before), Buffer.of(0xe9), Buffer.from(after)]);
  expect(urlsIn('seeds.txt', stray('# caf', `\n${B}é`))).toEqual([`${B}%C3%A9`]);
  expect(() => urlsIn('seeds.txt', stray(`${B}é\n${B}caf`, ''))).toThrow(/^\S+, line 2: the URL holds a byte/);
});

test('names every bad line of every file, and no password', () => {
  mkdirSync(join(folder, 'bad'));
  saved('bad/a.txt', `http://\n${A}\nhttp://ann:secret@[::1/`);
  saved('bad/b.txt', `${A}\nftp://example.com/`);
  const read = () => readSeedList(join(folder, 'bad'));
  expect(read).toThrow(/3 bad lines\. .*a.txt, line 1: .*a.txt, line 3: .*b.txt, line 2: /);
  expect(read).not.toThrow(/secret/);
});

test('reads the files of a folder in order, however long', () => {
  mkdirSync(join(folder, 'lists'));
  saved('lists/b.txt', Array.from({ length: 150_000 }, (_, index) => `${B}${index}`).join('\n'));
  saved('lists/a.txt', A);
  saved('lists/.a.txt.crc', '\0');
  const seeds = readSeedList(join(folder, 'lists'));
  expect([seeds.length, seeds[0], seeds.at(-1)]).toEqual([150_001, { url: A }, { url: `${B}149999` }]);
});
