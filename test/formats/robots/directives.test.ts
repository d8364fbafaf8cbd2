import { expect, test } from 'vitest';
import { forbidsIndexing, headerDirectives, metaDirectives } from '../../../src/formats/robots/directives.js';

const US = new Set(['robots', 'dragline']);

test.each([
  ['max-image-preview:none', false],
  ['index, follow, MAX-IMAGE-PREVIEW: None', false],
  ['max-image-preview : none, max-snippet : -1', false],
  ['max-snippet:0 max-image-preview:\tnone', false],
  ['max-image-preview = none;max-video-preview:none', false],
  ['max-image-preview none', false],
  ['unavailable_after: none', false],
  ['some-new-limit: none', false],
  ['none', true],
  ['max-image-preview:none, none', true],
  ['max-image-preview: none noindex', true],
  ['max-image-preview: large none', true],
  ['max-snippet: -1, noindex', true],
  ['unavailable_after: Friday, 25 Jun 2100 15:00:00 PST, noindex', true],
])('%s forbids indexing: %s', (text, expected) => {
  expect(forbidsIndexing(metaDirectives(text))).toBe(expected);
  expect(forbidsIndexing(headerDirectives(text, US))).toBe(expected);
});

test.each([
  ['dragline: none', true],
  ['Dragline: max-image-preview: none', false],
  ['otherbot: max-snippet: 5, noindex', false],
  ['otherbot: nofollow, dragline: noindex', true],
])('the header %s forbids indexing: %s', (text, expected) => {
  expect(forbidsIndexing(headerDirectives(text, US))).toBe(expected);
});
