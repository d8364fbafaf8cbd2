import type { ScriptLinks } from './generators/generator.js';
import { resolveWebUrl, withoutFragment } from './resolve.js';

/** Resolves references against each base that they may be meant for. Where all bases agree, the link is settled. */
export function weighBases(references: readonly string[], bases: readonly string[]): ScriptLinks {
  const folders = distinctFolders(bases);
  const settled = new Set<string>();
  const readings = folders.map((): string[] => []);
  for (const reference of new Set(references.map(withoutFragment))) {
    const urls = folders.flatMap((base) => resolveWebUrl(reference, base) ?? []);
    const [first] = urls;
    if (reference === '' || first === undefined) continue;
    if (urls.length < folders.length || urls.every((url) => url === first)) settled.add(first);
    else for (const [index, url] of urls.entries()) readings[index]?.push(url);
  }
  return { settled: [...settled], readings: readings.filter((reading) => reading.length > 0) };
}

function distinctFolders(bases: readonly string[]): string[] {
  const folders = bases.map((base) => URL.parse('.', base)?.href);
  return bases.filter((_, index) => folders.indexOf(folders[index]) === index);
}
