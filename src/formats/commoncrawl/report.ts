const MAX_LISTED_PATHS = 20;

export interface MimeCount {
  mimeType: string;
  count: number;
}

/** Sorted by type. `total` counts the documents seen; `filtered`, there only with a filter, those written. */
export interface MimeCounts {
  total: MimeCount[];
  filtered?: MimeCount[];
}

export interface DumpReport {
  counts: MimeCounts;
  written: number;
  /** Records whose file was there already. */
  leftAlone: number;
  /** The first few of those files. */
  leftAlonePaths: string[];
  /** Records that hold their payload as received, since its Content-Encoding could not be undone. */
  undecoded: number;
}

/** Counts what a writer did. */
export class Tally {
  readonly #seen = new Map<string, number>();
  readonly #passed = new Map<string, number>();
  readonly #leftAlonePaths: string[] = [];
  #isFiltered: boolean;
  #written = 0;
  #leftAlone = 0;
  #undecoded = 0;

  constructor(isFiltered: boolean) {
    this.#isFiltered = isFiltered;
  }

  see(mimeType: string): void {
    increase(this.#seen, mimeType, 1);
  }

  write(mimeType: string, isUndecoded: boolean): void {
    increase(this.#passed, mimeType, 1);
    this.#written++;
    if (isUndecoded) this.#undecoded++;
  }

  leaveAlone(path: string): void {
    this.#leftAlone++;
    if (this.#leftAlonePaths.length < MAX_LISTED_PATHS) this.#leftAlonePaths.push(path);
  }

  add({ counts, written, leftAlone, leftAlonePaths, undecoded }: DumpReport): void {
    for (const { mimeType, count } of counts.total) increase(this.#seen, mimeType, count);
    for (const { mimeType, count } of counts.filtered ?? []) increase(this.#passed, mimeType, count);
    this.#isFiltered ||= counts.filtered !== undefined;
    this.#written += written;
    this.#leftAlone += leftAlone;
    this.#leftAlonePaths.push(...leftAlonePaths.slice(0, MAX_LISTED_PATHS - this.#leftAlonePaths.length));
    this.#undecoded += undecoded;
  }

  report(): DumpReport {
    return {
      counts: { total: sorted(this.#seen), ...(this.#isFiltered && { filtered: sorted(this.#passed) }) },
      written: this.#written,
      leftAlone: this.#leftAlone,
      leftAlonePaths: [...this.#leftAlonePaths],
      undecoded: this.#undecoded,
    };
  }
}

/** One report from those of several writers. */
export function mergeDumpReports(reports: readonly DumpReport[]): DumpReport {
  const tally = new Tally(false);
  for (const report of reports) tally.add(report);
  return tally.report();
}

function increase(counts: Map<string, number>, mimeType: string, by: number): void {
  counts.set(mimeType, (counts.get(mimeType) ?? 0) + by);
}

function sorted(counts: Map<string, number>): MimeCount[] {
  return [...counts].sort(([a], [b]) => (a < b ? -1 : 1)).map(([mimeType, count]) => ({ mimeType, count }));
}
