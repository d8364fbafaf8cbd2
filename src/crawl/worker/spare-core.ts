import type { Batcher } from './batcher.js';
import { RecordBuffer } from './record-buffer.js';
import { type Compressor, SharedBlocks } from './shared-blocks.js';

/** Null if there is no thread to be had, which costs only speed. */
export type StartCompressor = () => Promise<(Compressor & { close(): Promise<unknown> }) | null>;

/** Moves a worker's compression to a thread of its own, and back. */
export class SpareCore {
  private starting: ReturnType<StartCompressor> | undefined;

  constructor(
    private readonly batcher: Batcher,
    private readonly startCompressor: StartCompressor,
  ) {}

  /** Calls take turns between true and false. */
  async use(isSpare: boolean): Promise<void> {
    if (isSpare) this.starting = this.startCompressor();
    const compressor = await this.starting;
    if (!compressor) return;
    this.batcher.usePacker(isSpare ? new SharedBlocks(compressor) : new RecordBuffer());
    if (isSpare) return;
    await this.batcher.flush();
    await compressor.close();
  }
}
