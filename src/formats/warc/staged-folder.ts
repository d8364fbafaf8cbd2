import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { makeFolder } from './staged-file.js';

export const isStagedName = (name: string): boolean => /^\..+\.partial$/.test(name);

/** Folders come first, so that a file at the top, such as a database, never refers to what has not arrived. */
function moveInto(from: string, to: string): void {
  const entries = readdirSync(from, { withFileTypes: true });
  for (const entry of entries.sort((a, b) => Number(b.isDirectory()) - Number(a.isDirectory()))) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isDirectory() && existsSync(target)) moveInto(source, target);
    else renameSync(source, target);
  }
}

/** An output folder whose files take their names only when all of them are written. */
export class StagedFolder {
  /** Where to write meanwhile. It is inside a folder that exists, which may be a volume of its own. */
  readonly stagedPath: string;
  readonly #path: string;

  constructor(path: string) {
    this.#path = resolve(path);
    const parent = existsSync(this.#path) ? this.#path : dirname(this.#path);
    makeFolder(parent);
    this.stagedPath = join(parent, `.${randomUUID()}.partial`);
    mkdirSync(this.stagedPath);
  }

  /** In a folder that exists, files of the same names are replaced and the others stay. */
  publish(): void {
    if (existsSync(this.#path)) moveInto(this.stagedPath, this.#path);
    else renameSync(this.stagedPath, this.#path);
    this.discard();
  }

  discard(): void {
    rmSync(this.stagedPath, { recursive: true, force: true });
  }
}
