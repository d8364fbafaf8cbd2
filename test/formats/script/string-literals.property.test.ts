import { parse } from 'acorn';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scriptFileLinks } from '../../../src/formats/script/auto-links.js';
import { stringLiterals } from '../../../src/formats/script/string-literals.js';
import { propertyRuns } from '../../support/property.js';

const runOf = (...parts) => fc.array(fc.constantFrom(...parts), { maxLength: 5 }).map((run) => run.join(''));
const fill = (build, ...parts) => fc.tuple(...parts).map((values) => build(...values));

const TRICKY = ['a', ' ', '/', '//', '/*', '{', '}', '(', ')', '[', '<!--', 'é', '😀'];
const ESCAPES = ['\\\\', '\\"', "\\'", '\\`', '\\/', '\\n', '\\x41', '\\u00e9', '\\u{1F600}', '\\\n', '\\\r\n', '\\q'];
const doubleQuoted = runOf(...TRICKY, ...ESCAPES, "'", '`', '\\101', '\\0').map((text) => `"${text}"`);
const singleQuoted = runOf(...TRICKY, ...ESCAPES, '"', '`').map((text) => `'${text}'`);
const templateText = runOf(...TRICKY, ...ESCAPES, '"', "'", '\n', '$ ', '\\$');
const regex = runOf('"', "'", '`', '\\/', '[/"]', '[\\]/]', '\\(', 'b', '\\\\').chain((body) =>
  fc.constantFrom(`/a${body}/`, `/=${body}/g`),
);
const gap = fc.oneof(
  fc.constantFrom(' ', ' ', '\t'),
  runOf('"', "'", '`', 'a', '/', '(', ')').map((text) => ` /* ${text} */ `),
);
const lineGap = fc.oneof(
  gap,
  runOf('"', "'", '`', '/*', 'a').chain((text) => fc.constantFrom(` // ${text}\n`, ` <!-- ${text}\r\n`)),
);

const { program } = fc.letrec((tie) => ({
  operand: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(doubleQuoted, singleQuoted, regex, fc.constantFrom('x', 'x.in', 'x.return', 'margin', '2', 'x++', 'é')),
    templateText.map((text) => `\`${text}\``),
    fill((a, inner, b) => `\`${a}\${${inner}}${b}\``, templateText, tie('expression'), templateText),
    tie('expression').chain((inner) =>
      fc.constantFrom(
        `(${inner})`,
        `[${inner}]`,
        `f(${inner})`,
        `x.if(${inner})`,
        `f({k:${inner}})`,
        `typeof ${inner}`,
      ),
    ),
  ),
  expression: fc.oneof(
    { maxDepth: 4 },
    tie('operand'),
    fill(
      (...parts) => parts.join(''),
      tie('operand'),
      lineGap,
      fc.constantFrom('/', '/', '+', '<', '&&', 'in'),
      lineGap,
      tie('operand'),
    ),
  ),
  statement: fill(
    (shape, a, space, b) =>
      [`y =${space}${a};`, `if (${a})${space}${b};`, `while (${a}) {}${space}${b};`, `return${space}${a};`][shape],
    fc.nat(3),
    tie('expression'),
    gap,
    tie('expression'),
  ),
  program: fc.array(tie('statement'), { maxLength: 4 }).map((statements) => statements.join('\n')),
}));

function literalsByAcorn(code) {
  const tokens = [];
  parse(code, { ecmaVersion: 2022, allowReturnOutsideFunction: true, onToken: tokens });
  return tokens.filter(({ type }) => ['string', 'template'].includes(type.label)).map(({ value }) => value);
}

test('finds the same literals, with the same values, as a real parser', () => {
  fc.assert(
    fc.property(program, (code) => {
      expect(stringLiterals(code)).toEqual(literalsByAcorn(code));
    }),
    propertyRuns(1500),
  );
});

test('any text gives only web URLs, in readings of one length', () => {
  const parts = [
    ...TRICKY,
    ...ESCAPES,
    '"',
    "'",
    '`',
    '${',
    '+',
    '\n',
    'url:',
    'a.html',
    '../',
    'http://',
    ' href=',
    '#',
  ];
  const openings = ['', 'Search.setIndex({docnames:["', 'var NAVTREE =\n[ [ "', 'var TREE_NODES = [["a","'];
  const text = fc.array(fc.constantFrom(...parts), { maxLength: 40, size: 'max' }).map((run) => run.join(''));
  fc.assert(
    fc.property(fc.constantFrom(...openings), text, (opening, code) => {
      const script = { url: 'http://example.com/a/js/s.js', code: opening + code, pageBase: 'http://example.com/b/' };
      const { settled, readings } = scriptFileLinks(script);
      for (const url of [...settled, ...readings.flat()]) expect(new URL(url).protocol).toMatch(/^(https?|ftp):$/);
      expect(new Set(readings.map((reading) => reading.length)).size).toBeLessThan(2);
    }),
    propertyRuns(1000),
  );
});
