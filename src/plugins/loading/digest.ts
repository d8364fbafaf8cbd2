import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import type { Settings } from '../../config/schema.js';
import { moduleUrl } from './load.js';

const RELATIVE_IMPORT = /\b(?:from|import|require)\s*\(?\s*['"](\.\.?\/[\w./@ -]+)['"]/g;

/** Changes with the plugins, their options, their files and the modules that those import by a relative path. */
export function pluginDigest({ plugins }: Settings): string | null {
  if (plugins.length === 0) return null;
  const digest = createHash('sha1').update(JSON.stringify(plugins));
  // A Set's iterator reaches what is added meanwhile.
  const files = new Set(plugins.map(({ use }) => moduleUrl(use)));
  for (const file of files) {
    if (!file.startsWith('file:') || !statSync(new URL(file), { throwIfNoEntry: false })?.isFile()) continue;
    const source = readFileSync(new URL(file), 'utf8');
    digest.update(source);
    for (const [, path = ''] of source.matchAll(RELATIVE_IMPORT)) files.add(new URL(path, file).href);
  }
  return digest.digest('hex');
}
