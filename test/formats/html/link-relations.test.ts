import { expect, test } from 'vitest';
import { kindOfRelation } from '../../../src/formats/html/link-relations.js';

test.each([
  ['next', '', 'page'],
  ['shortlink canonical', '', 'page'],
  ['alternate', 'application/pdf', 'page'],
  ['search', '', 'page'],
  ['alternate', 'application/atom+xml', 'feed'],
  ['sitemap', 'application/xml', 'sitemap'],
  ['alternate stylesheet', '', 'asset'],
  ['apple-touch-icon', '', 'asset'],
  ['search', 'application/opensearchdescription+xml', 'asset'],
  ['edit', '', null],
  ['alternate edit', '', null],
  ['alternate', 'application/x-wiki', null],
  ['service.post', 'application/atom+xml', null],
  ['delete-form', '', null],
  ['version-history', '', null],
  ['shortlink', '', null],
  ['https://api.w.org/', '', null],
  ['', '', null],
])('rel="%s" type="%s" leads to: %s', (rel, type, kind) => {
  expect(kindOfRelation({ href: '/a', rel, type })).toBe(kind);
});
