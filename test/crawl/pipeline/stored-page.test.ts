import { expect, test } from 'vitest';
import { isSetAside } from '../../../src/crawl/pipeline/stored-page.js';

test.each([
  ['plugin-crash', 'in any words', true],
  ['plugin', 'the plugin my parser stopped its worker: its thread exited', true],
  ['plugin', 'the plugin mine failed in parse: the queue stopped its worker: busy', false],
  ['parse', 'the plugin mine stopped its worker: its thread exited', false],
  [null, null, false],
])('a page with the exclusion %s and the detail "%s" is set aside: %s', (exclusion, detail, expected) => {
  expect(isSetAside({ detail }, exclusion)).toBe(expected);
});
