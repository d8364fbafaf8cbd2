import { expect, test } from 'vitest';
import { Staffing } from '../../../src/crawl/coordinator/staffing.js';

/** Each step is a second of a crawl. Returns what was done, with the second in which it was. */
function staff(mayStayLone, steps) {
  const done = [];
  let second = 0;
  let cpuMs = 0;
  const staffing = new Staffing({
    mayStayLone,
    grow: () => done.push(`${second} grow`),
    broadcast: ({ isSpare }) => done.push(`${second} spare ${isSpare}`),
    cpuMs: () => cpuMs,
  });
  for (const { queued = 1000, hosts = 1, cores = 1.8 } of steps) {
    cpuMs += 1000 * cores;
    staffing.review(queued, hosts, 1000 * ++second);
  }
  return done;
}

test('a small crawl gets no more threads', () => {
  expect(staff(true, [{ queued: 5 }, { queued: 23, cores: 0.1 }])).toEqual([]);
});

test('one worker stays alone while it keeps the cores busy', () => {
  expect(staff(true, Array(10).fill({}))).toEqual(['1 spare true']);
});

test('the pool grows, once, when a core is idle or the crawl turns broad', () => {
  const idle = { cores: 1 };
  expect(staff(true, [{}, {}, {}, idle, idle, {}, idle, idle])).toEqual(['1 spare true', '5 spare false', '5 grow']);
  expect(staff(true, [{}, { hosts: 5 }, {}])).toEqual(['1 spare true', '2 spare false', '2 grow']);
});

test('the pool grows at once where one worker cannot be enough', () => {
  expect(staff(false, [{ queued: 1 }, {}, {}])).toEqual(['2 grow']);
  expect(staff(true, [{ hosts: 100 }, {}])).toEqual(['1 grow']);
});

test('a new worker is told of the spare core only while one worker stays alone', () => {
  const briefings = [];
  const brief = () => briefings.push(staffing.briefing());
  const staffing = new Staffing({ mayStayLone: true, grow: brief, broadcast() {}, cpuMs: () => 0 });
  brief();
  staffing.review(1000, 1, 0);
  brief();
  staffing.review(1000, 100, 1);
  expect(briefings).toEqual([[], [{ type: 'spare-core', isSpare: true }], []]);
});
