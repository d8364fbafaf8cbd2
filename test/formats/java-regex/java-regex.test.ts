import { describe, expect, test } from 'vitest';
import { compileJavaRegex } from '../../../src/formats/java-regex/java-regex.js';
import { UsageError } from '../../../src/model/errors.js';

describe('searching', () => {
  test.each([
    ['/Help/(?i)faq', '/Help/FAQ', '/help/faq'],
    ['((?i)home)\\.htm', 'HOME.htm', 'home.HTM'],
    ['(?i)a(?-i)b', 'Ab', 'aB'],
    ['x(?i)y|z', 'Z', 'Xy'],
    ['(?i)é', 'é', 'É'],
    ['(?iu)é', 'É', 'e'],
    ['(?i)[^k]', '\u212a', 'K'],
    ['(?i)(/\\w+)\\1$', '/a/A', '/a/b'],
    ['(?s)a.b', 'a\nb', 'ab'],
    ['a.b', 'a😀b', 'a\x85b'],
    ['(?m)^b$', 'a\r\nb\r\nc', 'ab'],
    ['(?x) a \\  b # why\n c', 'a bc', 'abc'],
    ['\\d++1|x', 'x', '221'],
    ['(?>ab|a)b', 'abb', 'ab'],
    ['(?:a+){2}+|x', 'x', 'aa'],
    ['(?>a)(b)\\1', 'abb', 'aba'],
    ['\\Qa.b\\E+', 'a.bb', 'axb'],
    ['\\Q(a', '(a', 'a'],
    ['^\\p{Alpha}$', 'e', 'é'],
    ['^\\p{IsAlphabetic}\\pL\\p{Lu}$', 'ééÉ', 'ééé'],
    ['\\p{IsGreek}', 'λ', 'l'],
    ['a\\Z', 'a\n', 'a\n\n'],
    ['a\\z', 'a', 'a\n'],
    ['\\Aa\\h\\R\\x{1F600}\\uD83D\\uDE00', 'a\xa0\r\n😀😀', 'Aah'],
    ['\\s', '\v', '\xa0'],
    ['\\bid\\b', 'an id', 'grid'],
    ['[a-z&&[^m-p]]', 'q', 'n'],
    ['[\\p{L}&&[^a]]', 'é', 'a'],
    ['[^a[b]]', 'c', 'b'],
    ['[]a]', ']', 'b'],
    ['[\\w-.]', '-', ','],
    ['\\:\\-\\_\\=\\"}]', ':-_="}]', ':'],
    ['^(x)?a\\1$', 'xax', 'a'],
    ['(?<n>a)\\k<n>0', 'aa0', 'a0'],
    ['(a)\\10', 'aa0', 'a\b'],
    ['.*(/[^/]+)/x\\1', '/0/a/x/a', '/a/x/b'],
    ['^(.+)-\\1$', 'ab-ab', 'ab-b'],
  ])('%j is found in %j and not in %j', (pattern, hit, miss) => {
    const regex = compileJavaRegex(pattern);
    expect([regex.test(hit), regex.test(hit), regex.test(miss)]).toEqual([true, true, false]);
  });

  test('takes options', () => {
    const whole = compileJavaRegex('a|ab', { whole: true, ignoreCase: true });
    expect(['AB', 'abc', 'ab\n'].map((text) => whole.test(text))).toEqual([true, false, false]);
    expect(compileJavaRegex('^b', { multiline: true }).test('a\nb')).toBe(true);
  });

  test('a leading .* does not make a long miss quadratic', () => {
    const text = 'a'.repeat(2_000_000);
    expect(compileJavaRegex('.*b|(.+)c').test(text)).toBe(false);
    expect(compileJavaRegex('(.*)b').replaceAll(text, '$1')).toBe(text);
  });

  test("numbers groups as Java does, and two walks don't disturb each other", () => {
    const regex = compileJavaRegex('\\w++=(\\d++)(x)?');
    const pairs = [];
    for (const match of regex.matchAll('a=1 b=22x')) pairs.push([match, [...regex.matchAll('c=3')].length]);
    expect(regex.groupCount).toBe(2);
    expect(pairs).toEqual([
      [['a=1', '1', undefined], 1],
      [['b=22x', '22', 'x'], 1],
    ]);
  });
});

describe('replacing', () => {
  test.each([
    ['(a)', '$10', 'aa', 'a0a0'],
    ['a++(b)?', '[$0|$1]', 'aab a', '[aab|b] [a|]'],
    ['(?<n>\\d)', '<$\u007bn}>', 'x1', 'x<1>'],
    ['a', '\\?\\$1\\\\&', 'a', '?$1\\&'],
    ['x*', '-', 'a😀', '-a-😀-'],
    ['.*/', '', 'a/b/c', 'c'],
  ])('%j with %j turns %j into %j', (pattern, substitution, text, expected) => {
    expect(compileJavaRegex(pattern).replaceAll(text, substitution)).toBe(expected);
  });

  test.each(['$2', '$', '$x', 'a\\', '$\u007bnone}'])(
    'rejects the substitution %j even with no match',
    (substitution) => {
      expect(() => compileJavaRegex('(a)').replaceAll('', substitution)).toThrow(/^invalid substitution/);
    },
  );

  test('refuses a group that Java would keep from an earlier round', () => {
    expect(() => compileJavaRegex('(?:(a)|b)+').replaceAll('ab', '$1')).toThrow(/group 1 is in a loop/);
  });
});

describe('errors', () => {
  test.each(['*.js', '(a', 'a)', '[a', '[]', '[z-a]', 'a{', 'a{2,1}', 'a**', '\\y', 'a\\', '(?z)', '\\k<n>', '\\x1'])(
    '%j is invalid',
    (pattern) => {
      expect(() => compileJavaRegex(pattern)).toThrow(`invalid pattern "${pattern}": `);
      expect(() => compileJavaRegex(pattern)).toThrow(UsageError);
    },
  );

  test.each(['\\Ga', '\\X', '(?U)\\w', '\\p{InGreek}', '\\1(a)', 'a(?i)(b)\\1', '(?<=a?+)', '(|a)*', '('.repeat(9999)])(
    'refuses what it cannot translate, case %#',
    (pattern) => expect(() => compileJavaRegex(pattern)).toThrow(/cannot be translated from Java$/),
  );
});
