// Apart from the formats themselves, so that the command line can name them without loading them.
export const FORMATS = [
  'jsonl',
  'csv',
  'parquet',
  'markdown',
  'sections',
  'llms-txt',
  'graph',
  'warc',
  'wet',
  'wat',
  'wacz',
] as const;

export type Format = (typeof FORMATS)[number];
