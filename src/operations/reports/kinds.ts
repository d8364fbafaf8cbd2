// Each report's rows, and their flat form for tables and CSV. It imports only types, so it loads at no cost.

import type { ChangeRow, SkippedRow, TrapRow } from '../../storage/queries/reports.js';
import type { BrokenRow } from './broken.js';
import type { DuplicateRow } from './duplicates.js';
import type { RedirectRow } from './listings.js';
import type { OrphanRow } from './orphans.js';

export const REPORT_KINDS = ['broken', 'redirects', 'duplicates', 'skipped', 'traps', 'orphans', 'changes'] as const;
export type ReportKind = (typeof REPORT_KINDS)[number];

export interface ReportRows {
  broken: BrokenRow;
  redirects: RedirectRow;
  duplicates: DuplicateRow;
  skipped: SkippedRow;
  traps: TrapRow;
  orphans: OrphanRow;
  changes: ChangeRow;
}

export type Cell = string | number | null;

export interface ReportLayout<Row> {
  /** What one row is, and what several are. */
  nouns: [string, string];
  columns: string[];
  /** One or more lines of cells. */
  lines(row: Row): Cell[][];
}

function brokenLines({ url, status, reason, referrers, anchors }: BrokenRow): Cell[][] {
  if (referrers.length === 0) return [[status, reason, url, null, null, null]];
  return referrers.map((referrer, i) => {
    const { text = null, href = url } = anchors[i] ?? {};
    return [status, reason, url, referrer, text, href === url ? null : href];
  });
}

export const REPORT_LAYOUTS: { [Kind in ReportKind]: ReportLayout<ReportRows[Kind]> } = {
  broken: {
    nouns: ['broken link', 'broken links'],
    columns: ['status', 'reason', 'url', 'referrer', 'text', 'through'],
    lines: brokenLines,
  },
  redirects: {
    nouns: ['redirect', 'redirects'],
    columns: ['status', 'url', 'hops', 'outcome', 'target'],
    lines: (row) => [
      [row.status, row.url, row.hops.length - 1, row.loop ? 'loop' : (row.targetStatus ?? row.targetState), row.target],
    ],
  },
  duplicates: {
    nouns: ['duplicate', 'duplicates'],
    columns: ['reason', 'url', 'original'],
    lines: (row) => [[row.reason, row.url, row.original]],
  },
  skipped: {
    nouns: ['skipped URL', 'skipped URLs'],
    columns: ['reason', 'url', 'detail', 'referrer'],
    lines: (row) => [[row.reason, row.url, row.detail, row.referrer]],
  },
  traps: {
    nouns: ['trap', 'traps'],
    columns: ['count', 'pattern', 'url'],
    lines: (row) => [[row.count, row.pattern, row.url]],
  },
  orphans: {
    nouns: ['orphan', 'orphans'],
    columns: ['state', 'status', 'url', 'title'],
    lines: (row) => [[row.state, row.status, row.url, row.title]],
  },
  changes: {
    nouns: ['change', 'changes'],
    columns: ['change', 'url', 'title'],
    lines: (row) => [[row.change, row.url, row.title]],
  },
};
