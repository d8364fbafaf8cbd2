import { foldedPages, type Original, originalsOf } from '../../storage/queries/reports.js';
import { lastIdOf, type ReportSource, type Slice, type SliceQuery } from './source.js';

export interface DuplicateRow extends Original {
  url: string;
}

export async function duplicates(source: ReportSource, query: SliceQuery): Promise<Slice<DuplicateRow>> {
  const pages = await foldedPages(source.database, query);
  const originals = await originalsOf(source.database, pages);
  const rows = pages.flatMap(({ id, url }, i) => (originals[i] ? { id, url, ...originals[i] } : []));
  return { rows, lastId: lastIdOf(pages, query.limit) };
}
