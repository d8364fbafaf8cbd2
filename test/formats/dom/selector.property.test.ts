import { selectAll } from 'css-select';
import fc from 'fast-check';
import { parseDocument } from 'htmlparser2';
import { expect, test } from 'vitest';
import { compileExtract } from '../../../src/formats/dom/extract.js';
import { parseDom } from '../../../src/formats/dom/parse.js';
import { compileSelector } from '../../../src/formats/dom/selector.js';
import { attributeOf } from '../../../src/formats/dom/tree.js';
import { propertyRuns } from '../../support/property.js';

const tag = fc.constantFrom('x', 'y', 'z');
const word = fc.constantFrom('ab', 'Ab', 'b', 'a/b');
const { tree } = fc.letrec((tie) => ({
  tree: fc.tuple(
    tag,
    word,
    word,
    fc.oneof({ maxDepth: 3 }, fc.constant([]), { weight: 5, arbitrary: fc.array(tie('tree'), { maxLength: 4 }) }),
  ),
}));
const documents = fc.array(tree, { minLength: 2, maxLength: 4 }).map((trees) => {
  let count = 0;
  const print = ([name, value, text, children]) =>
    `<${name} n="${count++}" k="${value}">${text}${children.map(print).join('')}</${name}>`;
  return print(['top', '', '', trees]);
});

// Each generator gives a pair: a selector in jsoup's syntax, and standard CSS that means the same.
const same = (text) => [text, text];
const joined = (pairs, glue = '') => [0, 1].map((side) => pairs.map((pair) => pair[side]).join(glue));
const simple = fc.oneof(
  fc
    .constantFrom('first-child', 'last-child', 'only-child', 'first-of-type', 'last-of-type', 'only-of-type')
    .map((name) => same(`:${name}`)),
  fc
    .tuple(
      fc.constantFrom('child', 'last-child', 'of-type', 'last-of-type'),
      fc.constantFrom('odd', 'even', '2', '-n+2', '3n - 1', 'n+2'),
    )
    .map(([kind, formula]) => same(`:nth-${kind}(${formula})`)),
  fc
    .nat(3)
    .chain((n) =>
      fc.constantFrom(
        [`:eq(${n})`, `:nth-child(${n + 1})`],
        [`:lt(${n})`, `:nth-child(-n+${n})`],
        [`:gt(${n})`, `:nth-child(n+${n + 2})`],
      ),
    ),
  fc
    .tuple(fc.constantFrom('=', '^=', '$=', '*=', '!='), word)
    .map(([operator, value]) => [`[K${operator}${value}]`, `[k${operator}"${value}" i]`]),
  word.chain((text) =>
    fc.constantFrom(
      [`:contains(${text})`, `:icontains(${text})`],
      [`:matches(${text})`, `:contains(${text})`],
      [`[k~=^${text}]`, `[k^="${text}" s]`],
    ),
  ),
);
const chainOf = (part) => {
  const compound = fc
    .tuple(fc.constantFrom('x', 'y', 'z', '*').map(same), fc.array(part, { maxLength: 1 }))
    .map(([first, rest]) => joined([first, ...rest]));
  const step = fc.tuple(fc.constantFrom(' ', ' > ', '+', ' ~ ').map(same), compound);
  return fc.tuple(compound, fc.array(step, { maxLength: 2 })).map(([first, steps]) => joined([first, ...steps.flat()]));
};
const nested = fc
  .tuple(fc.constantFrom(':not(', ':is(', ':has(> ', ':has(+ ', ':has(~ '), chainOf(simple))
  .map(([opening, inner]) => joined([same(opening), inner, same(')')]));
const selectors = fc
  .array(chainOf(fc.oneof(simple, nested)), { minLength: 1, maxLength: 2 })
  .map((chains) => joined(chains, ', '));

test('selects what css-select does for the same selector in CSS', () => {
  let matched = 0;
  const property = fc.property(documents, selectors, (xml, [jsoup, css]) => {
    // With its cache on, css-select misses matches of `:has(~ x:contains(t) y)`.
    const options = { xmlMode: true, cacheResults: false };
    const expected = selectAll(css, parseDocument(xml, options), options).map(({ attribs }) => attribs.n);
    expect(
      compileSelector(jsoup)
        .select(parseDom(xml, 'xml'))
        .map((element) => attributeOf(element, 'n')),
    ).toEqual(expected);
    matched += Math.sign(expected.length);
  });
  fc.assert(property, propertyRuns(800));
  expect(matched).toBeGreaterThan(200);
});

test('cssSelector selects its element and no other', () => {
  const property = fc.property(documents, fc.constantFrom('id', 'class'), (xml, attribute) => {
    const root = parseDom(xml.replaceAll(' k=', ` ${attribute}=`).replaceAll('z', 'n:z'), 'xml');
    for (const element of compileSelector('*').select(root)) {
      const found = compileSelector(compileExtract('cssSelector').read(element)).select(root);
      expect(found.map((each) => each === element)).toEqual([true]);
    }
  });
  fc.assert(property, propertyRuns(40));
});

test('any text is either a selector that runs or a UsageError', () => {
  const root = parseDom('<p class="a">a<b></b>', 'html');
  const piece = fc.constantFrom(...'a*|#.:[]()=~^"\'\\,>+ 1', ':has(', ':matches(', ':eq(');
  const property = fc.property(fc.string({ unit: piece, maxLength: 8 }), (source) => {
    let selector: ReturnType<typeof compileSelector>;
    try {
      selector = compileSelector(source);
    } catch (error) {
      expect(error.message).toMatch(/^Invalid selector/);
      expect(error.message).not.toMatch(/undefined|null/);
      return;
    }
    expect(selector.select(root).length).toBeLessThanOrEqual(5);
  });
  fc.assert(property, propertyRuns(2000));
});
