import { lazyLibrary } from '../../model/lazy-library.js';

const yaml = lazyLibrary<typeof import('yaml')>('yaml');
const toml = lazyLibrary<typeof import('smol-toml')>('smol-toml');

const FRONT_MATTER = /^(?:\s{1,100}(?=.{3}[ \t]*\n\S))?(---|\+\+\+)[ \t]*\n(.{1,20000}?)\n(?:\1|\.\.\.)[ \t]*(?:\n|$)/s;
/** YAML wants quotes around a value with a colon, and authors forget them. */
const UNQUOTED = /^(title|description): +([^\s"'[{|>].*)$/gm;

export type FrontMatterValue = string | number | boolean | readonly string[] | null | undefined;

/** Text between two rules only looks like front matter, and stays in the body. */
export function readFrontMatter(text: string): { fields: Record<string, unknown>; body: string } {
  const [whole = '', fence, written = ''] = FRONT_MATTER.exec(text) ?? [];
  const fields = fence === '+++' ? parsed(() => toml().parse(written)) : fence ? yamlFields(written) : null;
  return fields ? { fields, body: text.slice(whole.length) } : { fields: {}, body: text };
}

function yamlFields(written: string): Record<string, unknown> | null {
  const read = (source: string) => parsed(() => yaml().parse(source, { logLevel: 'error' }));
  return read(written) ?? read(written.replace(UNQUOTED, (_, name, value) => `${name}: ${quoted(value)}`));
}

function parsed(parse: () => unknown): Record<string, unknown> | null {
  try {
    const fields = parse();
    return typeof fields === 'object' && !Array.isArray(fields) ? (fields as Record<string, unknown> | null) : null;
  } catch {
    return null;
  }
}

/** A YAML block with a blank line after it. Fields that are null, undefined or empty are left out. */
export function frontMatter(fields: Readonly<Record<string, FrontMatterValue>>): string {
  const lines = Object.entries(fields)
    .filter(([, value]) => value != null && value !== '' && !(Array.isArray(value) && value.length === 0))
    .map(([name, value]) => `${isPlainKey(name) ? name : quoted(name)}: ${quoted(value)}\n`);
  return `---\n${lines.join('')}---\n\n`;
}

function isPlainKey(name: string): boolean {
  return /^[a-z][\w.-]*$/i.test(name) && !/^(?:null|true|false|yes|no|on|off|y|n)$/i.test(name);
}

/** JSON is YAML, once the characters that YAML forbids or takes for line breaks are escaped. */
function quoted(value: FrontMatterValue): string {
  return JSON.stringify(value).replace(
    /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
