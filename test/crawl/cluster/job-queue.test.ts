import { randomUUID } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { JobQueue } from '../../../src/crawl/cluster/job-queue.js';
import { until } from '../../product/cluster/kit.js';
import { describeWith, serviceUrl } from '../../support/services.js';

describeWith(['postgres', 'redis'], 'the job queue', () => {
  test('gives a job to one worker, and to another once its lock has ended', async () => {
    const check = async (url: string) => {
      const session = randomUUID();
      const [first, second] = [await JobQueue.open(url, session), await JobQueue.open(url, session)];
      onTestFinished(
        async () => void (await Promise.all([first.close(), second.discard(session).then(() => second.close())])),
      );
      await first.offer([7]);
      const taken = await until(() => first.take());
      await second.offer([7]);
      expect(await second.take()).toBeUndefined();
      expect(await first.renew([taken])).toEqual([]);
      expect(await until(() => second.reclaim().then(() => second.take()))).toMatchObject({ id: 7 });
      expect(await first.renew([taken])).toEqual([taken]);
    };
    await Promise.all([check(serviceUrl('postgres')), check(serviceUrl('redis'))]);
  });
});
