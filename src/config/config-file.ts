import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { YAMLError } from 'yaml';
import { messageOf, UsageError } from '../model/errors.js';
import { mendTypes } from './mend-types.js';
import { resolveSettings } from './resolve.js';
import type { SettingsInput } from './schema.js';
import { BAD_BYTE, BAD_BYTE_FAULT, readTextFile } from './text-file.js';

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

/** A key or item with no value, as when its content is commented out, is as good as absent. */
function withoutEmptyKeys(key: unknown, value: unknown): unknown {
  if (Array.isArray(value)) return value.filter((item) => item !== undefined);
  return (value === null && key !== '') || key === '$schema' ? undefined : value;
}

const JSON_STRING_OR_COMMENT = /"(?:[^"\\\n]|\\.)*"|(?<![:\w/])\/\/.*|(?<!\S)\/\*[\s\S]*?\*\//g;

/** Mends what editors and word processors do to a file, and keeps each line in its place. */
function tidy(text: string): string {
  const spaced = text
    .replace(/^[ \t\u00a0]+|(?<=^[ \t\u00a0-]*(?:"?[\w.$-]+"?:|-))\u00a0/gm, (gap) => gap.replaceAll('\u00a0', ' '))
    .replace(/^[ \t]+$/gm, '');
  const plain = spaced.replace(JSON_STRING_OR_COMMENT, (part) => (part[0] === '"' ? part : part.replace(/.+/g, '')));
  // Tabs are white space in JSON, but YAML refuses them at the start of a line.
  return plain.trimStart().startsWith('{') ? plain.replace(/^[ \t]+/gm, ' ') : spaced;
}

/** The parser's messages may quote the text, which may be a password. */
function faultOf({ code, message }: YAMLError): string {
  if (code === 'TAG_RESOLVE_FAILED') return 'a value that starts with ! needs quotes';
  if (code === 'BAD_DQ_ESCAPE') return 'a backslash in double quotes must be doubled';
  if (code === 'MULTIPLE_DOCS') return 'a second document starts here, but a config file holds one';
  if (code === 'DUPLICATE_KEY') return 'this setting is given twice';
  return message.replace(/(?:: "|: [|>]).*/s, '');
}

/** Reads and checks a YAML or JSON config file. Errors name the line. */
export async function readConfigFile(path: string): Promise<SettingsInput> {
  const text = tidy(readTextFile(path, 'config file'));
  const { isMap, isNode, isScalar, LineCounter, parseDocument, visit } = await import('yaml');
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true });
  const at = (offset = 0): string => `${path}:${lineCounter.linePos(offset).line}`;
  const fault = document.errors[0] ?? document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
  if (fault) throw new UsageError(`${at(fault.pos[0])}: ${faultOf(fault)}.`);
  visit(document, {
    Alias(_, alias) {
      if (!alias.resolve(document))
        throw new UsageError(`${at(alias.range?.[0])}: a value that starts with * needs quotes.`);
    },
    Scalar(_, { type, source, range }) {
      if (source?.includes(BAD_BYTE)) throw new UsageError(`${at(range?.[0])}: this line ${BAD_BYTE_FAULT}.`);
      if (type !== 'PLAIN' || !/^[“„‘].*[”“’]$/.test(source ?? '')) return;
      throw new UsageError(`${at(range?.[0])}: these are typographic quotes; use straight ones.`);
    },
  });

  let input: SettingsInput;
  try {
    input = document.toJS({ reviver: withoutEmptyKeys }) ?? {};
  } catch (error) {
    throw new UsageError(`${path}: ${messageOf(error)}.`);
  }
  mendTypes(input, (keys) => {
    const node = document.getIn(keys, true);
    return isScalar(node) ? node.source : undefined;
  });
  resolveSettings(input, (keys) => {
    const parent = document.getIn(keys.slice(0, -1), true);
    const pair = isMap(parent) ? parent.items.find(({ key }) => isScalar(key) && key.value === keys.at(-1)) : undefined;
    const node = pair?.key ?? document.getIn(keys, true) ?? parent;
    return isNode(node) && node.range ? at(node.range[0]) : path;
  });
  return anchorPaths(input, dirname(path));
}
