export const FORMATS = ['jsonl', 'csv', 'markdown', 'sections', 'graph', 'warc', 'wet', 'wat', 'wacz'] as const;
export type Format = (typeof FORMATS)[number];

export const isWarcFormat = (format: Format): format is 'warc' | 'wet' | 'wat' => /^w(?:arc|et|at)$/.test(format);
export const takesMainContent = (format: Format): boolean => format === 'markdown' || format === 'sections';

/** The name decides. WARC, WET and WAT are gzipped unless their name says that they are not. */
export function isGzipped(format: Format, out: string | undefined): boolean {
  return isWarcFormat(format) ? !/\.(?:warc|wet|wat)$/i.test(out ?? '') : /\.gz$/i.test(out ?? '');
}
