import type { ScriptLinks } from './generators/generator.js';
import { pageResolver } from './resolve.js';

/** Resolves references against each base that they may be meant for. Where all bases agree, the link is settled. */
export function weighBases(references: readonly string[], bases: readonly string[]): ScriptLinks {
  const resolvers = distinctFolders(bases).map(pageResolver);
  const settled = new Set<string>();
  const inDoubt = new Map<string, string[]>();
  for (const reference of references) {
    const urls = resolvers.flatMap((resolve) => resolve(reference) ?? []);
    const [first] = urls;
    if (first === undefined) continue;
    if (urls.length < resolvers.length || urls.every((url) => url === first)) settled.add(first);
    else inDoubt.set(urls.join(' '), urls);
  }
  const readings = resolvers.map((_, index) => Array.from(inDoubt.values(), (urls) => urls[index] as string));
  return { settled: [...settled], readings: inDoubt.size === 0 ? [] : readings };
}

function distinctFolders(bases: readonly string[]): string[] {
  const folders = bases.map((base) => URL.parse('.', base)?.href);
  return bases.filter((_, index) => folders.indexOf(folders[index]) === index);
}
