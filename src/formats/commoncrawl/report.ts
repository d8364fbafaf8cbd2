export const MAX_LISTED_PATHS = 20;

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

export function emptyDumpReport(isFiltered: boolean): DumpReport {
  const counts = isFiltered ? { total: [], filtered: [] } : { total: [] };
  return { counts, written: 0, leftAlone: 0, leftAlonePaths: [], undecoded: 0 };
}

export function addCount(counts: MimeCount[], mimeType: string, count: number): void {
  const at = counts.findLastIndex((each) => each.mimeType <= mimeType);
  const known = counts[at];
  if (known?.mimeType === mimeType) known.count += count;
  else counts.splice(at + 1, 0, { mimeType, count });
}

/** One report from those of several writers. */
export function mergeDumpReports(reports: readonly DumpReport[]): DumpReport {
  const sum = emptyDumpReport(reports.some(({ counts }) => counts.filtered));
  for (const { counts, written, leftAlone, leftAlonePaths, undecoded } of reports) {
    for (const list of ['total', 'filtered'] as const) {
      for (const { mimeType, count } of counts[list] ?? []) addCount(sum.counts[list] ?? [], mimeType, count);
    }
    sum.written += written;
    sum.leftAlone += leftAlone;
    sum.leftAlonePaths = [...sum.leftAlonePaths, ...leftAlonePaths].slice(0, MAX_LISTED_PATHS);
    sum.undecoded += undecoded;
  }
  return sum;
}
