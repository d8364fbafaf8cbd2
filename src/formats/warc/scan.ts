// Reads whole WARC files from any writer in level memory. Damage is reported, and reading goes on after it.
import type { ArchiveItem, Damage } from '../../model/damage.js';
import { messageOf } from '../../model/errors.js';
import { FileWindow } from './file-window.js';
import { findMember, GZIP_MAGIC, inflateMember } from './gzip-members.js';
import { exchangeOf } from './read.js';
import type { WarcRecord } from './record.js';
import { type Outlook, RECORD_START, RecordSplitter, type Split } from './record-splitter.js';

export interface ScannedRecord {
  record: WarcRecord;
  /** Where the record starts in the file; in a gzip file, where its member starts. */
  offset: number;
}

export type ScanItem = ScannedRecord | { damage: Damage };

/** Reads WARC 1.0 and 1.1: plain, gzipped by record, or gzipped as a whole. A file that cannot be opened throws. */
export async function* scanWarc(path: string): AsyncGenerator<ScanItem> {
  const file = await FileWindow.open(path);
  try {
    let damagedOffset = -1;
    for await (const item of (await isGzipped(file, path)) ? scanGzipped(file, path) : scanPlain(file, path)) {
      // A bad member often spoils its record too, and one report is enough.
      if ('damage' in item && item.damage.offset === damagedOffset) continue;
      damagedOffset = 'damage' in item ? item.damage.offset : -1;
      yield item;
    }
  } finally {
    await file.close();
  }
}

/** The first bytes decide, and the name only when they are damaged. */
async function isGzipped(file: FileWindow, path: string): Promise<boolean> {
  const bytes = await file.from(0, RECORD_START.length);
  return bytes.subarray(0, GZIP_MAGIC.length).equals(GZIP_MAGIC) || (!startsRecord(bytes) && path.endsWith('.gz'));
}

const startsRecord = (bytes: Buffer): boolean => bytes.toString('latin1', 0, RECORD_START.length) === RECORD_START;

function itemOf(split: Split, file: string, offset: number): ScanItem {
  return 'fault' in split ? { damage: { file, offset, message: split.fault } } : { record: split.record, offset };
}

async function* scanPlain(file: FileWindow, path: string): AsyncGenerator<ScanItem> {
  const splitter = new RecordSplitter();
  for (let offset = 0; offset < file.size; ) {
    const bytes = await file.from(offset, 1);
    offset += bytes.length;
    splitter.push(bytes);
    for (const split of splitter.take(offset < file.size ? 'more' : 'end')) yield itemOf(split, path, split.start);
  }
}

async function* scanGzipped(file: FileWindow, path: string): AsyncGenerator<ScanItem> {
  let splitter = new RecordSplitter();
  // The member in which the splitter's unread bytes began, since a record may span several.
  let origin = 0;
  function* take(outlook: Outlook): Generator<ScanItem> {
    for (const split of splitter.take(outlook)) yield itemOf(split, path, origin);
  }
  for (let offset = 0; offset < file.size; ) {
    const member = inflateMember(file, offset);
    let step = await member.next();
    if (splitter.isIdle || (!step.done && startsRecord(step.value))) {
      if (!splitter.isIdle) yield* take('end');
      [splitter, origin] = [new RecordSplitter(), offset];
    }
    for (; !step.done; step = await member.next()) {
      splitter.push(step.value);
      yield* take('more');
    }
    const outcome = step.value;
    if (outcome.kind === 'whole') {
      yield* take('pause');
      offset = outcome.end;
    } else {
      yield { damage: { file: path, offset, message: outcome.message } };
      splitter = new RecordSplitter();
      offset = await findMember(file, offset + 1, RECORD_START);
    }
  }
  yield* take('end');
}

/** Writers put a request next to its response, so the two are looked for only this far apart. */
const MAX_WAITING_RECORDS = 64;
const MAX_WAITING_BYTES = 16 << 20;

interface WaitingResponse extends ScannedRecord {
  request: WarcRecord | undefined;
}

/** The HTTP responses of a file in order, each with its request if there is one. Revisits hold no body and are left out. */
export async function* readWarcExchanges(path: string): AsyncGenerator<ArchiveItem> {
  const requests: WarcRecord[] = [];
  const responses: WaitingResponse[] = [];
  for await (const item of scanWarc(path)) {
    if ('damage' in item) {
      yield item;
      continue;
    }
    const { record } = item;
    if (!/^https?:/i.test(record.url)) continue;
    if (record.type === 'request') {
      const response = responses.findLast((waiting) => !waiting.request && belongTogether(record, waiting.record));
      if (response) response.request = record;
      else requests.push(record);
      while (isOverfull(requests)) requests.shift();
    } else if (record.type === 'response') {
      const index = requests.findLastIndex((request) => belongTogether(request, record));
      responses.push({ ...item, request: index < 0 ? undefined : requests.splice(index, 1)[0] });
    }
    while (responses[0]?.request || isOverfull(responses.map((waiting) => waiting.record))) {
      yield exchangeItem(responses.shift() as WaitingResponse, path);
    }
  }
  for (const response of responses) yield exchangeItem(response, path);
}

function isOverfull(records: WarcRecord[]): boolean {
  const bytes = records.reduce((sum, record) => sum + record.block.length, 0);
  return records.length > MAX_WAITING_RECORDS || bytes > MAX_WAITING_BYTES;
}

function belongTogether(request: WarcRecord, response: WarcRecord): boolean {
  const names = (from: WarcRecord, to: WarcRecord): boolean | undefined =>
    from.fields
      .get('warc-concurrent-to')
      ?.split(' ')
      .includes(to.fields.get('warc-record-id') ?? '');
  const links = [names(request, response), names(response, request)];
  return links.includes(true) || (!links.includes(false) && request.url === response.url);
}

function exchangeItem({ record, request, offset }: WaitingResponse, file: string): ArchiveItem {
  try {
    const exchange = exchangeOf(record, request);
    // The rest is in continuation records, which may be in other files.
    if (record.fields.has('warc-segment-number')) exchange.truncated ??= 'unspecified';
    return { exchange };
  } catch (error) {
    return { damage: { file, offset, message: messageOf(error) } };
  }
}
