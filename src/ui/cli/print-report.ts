import { csvRow } from '../../model/csv.js';
import type { OpenCrawl } from '../../open-crawl.js';
import type { ReportKind } from '../../operations/reports/kind-names.js';
import { type Cell, REPORTS, type ReportRows } from '../../operations/reports/kinds.js';
import { counted, plain, tell, toJson, writeOut } from './terminal.js';

export type ReportFormat = 'table' | 'jsonl' | 'csv';

/** One long URL must not push every other row's columns off the screen. */
const MAX_PADDING = 70;

/** Columns widen as slices arrive, so that a report of any length needs no more memory than one slice. */
function tableWriter(columns: readonly string[]): (lines: Cell[][]) => string {
  const widths = columns.map(() => 0);
  let heading = [columns.map((name) => name.toUpperCase())];
  return (lines) => {
    const cells = lines.map((line) => line.map((cell) => plain(String(cell ?? '').replace(/\s+/g, ' '))));
    const rows = [...heading, ...cells];
    heading = [];
    for (const row of rows) {
      for (const [i, { length }] of row.entries()) widths[i] = Math.max(widths[i] ?? 0, Math.min(length, MAX_PADDING));
    }
    const padded = rows.map((row) => row.map((cell, i) => cell.padEnd(widths[i] ?? 0)).join('  '));
    return padded.map((line) => `${line.trimEnd()}\n`).join('');
  };
}

/** Skipped URLs come reason by reason, the commonest first. */
async function* slicesOf<Kind extends ReportKind>(
  crawl: OpenCrawl,
  kind: Kind,
  only: string | undefined,
): AsyncGenerator<ReportRows[Kind][]> {
  if (kind !== 'skipped') return yield* crawl.wholeReport(kind);
  const reasons = Object.keys((await crawl.status()).skipped);
  if (only !== undefined && reasons.length > 0 && !reasons.includes(only))
    tell(`No URL was skipped for the reason "${only}". This crawl has: ${reasons.join(', ')}.`);
  for (const reason of only === undefined ? reasons : [only]) yield* crawl.wholeReport(kind, reason);
}

export async function printReport<Kind extends ReportKind>(
  crawl: OpenCrawl,
  kind: Kind,
  format: ReportFormat,
  reason?: string,
): Promise<void> {
  const { nouns, columns, lines } = REPORTS[kind];
  const table = tableWriter(columns);
  if (format === 'csv') await writeOut(csvRow(columns));
  let count = 0;
  for await (const rows of slicesOf(crawl, kind, reason)) {
    count += rows.length;
    if (format === 'jsonl') await writeOut(rows.map((row) => `${toJson(row)}\n`).join(''));
    else await writeOut(format === 'csv' ? rows.flatMap(lines).map(csvRow).join('') : table(rows.flatMap(lines)));
  }
  if (format === 'table') await writeOut(count === 0 ? `No ${nouns[1]}.\n` : `\n${counted(count, ...nouns)}.\n`);
}
