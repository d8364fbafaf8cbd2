import { Channel } from '../contracts/channel.js';
import type { Compressor } from '../worker/shared-blocks.js';
import type { StartCompressor } from '../worker/spare-core.js';
import { spawnThread } from './spawn-thread.js';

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
