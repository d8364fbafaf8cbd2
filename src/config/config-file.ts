import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { UsageError } from '../model/errors.js';
import { resolveSettings } from './resolve.js';
import type { SettingsInput } from './schema.js';
import { readTextFile } from './text-file.js';

const USUAL_NAMES = ['dragline.yaml', 'dragline.yml', 'dragline.json'];

/** The config file in the working folder, if there is one. */
export function findConfigFile(): string | undefined {
  return USUAL_NAMES.find((name) => existsSync(name));
}

/** Makes every path absolute, so that the settings mean the same when a crawl is resumed from another folder. */
export function anchorPaths(input: SettingsInput, folder: string): SettingsInput {
  const anchor = (path: string): string => resolve(folder, path);
  const anchored = { ...input };
  if (input.seedFile) anchored.seedFile = anchor(input.seedFile);
  if (input.caFiles) anchored.caFiles = input.caFiles.map(anchor);
  if (input.browser?.startsWith('.')) anchored.browser = anchor(input.browser);
  if (input.plugins) {
    const isPath = (use: string): boolean => use.startsWith('.') || (/\.[cm]?js$/.test(use) && existsSync(anchor(use)));
    anchored.plugins = input.plugins.map((entry) => (isPath(entry.use) ? { ...entry, use: anchor(entry.use) } : entry));
  }
  if (input.credentials) {
    anchored.credentials = input.credentials.map((entry) =>
      entry.cookieFile ? { ...entry, cookieFile: anchor(entry.cookieFile) } : entry,
    );
  }
  return anchored;
}

/** A key with no value, as when its items are commented out, is as good as absent. */
function withoutEmptyKeys(key: unknown, value: unknown): unknown {
  return (value === null && key !== '') || key === '$schema' ? undefined : value;
}

/** Reads and checks a YAML or JSON config file. Errors name the line. */
export async function readConfigFile(path: string): Promise<SettingsInput> {
  const text = readTextFile(path, 'config file');
  const { isMap, isNode, isScalar, LineCounter, parseDocument } = await import('yaml');
  const lineCounter = new LineCounter();
  // Tabs are white space in JSON, but YAML refuses them at the start of a line.
  const source = text.trimStart().startsWith('{') ? text.replace(/^\t+/gm, ' ') : text;
  const document = parseDocument(source, { lineCounter, prettyErrors: false });
  const at = (offset: number): string => `${path}:${lineCounter.linePos(offset).line}`;
  const [fault] = document.errors;
  if (fault) throw new UsageError(`${at(fault.pos[0])}: ${fault.message}.`);

  const input = document.toJS({ reviver: withoutEmptyKeys }) ?? {};
  resolveSettings(input, (keys) => {
    const parent = document.getIn(keys.slice(0, -1), true);
    const pair = isMap(parent) ? parent.items.find(({ key }) => isScalar(key) && key.value === keys.at(-1)) : undefined;
    const node = pair?.key ?? document.getIn(keys, true) ?? parent;
    return isNode(node) && node.range ? at(node.range[0]) : path;
  });
  return anchorPaths(input, dirname(path));
}
