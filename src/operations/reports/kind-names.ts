// Apart from the reports themselves, so that the command line can name them without loading them.
export const REPORT_KINDS = [
  'broken',
  'unchecked',
  'problems',
  'redirects',
  'duplicates',
  'skipped',
  'traps',
  'orphans',
  'changes',
] as const;

export type ReportKind = (typeof REPORT_KINDS)[number];
