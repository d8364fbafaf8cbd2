import { accessSync, constants, existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, DraglineError, messageOf } from '../model/errors.js';

const FAULTS: Record<string, string> = {
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EROFS: 'the file system is read-only',
  EEXIST: 'it is a file',
  ENOTDIR: 'part of its path is a file',
  ENOENT: 'it cannot be created there',
  ENOSPC: 'the disk is full',
};

/** Why a file or folder cannot be written, in plain words. */
export const writeFaultOf = (error: unknown): string => FAULTS[codeOf(error) ?? ''] ?? messageOf(error);

export function prepareFolder(dir: string): void {
  try {
    // Node's recursive mkdir spins for ever in a file system, such as /proc, that refuses with ENOENT.
    if (!existsSync(join(dir, '..'))) prepareFolder(join(dir, '..'));
    if (!existsSync(join(dir, '/'))) mkdirSync(dir);
    accessSync(dir, constants.W_OK);
  } catch (error) {
    if (error instanceof DraglineError) throw error;
    throw new DraglineError(`Cannot write to the folder ${dir}: ${writeFaultOf(error)}.`);
  }
}
