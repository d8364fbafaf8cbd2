// Several shards as one, without their deleted pages.
import { Kernel } from '../../language/kernel.js';
import { ByteReader } from './bytes.js';
import { type Block, decodeBlock, decodeHeader, type Header, type ShardShape, ShardWriter } from './format.js';

export interface MergeInput extends ShardShape {
  bytes: number;
  deleted: Uint8Array | null;
  /** Fills `target` with the bytes from `start` on. */
  read(start: number, target: Buffer): Promise<unknown>;
}

const DELETED = -1;
/** Lists are read and written this many bytes at a time, so that no stored shard is in memory whole. */
const WINDOW_BYTES = 256 << 10;

async function bytesOf(shard: MergeInput, start: number, end: number): Promise<Buffer> {
  const bytes = Buffer.allocUnsafe(end - start);
  await shard.read(start, bytes);
  return bytes;
}

/** Goes through the keys of one shard. */
class Cursor {
  key: string | undefined;
  private block: Block = { keys: [], numbers: new Int32Array(0) };
  private index = 0;
  private readonly dictionary: ByteReader;
  private readonly dictionaryEnd: number;
  private readonly listsEnd: number;
  /** The part of the lists that is in the kernel's memory, and the room that it has there. */
  private window = { start: 0, end: 0, address: 0, room: 0 };
  /** The address of each page's number in the new shard. */
  private readonly places: number;

  /** `rest` is what stands between the lists and the header. */
  private constructor(
    private readonly shard: MergeInput,
    header: Header,
    rest: Buffer,
    writer: ShardWriter,
    private readonly kernel: Kernel,
  ) {
    const listsEnd = header.blocks[0] as number;
    const recordAt = (page: number): number => (header.records[page] as number) - listsEnd;
    this.places = kernel.calls.allocate(4 * shard.pageCount);
    const places = new Int32Array(kernel.bytes.buffer, this.places, shard.pageCount).fill(DELETED);
    for (let page = 0; page < shard.pageCount; page++) {
      if (shard.deleted?.[page]) continue;
      places[page] = writer.pageCount;
      writer.records.copy(rest, recordAt(page), recordAt(page + 1));
      writer.endPage({
        urlId: header.urlIds[page] as number,
        length: header.lengths[page] as number,
        weight: header.weights[page] as number,
        language: header.languages[header.languageOfPage[page] as number] as string,
      });
    }
    this.listsEnd = listsEnd;
    this.dictionary = new ByteReader(rest);
    this.dictionaryEnd = (header.blocks.at(-1) as number) - listsEnd;
    this.advance();
  }

  static async open(shard: MergeInput, writer: ShardWriter, kernel: Kernel): Promise<Cursor> {
    const header = decodeHeader(await bytesOf(shard, shard.headerAt, shard.bytes), shard.pageCount);
    return new Cursor(shard, header, await bytesOf(shard, header.blocks[0] as number, shard.headerAt), writer, kernel);
  }

  /** Whether the current key's list is in the window. */
  get hasList(): boolean {
    return (this.block.numbers[3 * this.index + 4] as number) <= this.window.end;
  }

  async moveWindow(): Promise<void> {
    const start = this.block.numbers[3 * this.index + 1] as number;
    const listEnd = this.block.numbers[3 * this.index + 4] as number;
    const end = Math.min(Math.max(listEnd, start + WINDOW_BYTES), this.listsEnd);
    let { address, room } = this.window;
    if (end - start > room) {
      room = Math.max(2 * room, end - start);
      address = this.kernel.calls.allocate(room);
    }
    await this.shard.read(start, this.kernel.bytes.subarray(address, address + end - start));
    this.window = { start, end, address, room };
  }

  /** Writes the list of the current key, and goes on to the next. */
  copyList(): void {
    const { numbers } = this.block;
    const at = 3 * this.index;
    const offset = this.window.address - this.window.start;
    const postings = offset + (numbers[at + 1] as number);
    const positions = offset + (numbers[at + 2] as number);
    const end = offset + (numbers[at + 4] as number);
    this.kernel.calls.copyList(postings, numbers[at] as number, positions, end, this.places);
    this.advance();
  }

  private advance(): void {
    if (++this.index >= this.block.keys.length && this.dictionary.at < this.dictionaryEnd) {
      this.block = decodeBlock(this.dictionary);
      this.index = 0;
    }
    this.key = this.block.keys[this.index];
  }
}

/** `write` gets the new shard piece by piece, and must not keep a piece. */
export async function mergeShards(
  shards: readonly MergeInput[],
  write: (piece: Buffer) => Promise<void>,
): Promise<ShardShape> {
  const kernel = new Kernel();
  const writer = new ShardWriter(kernel);
  const cursors: Cursor[] = [];
  for (const shard of shards) cursors.push(await Cursor.open(shard, writer, kernel));
  for (;;) {
    let least: string | undefined;
    for (const { key } of cursors) if (key !== undefined && (least === undefined || key < least)) least = key;
    if (least === undefined) break;
    for (const cursor of cursors) {
      if (cursor.key !== least) continue;
      if (!cursor.hasList) await cursor.moveWindow();
      cursor.copyList();
    }
    kernel.calls.endList(kernel.putKey(least));
    if (kernel.calls.lengthOf(kernel.lists) < WINDOW_BYTES) continue;
    await write(kernel.bytesOf(kernel.lists));
    kernel.calls.clear(kernel.lists);
  }
  const { parts, ...shape } = writer.finish();
  for (const part of parts) await write(part);
  return shape;
}

interface Size {
  bytes: number;
  pageCount: number;
  liveCount: number;
}

/** So many shards of under so many bytes are merged. Small ones cost little to merge, and large ones little to keep. */
const TIERS = [
  { limit: 256e3, count: 12 },
  { limit: 3e6, count: 18 },
  { limit: 24e6, count: 18 },
];
/** A merge holds the dictionaries in memory, and holds up the next batch. */
const MAX_MERGED_BYTES = 128e6;
const MAX_MERGED_PAGES = 40_000;
const LEAST_LIVE_SHARE = 2 / 3;

const liveBytes = ({ bytes, pageCount, liveCount }: Size): number => (bytes * liveCount) / pageCount;

/** The shards to merge next, if any: enough of about one size, or one that has lost many of its pages. */
export function dueForMerge<Shard extends Size>(shards: readonly Shard[]): Shard[] {
  for (const [tier, { limit, count }] of TIERS.entries()) {
    const group: Shard[] = [];
    let [bytes, pages] = [0, 0];
    for (const shard of shards) {
      const size = liveBytes(shard);
      if (size >= limit || size < (TIERS[tier - 1]?.limit ?? 0) || shard.liveCount > MAX_MERGED_PAGES / 2) continue;
      group.push(shard);
      bytes += size;
      pages += shard.liveCount;
      if (group.length === count || bytes >= MAX_MERGED_BYTES || pages >= MAX_MERGED_PAGES) return group;
    }
  }
  return shards.filter(({ liveCount, pageCount }) => liveCount < LEAST_LIVE_SHARE * pageCount).slice(0, 1);
}
