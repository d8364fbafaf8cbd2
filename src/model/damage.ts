import type { Exchange } from './exchange.js';

/** A stretch of an archive that could not be read. Reading goes on after it. */
export interface Damage {
  file: string;
  /** Where in the file the unreadable record starts, in bytes. */
  offset: number;
  message: string;
}

export function describeDamage(damage: Damage): string {
  return `${damage.file} at byte ${damage.offset}: ${damage.message}`;
}

/** What reading an archive yields. `mediaType` is there when the archive recorded a resolved type. */
export type ArchiveItem = { exchange: Exchange; mediaType?: string } | { damage: Damage };
