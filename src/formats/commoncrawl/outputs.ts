// The three places a dump can go: a file for each record, one tar.gz, or WARC files.

import { existsSync, mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { DraglineError } from '../../model/errors.js';
import type { Exchange } from '../../model/exchange.js';
import { memberOf } from '../warc/gzip.js';
import { StagedFile } from '../warc/staged-file.js';
import { encodeWarcinfo, payloadDigest, plainCapture } from '../warc/write.js';

export interface OutputRecord {
  exchange: Exchange;
  path: string;
  /** Called only if the CBOR is needed. */
  encode(): Uint8Array;
}

export interface Output {
  /** False if the record's file is there already. */
  put(record: OutputRecord): boolean;
  finish(): void;
  discard(): void;
}

export function folderOutput(outputDir: string): Output {
  let file: StagedFile | undefined;
  return {
    put({ path, encode }) {
      const target = join(outputDir, path);
      if (existsSync(target)) return false;
      mkdirSync(dirname(target), { recursive: true });
      file = new StagedFile(target);
      file.append(encode());
      return file.publish();
    },
    finish() {},
    discard: () => file?.discard(),
  };
}

export function tarOutput(outputDir: string, importedAt: number): Output {
  const name = (serial: number): string => `${timeStamp(importedAt)}${serial ? `-${serial}` : ''}.tar.gz`;
  const { Header, PackSync, ReadEntry }: typeof import('tar') = createRequire(import.meta.url)('tar');
  const file = new StagedFile(freePath(outputDir, name, 0).path);
  const tar = new PackSync({ gzip: { level: 3 }, portable: true, strict: true });
  tar.on('data', (bytes) => file.append(bytes));
  return {
    put({ path, encode }) {
      const { buffer, byteOffset, length: size } = encode();
      const entry = new ReadEntry(new Header({ path, type: 'File', size, mode: 0o644, mtime: new Date(importedAt) }));
      tar.add(entry);
      entry.end(Buffer.from(buffer, byteOffset, size));
      return true;
    },
    finish() {
      tar.end();
      file.sync();
      publish(file);
    },
    discard: () => file.discard(),
  };
}

/** A file passes `maxBytes` only when it holds a single capture that is larger. */
export function warcOutput(outputDir: string, importedAt: number, maxBytes: number): Output {
  const name = (serial: number): string => `${timeStamp(importedAt)}-${String(serial).padStart(5, '0')}.warc.gz`;
  let serial = 0;
  let file: StagedFile | undefined;
  /** None takes its name before the last is whole. */
  const files: StagedFile[] = [];
  const endFile = (): void => {
    file?.sync();
    file?.close();
    file = undefined;
  };
  return {
    put({ exchange }) {
      const plain = plainCapture({ exchange, digest: payloadDigest(exchange.payload) });
      const [request, response] = [memberOf(plain.request), memberOf(plain.response)];
      if (file && file.size + request.length + response.length > maxBytes) endFile();
      if (!file) {
        const free = freePath(outputDir, name, serial);
        serial = free.serial + 1;
        file = new StagedFile(free.path);
        files.push(file);
        file.append(encodeWarcinfo(basename(free.path)));
      }
      file.append(request);
      file.append(response);
      return true;
    },
    finish() {
      endFile();
      for (const each of files) publish(each);
    },
    discard() {
      for (const each of files) each.discard();
    },
  };
}

/** `yyyyMMddHHmm` in UTC. */
function timeStamp(epochMs: number): string {
  return new Date(epochMs).toISOString().replace(/\D/g, '').slice(0, 12);
}

function freePath(folder: string, name: (serial: number) => string, first: number): { path: string; serial: number } {
  let serial = first;
  while (existsSync(join(folder, name(serial)))) serial++;
  return { path: join(folder, name(serial)), serial };
}

function publish(file: StagedFile): void {
  if (!file.publish()) throw new DraglineError(`another process wrote ${file.path} in the meantime`);
}
