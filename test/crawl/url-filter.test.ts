import { expect, test } from 'vitest';
import { settingsSchema } from '../../src/config/schema.js';
import { offlinePipeline } from '../../src/crawl/pipeline/create.js';

const newFilter = async () => (await offlinePipeline(settingsSchema.parse({}), () => {})).urlFilter;

test('judges a URL once for each kind, and again when the scope has grown', async () => {
  const filter = await newFilter();
  filter.scope.add('http://a.test/');
  const outside = filter.cached('http://b.test/x', 'page');
  expect(outside.skip.reason).toBe('scope');
  expect(filter.cached('http://b.test/x', 'page')).toBe(outside);
  filter.scope.add('http://b.test/');
  expect(filter.cached('http://b.test/x', 'page').skip).toBeNull();
  expect(filter.cached('http://b.test/x', 'script').kind).toBe('script');
});

test.each([
  [30, 48_000],
  [500, 9000],
])('forgets URLs of %i characters within %i others', async (length, count) => {
  const filter = await newFilter();
  const judge = (i) => filter.cached(`http://a.test/${i}/`.padEnd(length, 'x'), 'page');
  const first = judge(0);
  for (let i = 1; i < 8000; i++) judge(i);
  expect(judge(0)).toBe(first);
  for (let i = 8000; i <= count; i++) judge(i);
  expect(judge(0)).not.toBe(first);
  expect(judge(0)).toEqual(first);
});
