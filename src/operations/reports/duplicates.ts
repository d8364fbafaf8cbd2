import { fingerprintOf } from '../../formats/url/fingerprint.js';
import type { Visit } from '../../model/records.js';
import { lastIdOf, type ReportSource, type Slice, type SliceQuery } from './source.js';

export interface Original {
  /** The page that stands for it in the indexes. */
  original: string;
  /** It names the original as its canonical URL, or has the same title and text. */
  reason: 'canonical' | 'content';
}

export interface DuplicateRow extends Original {
  url: string;
}

type Folded = Pick<Visit, 'canonical' | 'canonicalIgnored' | 'signature'>;

/** For pages that could be indexed and are not: what each was folded into. */
export async function originalsOf({ database }: ReportSource, pages: readonly Folded[]): Promise<(Original | null)[]> {
  const select = 'SELECT u.url, v.signature FROM visit v JOIN url u ON u.id = v.url_id WHERE';
  type Row = { url: string; signature: string | null };
  const targets = await database.all<Row>(
    `${select} u.fingerprint IN ? AND v.exclusion IS NULL AND (v.canonical IS NULL OR v.canonical_ignored = 1)`,
    [pages.flatMap(({ canonical }) => (canonical === null ? [] : fingerprintOf(canonical)))],
  );
  const holders = await database.all<Row>(`${select} v.signature IN ? AND v.index_state = 'in'`, [
    [...pages, ...targets].flatMap(({ signature }) => signature ?? []),
  ]);
  const holderOf = new Map(holders.map(({ url, signature }) => [signature, url]));
  const standIns = new Map<string | null, string>(
    targets.map(({ url, signature }) => [url, holderOf.get(signature) ?? url]),
  );
  return pages.map(({ canonical: named, canonicalIgnored, signature }) => {
    const canonical = canonicalIgnored ? null : named;
    const original = standIns.get(canonical) ?? holderOf.get(signature);
    return original ? { original, reason: standIns.has(canonical) ? 'canonical' : 'content' } : null;
  });
}

export async function duplicates(source: ReportSource, { afterId, limit }: SliceQuery): Promise<Slice<DuplicateRow>> {
  const pages = await source.database.all<Folded & { id: number; url: string }>(
    `SELECT u.id, u.url, v.canonical, v.canonical_ignored, v.signature FROM visit v JOIN url u ON u.id = v.url_id
      WHERE v.url_id > ? AND v.exclusion IS NULL AND v.index_state <> 'in' ORDER BY v.url_id LIMIT ?`,
    [afterId, limit],
  );
  const originals = await originalsOf(source, pages);
  const rows = pages.flatMap(({ id, url }, i) => (originals[i] ? { id, url, ...originals[i] } : []));
  return { rows, lastId: lastIdOf(pages, limit) };
}
