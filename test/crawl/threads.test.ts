import { expect, test } from 'vitest';
import { workersWanted } from '../../src/crawl/threads.js';

const QUICK = { hostConcurrency: 16, delay: 0, plugins: [], render: 'never' };

test.each([
  ['a short queue', {}, 23, 100, 8, 1],
  ['one host with one connection', { hostConcurrency: 1, delay: 1 }, 1000, 1, 8, 1],
  ['two hosts with one connection each', { hostConcurrency: 1, delay: 1 }, 1000, 2, 2, 2],
  ['a few quick hosts on one core', {}, 24, 1, 1, 1],
  ['a few quick hosts on two cores', {}, 24, 4, 2, 1],
  ['a few quick hosts on four cores', {}, 24, 1, 4, 3],
  ['a few quick hosts on eight cores', {}, 24, 1, 8, 6],
  ['many hosts', {}, 24, 5, 2, 2],
  ['a delay', { delay: 0.1 }, 24, 1, 2, 2],
  ['a plugin', { plugins: [{ use: './mine.js' }] }, 24, 1, 2, 2],
  ['a browser', { render: 'auto' }, 24, 1, 2, 2],
  ['a large machine', {}, 24, 100, 64, 16],
  ['a given number', { threads: 5 }, 24, 1, 2, 5],
  ['a given number below the cores', { threads: 1 }, 24, 100, 8, 1],
])('counts the page workers for %s', (_, settings, queued, busyHosts, cores, wanted) => {
  expect(workersWanted({ ...QUICK, ...settings }, queued, busyHosts, cores)).toBe(wanted);
});
