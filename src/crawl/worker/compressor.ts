import { Channel } from '../../model/threads/channel.js';
import { spawnThread } from '../../model/threads/spawn.js';
import type { Compressor } from './shared-blocks.js';
import type { StartCompressor } from './spare-core.js';

/** Its thread ends with the one that starts it, if not before. */
export const startCompressor: StartCompressor = async () => {
  try {
    const thread = spawnThread('compress-thread', null);
    const channel = new Channel<Compressor>(thread, {});
    thread.once('error', (error) => channel.close(error));
    thread.once('exit', () => channel.close(new Error('the thread that compresses has ended')));
    const { gzipBlock } = channel.remote;
    // Records stay with the worker until the thread has shown that it works.
    await gzipBlock(new Uint8Array(), []);
    return { gzipBlock, close: () => thread.terminate() };
  } catch {
    return null;
  }
};
