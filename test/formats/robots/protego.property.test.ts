import { execFileSync, spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseRobots } from '../../../src/formats/robots/robots.js';
import { propertyRuns } from '../../support/property.js';

const PYTHON = '/usr/bin/python3';
const DECIDE = `
import json, protego, sys
cases = [(protego.Protego.parse(text), urls) for text, urls in json.load(sys.stdin)]
print(json.dumps([[robots.can_fetch(url, 'dragline') for url in urls] for robots, urls in cases]))
`;
const lacksProtego = !process.env.CI && spawnSync(PYTHON, ['-c', 'import protego']).status !== 0;

const pathOf = (...parts) =>
  fc.array(fc.constantFrom('a', 'a', 'B', 'b/', 'é', '%C3%A9', '%c3%a9', '%61', ...parts), { maxLength: 3 });
const url = pathOf().map((parts) => `http://example.com/${parts.join('')}`);
const rule = fc
  .tuple(
    fc.constantFrom('Allow: ', 'allow:', 'Disallow: ', 'DISALLOW : '),
    pathOf('*', '*'),
    fc.constantFrom('', '', '$'),
    fc.constantFrom('', ' ', ' # why'),
  )
  .map(([field, parts, anchor, rest]) => `${field}/${parts.join('')}${anchor}${rest}`);
const agent = fc.constantFrom('*', 'dragline', 'DragLine', 'other').map((name) => `User-agent: ${name}`);
const group = fc.tuple(
  fc.array(agent, { minLength: 1, maxLength: 2 }),
  fc.array(fc.oneof(rule, rule, rule, fc.constant('Disallow:')), { minLength: 1, maxLength: 5 }),
  fc.constantFrom([], [''], ['# note'], ['Sitemap: http://example.com/map.xml']),
);
const file = fc
  .tuple(fc.array(group, { minLength: 1, maxLength: 4 }), fc.constantFrom('\n', '\r\n', '\r'))
  .map(([groups, lineEnd]) => groups.flat(2).join(lineEnd));

test.skipIf(lacksProtego)(
  "decides as Scrapy's Protego does (skipped without python3-protego)",
  { timeout: 300_000 },
  () => {
    const cases = fc.sample(fc.tuple(file, fc.array(url, { minLength: 8 })), propertyRuns(1500));
    const options = { input: JSON.stringify(cases), encoding: 'utf8', maxBuffer: 2 ** 30 };
    const verdicts = JSON.parse(execFileSync(PYTHON, ['-c', DECIDE], options));
    for (const [index, [text, urls]] of cases.entries())
      expect(urls.map(parseRobots(text, 'dragline').allows), JSON.stringify([text, urls])).toEqual(verdicts[index]);
    expect(new Set(verdicts.flat())).toEqual(new Set([true, false]));
  },
);
