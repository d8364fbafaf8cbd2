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
