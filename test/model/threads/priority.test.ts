import { readdirSync } from 'node:fs';
import { getPriority } from 'node:os';
import { expect, test, vi } from 'vitest';
import { scratch, start } from '../../support/cli.js';
import { serveSite } from '../../support/site.js';

test.runIf(process.platform === 'linux' && getPriority() < 10)(
  "a crawl lowers the priority of Node's helpers, the store and the index, and keeps that of the coordinator and the worker",
  async () => {
    const site = await serveSite({ '/': { write() {} } });
    const { child } = start(['crawl', site.origin, '--dir', scratch()]);
    const threadsAt = (steps) =>
      readdirSync(`/proc/${child.pid}/task`)
        .map(Number)
        .filter((id) => getPriority(id) === getPriority() + steps);
    await vi.waitFor(() => expect(threadsAt(5)).toHaveLength(2), 30_000);
    expect(threadsAt(10).length).toBeGreaterThanOrEqual(4);
    expect(threadsAt(0)).toHaveLength(2);
    expect(threadsAt(0)).toContain(child.pid);
  },
);
