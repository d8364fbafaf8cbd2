import { type Context, createContext, Script } from 'node:vm';
import { codeOf } from '../../model/errors.js';

/** Items share a timer only during this part of it, so that each has all but this much of the limit to itself. */
const SHARED_FRACTION = 0.01;

let runner: { script: Script; context: Context } | undefined;

/**
 * Does some work for each item and returns how many items were stopped at the limit. Nothing but the timeout of
 * node:vm can interrupt a regular expression. It starts a thread for each call, so quick items share one.
 */
export function forEachWithin<Item>(items: readonly Item[], limitMs: number, work: (item: Item) => void): number {
  let next = 0;
  let stopped = 0;
  const workOnSome = (): void => {
    const shareUntil = performance.now() + limitMs * SHARED_FRACTION;
    do work(items[next++] as Item);
    while (next < items.length && performance.now() < shareUntil);
  };
  while (next < items.length) if (!finishesWithin(limitMs, workOnSome)) stopped++;
  return stopped;
}

function finishesWithin(limitMs: number, task: () => void): boolean {
  runner ??= { script: new Script('task()'), context: createContext() };
  runner.context.task = task;
  try {
    runner.script.runInContext(runner.context, { timeout: Math.min(Math.ceil(limitMs), 2 ** 31 - 1) });
    return true;
  } catch (error) {
    if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    return false;
  } finally {
    runner.context.task = undefined;
  }
}
