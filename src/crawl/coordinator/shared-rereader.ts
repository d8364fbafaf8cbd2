// Has the page workers read stored pages again at the end of a run. They are many, and their code is optimised already.
import type { Thread } from '../../model/threads/thread.js';
import type { Rereader } from '../../storage/content/rereader.js';

type Reader = Pick<Thread<Rereader>, 'isGone'> & { channel: { remote: Rereader } };

/** `own` does what no worker is left for. */
export function sharedRereader(workers: readonly Reader[], own: Rereader): Rereader {
  async function shareOut<Item, Answer>(
    items: readonly Item[],
    read: (rereader: Rereader, share: readonly Item[]) => Promise<Answer[]>,
  ): Promise<Answer[]> {
    const live = workers.filter(({ isGone }) => !isGone).slice(0, items.length);
    if (live.length === 0) return read(own, items);
    const startOf = (place: number): number => Math.floor((place * items.length) / live.length);
    const answers = live.map((worker, place) => {
      const share = items.slice(startOf(place), startOf(place + 1));
      return read(worker.channel.remote, share).catch((error: unknown) =>
        worker.isGone ? read(own, share) : Promise.reject(error),
      );
    });
    return (await Promise.all(answers)).flat();
  }
  return {
    learn: (samples, settings) => shareOut(samples, (rereader, share) => rereader.learn(share, settings)),
    sign: (pages) => shareOut(pages, (rereader, share) => rereader.sign(share)),
  };
}
