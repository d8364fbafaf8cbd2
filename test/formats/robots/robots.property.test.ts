import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseRobots } from '../../../src/formats/robots/robots.js';
import { propertyRuns } from '../../support/property.js';

const pathOf = (chars) => fc.string({ unit: fc.constantFrom(...chars), maxLength: 5 }).map((rest) => `/${rest}`);
const rule = fc.record({
  allow: fc.boolean(),
  pattern: fc.tuple(pathOf('aab/*'), fc.constantFrom('', '', '$')).map((parts) => parts.join('')),
});

/** RFC 9309, section 2.2.2, in the plainest way. */
function allowsByRegExp(rules, path) {
  const matching = rules.filter(({ pattern }) => new RegExp(`^${pattern.replaceAll('*', '.*')}`).test(path));
  const longest = Math.max(...matching.map(({ pattern }) => pattern.length));
  return matching.length === 0 || matching.some(({ allow, pattern }) => allow && pattern.length === longest);
}

test('decides as trying every rule would', () => {
  fc.assert(
    fc.property(fc.array(rule, { maxLength: 12 }), fc.array(pathOf('aab/'), { minLength: 5 }), (rules, paths) => {
      const lines = rules.map(({ allow, pattern }) => `${allow ? 'Allow' : 'Disallow'}: ${pattern}`);
      const robots = parseRobots(['User-agent: *', ...lines].join('\n'), 'dragline');
      expect(paths.map(robots.allows)).toEqual(paths.map((path) => allowsByRegExp(rules, path)));
    }),
    propertyRuns(1500),
  );
});

test('no bytes in another group change our verdict', () => {
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 200, size: 'max' }), (noise) => {
      const parts = ['User-agent: other\nAllow: /', noise, '\nUser-agent: dragline\nDisallow: /x'];
      const robots = parseRobots(Buffer.concat(parts.map((part) => Buffer.from(part))), ['dragline']);
      expect([robots.allows('/x'), robots.allows('/y')]).toEqual([false, true]);
    }),
    propertyRuns(500),
  );
});
