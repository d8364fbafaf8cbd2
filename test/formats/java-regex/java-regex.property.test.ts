import { execFileSync, spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileJavaRegex, RegexSyntaxError } from '../../../src/formats/java-regex/java-regex.js';
import { propertyRuns } from '../../support/property.js';

const ORACLE = fileURLToPath(new URL('../../fixtures/java-regex/Oracle.java', import.meta.url));
const hasJdk = spawnSync('java', ['--list-modules'], { encoding: 'utf8' }).stdout?.includes('jdk.compiler');

const oneOf = (words) => fc.constantFrom(...words.split(' '));
const joined = (item, maxLength, minLength = 0) =>
  fc.array(item, { minLength, maxLength }).map((items) => items.join(''));

const member = oneOf(String.raw`a b A a-c B-Z \d \W \s / \- . é \p{Alpha} \P{Lower} \p{L} [ab] [^a] \x41 \Q^]\E`);
const members = joined(member, 3, 1);
const charClass = fc
  .tuple(fc.constantFrom('', '', '^', ']'), members, fc.option(members, { freq: 2 }))
  .map(([start, left, right]) => `[${start}${left}${right ? `&&[${right}]` : ''}]`);
const char = oneOf(String.raw`a a a b b A 1 / . . é \/ \: \d \w \S \h \n \r \0141 \u0062 \p{Upper} \p{IsLatin} \Qa.\E`);
const bounds = oneOf('* + ? {2} {1,} {0,2}');
const quantifier = fc.oneof(
  fc.constant(''),
  fc.constant(''),
  bounds,
  bounds.map((q) => `${q}?`),
  bounds.map((q) => `${q}+`),
);
const zeroWidth = oneOf(String.raw`^ $ \A \z \Z (?i) (?-i) (?s) (?m) (?d) (?iu) (?<=a) (?<!/) (?<=a|bb)`);

const { pattern } = fc.letrec((tie) => ({
  pattern: fc.array(joined(tie('term'), 3, 1), { minLength: 1, maxLength: 2 }).map((items) => items.join('|')),
  term: fc.oneof(
    { maxDepth: 2 },
    { weight: 4, arbitrary: fc.tuple(fc.oneof(char, char, charClass), quantifier).map((parts) => parts.join('')) },
    zeroWidth,
    {
      weight: 3,
      arbitrary: fc
        .tuple(oneOf('( ( ( (?: (?> (?= (?! (?i:'), tie('pattern'), quantifier, fc.constantFrom('', '', '', '\\1'))
        .map(([open, body, repeat, reference]) => `${open}${body})${repeat}${reference}`),
    },
  ),
}));
const text = joined(fc.constantFrom(...'aaabbAB1/. é\n\r'), 7);

function askJava(cases) {
  const input = cases.map((pair) => `${pair.map((field) => Buffer.from(field).toString('base64')).join('\t')}\n`);
  const options = { input: input.join(''), encoding: 'utf8', maxBuffer: 2 ** 30 };
  return execFileSync('java', ['-XX:TieredStopAtLevel=1', ORACLE], options).trim().split('\n').map(JSON.parse);
}

function orRefusal(action) {
  try {
    return action();
  } catch (error) {
    if (error instanceof RegexSyntaxError) return null;
    throw error;
  }
}

test.skipIf(!hasJdk)(
  'matches as java.util.regex does (skipped without a JDK on the PATH)',
  { timeout: 300_000 },
  () => {
    const cases = fc.sample(fc.tuple(pattern, text), propertyRuns(4000));
    let compared = 0;
    for (const [index, java] of askJava(cases).entries()) {
      const [source, subject] = cases[index];
      const regex = orRefusal(() => compileJavaRegex(source));
      if (!java || !regex) continue;
      compared++;
      // Java can leave text from an abandoned attempt in a group that is atomic or looks ahead.
      const keepsStaleGroups = /\(\?[>=!]|\)(?:[*+?]|\{[\d,]+\})\+/.test(source);
      if (keepsStaleGroups && source.includes('\\1')) continue;
      const groups = Array.from({ length: keepsStaleGroups ? 1 : regex.groupCount + 1 }, (_, group) => group).filter(
        (group) => orRefusal(() => regex.replaceAll('', `$${group}`)) !== null,
      );
      const shown = (matches) => matches.map((match) => groups.map((group) => match[group] ?? null));
      const whole = compileJavaRegex(source, { whole: true }).test(subject);
      expect
        .soft([regex.test(subject), whole, shown([...regex.matchAll(subject)])], JSON.stringify([source, subject]))
        .toEqual([java.matches.length > 0, java.whole, shown(java.matches)]);
    }
    expect(compared).toBeGreaterThan(cases.length * 0.6);
  },
);

test('any text either compiles or is refused in one line', () => {
  const syntax = fc.constantFrom(...'()[]{}\\^$|?*+-&,<>=!:#. \n12aipQEkxu😀', '(?', '\\p{', '(?x)');
  fc.assert(
    fc.property(joined(syntax, 10), text, (source, subject) => {
      try {
        compileJavaRegex(source).replaceAll(subject, '$0');
      } catch (error) {
        expect(error).toBeInstanceOf(RegexSyntaxError);
        expect(error.message).not.toContain('\n');
      }
    }),
    propertyRuns(3000),
  );
});
