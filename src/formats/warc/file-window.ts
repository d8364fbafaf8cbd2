import { type FileHandle, open } from 'node:fs/promises';
import { DraglineError, messageOf } from '../../model/errors.js';

const READ_BYTES = 1 << 20;

/** Buffered reading at any offset of a file. Bytes that it has handed out are never overwritten. */
export class FileWindow {
  readonly size: number;
  readonly #handle: FileHandle;
  #start = 0;
  #bytes: Buffer = Buffer.alloc(0);

  private constructor(handle: FileHandle, size: number) {
    this.#handle = handle;
    this.size = size;
  }

  static async open(path: string): Promise<FileWindow> {
    const handle = await open(path).catch((error: unknown) => {
      throw new DraglineError(`cannot read ${path}: ${messageOf(error)}`);
    });
    const stats = await handle.stat();
    if (stats.isFile()) return new FileWindow(handle, stats.size);
    await handle.close();
    throw new DraglineError(`cannot read ${path}: it is not a regular file`);
  }

  /** At least `minBytes` from `offset` on, or fewer if the file ends first. */
  async from(offset: number, minBytes: number): Promise<Buffer> {
    const leftBytes = Math.max(0, this.size - offset);
    if (offset < this.#start || offset + Math.min(minBytes, leftBytes) > this.#start + this.#bytes.length) {
      const bytes = Buffer.allocUnsafe(Math.min(minBytes + READ_BYTES, leftBytes));
      let filled = 0;
      while (filled < bytes.length) {
        const { bytesRead } = await this.#handle.read(bytes, filled, bytes.length - filled, offset + filled);
        if (bytesRead === 0) throw new DraglineError('a file became shorter while it was being read');
        filled += bytesRead;
      }
      this.#bytes = bytes;
      this.#start = offset;
    }
    return this.#bytes.subarray(offset - this.#start);
  }

  /** The offset of the next `marker` at or after `offset`, or the size of the file if there is none. */
  async find(marker: Uint8Array, offset: number): Promise<number> {
    for (let at = offset; at + marker.length <= this.size; ) {
      const bytes = await this.from(at, marker.length);
      const found = bytes.indexOf(marker);
      if (found >= 0) return at + found;
      at += bytes.length - marker.length + 1;
    }
    return this.size;
  }

  close(): Promise<void> {
    return this.#handle.close();
  }
}
