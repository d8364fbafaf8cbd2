// The reports. A new one is an entry here and in kind-names.ts, with its query in storage/queries/reports.ts.
import { changes, duplicates, problems, redirects, skipped, traps } from '../../storage/queries/reports.js';
import { type BrokenRow, brokenLinks, uncheckedLinks } from './broken.js';
import type { ReportKind } from './kind-names.js';
import { orphans } from './orphans.js';
import type { SliceReader } from './source.js';

export type Cell = string | number | null;

interface Report<Row> {
  read: SliceReader<Row>;
  /** What one row is, and what several are. */
  nouns: [string, string];
  columns: string[];
  /** A row's flat form, for tables and CSV. */
  lines(row: Row): Cell[][];
}

function brokenLines({ url, status, reason, referrers, anchors }: BrokenRow): Cell[][] {
  if (referrers.length === 0) return [[status, reason, url, null, null, null]];
  return referrers.map((referrer, i) => {
    const { text = null, href = url } = anchors[i] ?? {};
    return [status, reason, url, referrer, text, href === url ? null : href];
  });
}

const define = <Row>(report: Report<Row>): Report<Row> => report;

const DEFINITIONS = {
  broken: define({
    read: brokenLinks,
    nouns: ['broken link', 'broken links'],
    columns: ['status', 'reason', 'url', 'referrer', 'text', 'through'],
    lines: brokenLines,
  }),
  unchecked: define({
    read: uncheckedLinks,
    nouns: ['link not checked', 'links not checked'],
    columns: ['status', 'reason', 'url', 'referrer'],
    lines: (row) => [[row.status, row.reason, row.url, row.referrers[0] ?? null]],
  }),
  problems: define({
    read: problems,
    nouns: ['problem', 'problems'],
    columns: ['state', 'status', 'reason', 'url', 'detail'],
    lines: (row) => [[row.state, row.status, row.reason, row.url, row.detail]],
  }),
  redirects: define({
    read: redirects,
    nouns: ['redirect', 'redirects'],
    columns: ['status', 'url', 'hops', 'outcome', 'target'],
    lines: (row) => [
      [row.status, row.url, row.hops.length - 1, row.loop ? 'loop' : (row.targetStatus ?? row.targetState), row.target],
    ],
  }),
  duplicates: define({
    read: duplicates,
    nouns: ['duplicate', 'duplicates'],
    columns: ['reason', 'url', 'original'],
    lines: (row) => [[row.reason, row.url, row.original]],
  }),
  skipped: define({
    read: skipped,
    nouns: ['skipped URL', 'skipped URLs'],
    columns: ['reason', 'url', 'detail', 'referrer'],
    lines: (row) => [[row.reason, row.url, row.detail, row.referrer]],
  }),
  traps: define({
    read: traps,
    nouns: ['trap', 'traps'],
    columns: ['count', 'pattern', 'url'],
    lines: (row) => [[row.count, row.pattern, row.url]],
  }),
  orphans: define({
    read: orphans,
    nouns: ['orphan', 'orphans'],
    columns: ['state', 'status', 'url', 'title'],
    lines: (row) => [[row.state, row.status, row.url, row.title]],
  }),
  changes: define({
    read: changes,
    nouns: ['change', 'changes'],
    columns: ['change', 'url', 'title'],
    lines: (row) => [[row.change, row.url, row.title]],
  }),
} satisfies Record<ReportKind, unknown>;

export type ReportRows = { [Kind in ReportKind]: (typeof DEFINITIONS)[Kind] extends Report<infer Row> ? Row : never };
export const REPORTS: { [Kind in ReportKind]: Report<ReportRows[Kind]> } = DEFINITIONS;
