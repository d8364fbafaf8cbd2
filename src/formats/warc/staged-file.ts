import { randomUUID } from 'node:crypto';
import {
  closeSync,
  existsSync,
  fdatasyncSync,
  linkSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  unlinkSync,
  writeSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf, DraglineError } from '../../model/errors.js';

/** Makes a folder and its parents. Node's recursive mkdir spins for ever where, as in /proc, ENOENT means no. */
export function makeFolder(path: string): void {
  if (isFolder(path)) return;
  if (dirname(path) !== path && !existsSync(dirname(path))) makeFolder(dirname(path));
  try {
    mkdirSync(path);
  } catch (error) {
    // Another thread may have been quicker.
    if (codeOf(error) !== 'EEXIST') throw error;
    if (!isFolder(path)) throw new DraglineError(`${path} is not a folder`);
  }
}

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** An output file that takes its name only when it is whole. Until then it is a hidden `.partial` file beside it. */
export class StagedFile {
  /** Bytes appended so far. */
  size = 0;
  readonly path: string;
  readonly #stagedPath: string;
  #descriptor: number;

  constructor(path: string) {
    this.path = path;
    this.#stagedPath = join(dirname(path), `.${randomUUID()}.partial`);
    this.#descriptor = openSync(this.#stagedPath, 'wx');
  }

  append(bytes: Uint8Array): void {
    for (let done = 0; done < bytes.length; ) done += writeSync(this.#descriptor, bytes, done);
    this.size += bytes.length;
  }

  sync(): void {
    fdatasyncSync(this.#descriptor);
  }

  /** Takes the name, replacing any file that has it. */
  replace(): void {
    this.close();
    renameSync(this.#stagedPath, this.path);
  }

  /** Takes the name if it is free, even against other threads. Otherwise drops the content and returns false. */
  publish(): boolean {
    this.close();
    try {
      linkSync(this.#stagedPath, this.path);
    } catch {
      if (existsSync(this.path)) {
        this.discard();
        return false;
      }
      // Some file systems have no hard links.
      this.replace();
      return true;
    }
    unlinkSync(this.#stagedPath);
    return true;
  }

  discard(): void {
    this.close();
    rmSync(this.#stagedPath, { force: true });
  }

  /** For a file that takes its name much later. */
  close(): void {
    const descriptor = this.#descriptor;
    this.#descriptor = -1;
    if (descriptor >= 0) closeSync(descriptor);
  }
}
