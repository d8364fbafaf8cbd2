import { expect, test } from 'vitest';
import { csvRow } from '../../src/model/csv.js';

test('quotes only the cells that need it', () => {
  expect(csvRow(['plain', 'a,b', 'say "hi"', 'two\nlines', 'a;=1', -1, true, null, undefined])).toBe(
    'plain,"a,b","say ""hi""","two\nlines","a;=1",-1,true,,\r\n',
  );
});

test.each(['=1+1', '+1', '-1', '@SUM(A1)', '  =1', '＝1'])('%j cannot become a formula', (cell) => {
  expect(csvRow([cell])).toBe(`'${cell}\r\n`);
});

test('drops control characters before it looks for a formula', () => {
  expect(csvRow(['\r=1', '\x1b[2Ja\x9b\u202eb\x00', '\tx'])).toBe(`'=1,[2Jab,"'\tx"\r\n`);
});
