import type { z } from 'zod';
import { UsageError } from '../model/errors.js';
import { mergeSettings } from './merge.js';
import { type Settings, settingsSchema } from './schema.js';
import { isRecord } from './setting-paths.js';
import { closestName } from './suggest.js';

type Path = readonly PropertyKey[];
/** Says where a setting was written, such as `dragline.yaml:7`. */
export type Locate = (path: Path) => string | undefined;

/** These say where a crawl is kept, or hold for one run, so they are never stored with it. */
const NOT_SETTINGS = new Set(['dir', 'store', 'segments', 'queue', 'refresh', 'watch', 'rounds', 'top', 'serve']);

function nameOf(path: Path): string {
  return path.map((key, i) => (typeof key === 'number' ? `[${key}]` : `${i ? '.' : ''}${String(key)}`)).join('');
}

/** The keys that the schema allows at a path. */
export function keysAt(path: Path): string[] {
  interface Node {
    innerType?: z.ZodType;
    element?: z.ZodType;
    options?: z.ZodType[];
    shape?: Record<string, z.ZodType>;
  }
  const unwrap = (schema: z.ZodType | undefined): Node => {
    const node = (schema?.def ?? {}) as Node;
    const inner = node.innerType ?? node.options?.at(-1);
    return inner ? unwrap(inner) : node;
  };
  let node = unwrap(settingsSchema);
  for (const key of path) node = unwrap(typeof key === 'number' ? node.element : node.shape?.[String(key)]);
  return Object.keys(node.shape ?? {});
}

/** How to write a value of the type that was expected. */
const SPELLINGS: Record<string, string> = {
  string: 'put it in quotes',
  number: 'write it like 2 or 0.5, without quotes',
  boolean: 'write true or false, without quotes',
  array: 'write a list, such as [a, b]',
};

function faultOf(issue: z.core.$ZodIssue): string {
  const fault = issue.message.replace(/^Invalid (input|option): /, '').replace(/^T/, 't');
  if (fault.endsWith('received null')) return 'it has no value; give it one, or leave it out';
  const spelling = issue.code === 'invalid_type' && !fault.endsWith('undefined') && SPELLINGS[issue.expected];
  return spelling ? `${fault}; ${spelling}` : fault;
}

function explain(issue: z.core.$ZodIssue, locate: Locate | undefined): string {
  if (issue.code === 'invalid_union') {
    // The form that was meant is the one whose fault lies deepest.
    const [inner] = issue.errors.flat().sort((a, b) => b.path.length - a.path.length);
    if (inner) return explain({ ...inner, path: [...issue.path, ...inner.path] }, locate);
  }
  const unknown = issue.code === 'unrecognized_keys' ? issue.keys[0] : undefined;
  const path = unknown === undefined ? issue.path : [...issue.path, unknown];
  const place = locate?.(path);
  const prefix = place ? `${place}: ` : '';
  if (unknown === undefined) {
    return `${prefix}${path.length ? `the setting ${nameOf(path)}` : 'the list of settings'} is wrong: ${faultOf(issue)}.`;
  }
  if (place && issue.path.length === 0 && NOT_SETTINGS.has(unknown)) {
    return `${prefix}"${unknown}" is not a setting. Leave it out of the file, and give \`${unknown}\` directly.`;
  }
  const closest = closestName(unknown, keysAt(issue.path));
  return `${prefix}unknown setting "${nameOf(path)}".${closest ? ` Did you mean "${closest}"?` : ''}`;
}

function refuseFunctions(value: unknown, path: Path): void {
  if (typeof value === 'function') {
    throw new UsageError(
      `the setting ${nameOf(path)} is a function, which cannot cross threads. Put it in a plugin module.`,
    );
  }
  if (Array.isArray(value)) for (const [i, item] of value.entries()) refuseFunctions(item, [...path, i]);
  else if (isRecord(value)) for (const [key, item] of Object.entries(value)) refuseFunctions(item, [...path, key]);
}

/** Validates settings and fills in the defaults. Secrets stay as written; see `withSecrets`. */
export function resolveSettings(input: unknown, locate?: Locate): Settings {
  refuseFunctions(input, []);
  // Compiling a parser would take far longer than the few parses that it speeds up.
  const result = settingsSchema.safeParse(isRecord(input) ? mergeSettings(input) : input, { jitless: true });
  if (result.success) return result.data;
  const { issues } = result.error;
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  throw new UsageError(issue ? explain(issue, locate) : result.error.message);
}
