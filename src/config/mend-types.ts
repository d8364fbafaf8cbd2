// People write `delay: "2"`, `robots: no`, `password: 0042` and one pattern for a list. Each has one meaning.
import { settingsSchema } from './schema.js';

type Path = readonly PropertyKey[];

/** `spelling` is the value as it stands in the file, which keeps the zeros of 0042 and 1.10. */
function mended(value: unknown, expected: string, spelling: string | undefined): unknown {
  const isText = typeof value === 'string';
  if (expected === 'string') return ['number', 'boolean'].includes(typeof value) ? (spelling ?? String(value)) : value;
  if (expected === 'number' && isText && /^\s*-?\d+(?:\.\d+)?\s*$/.test(value)) return Number(value);
  if (expected === 'boolean' && isText && /^(?:yes|on|true)$/i.test(value)) return true;
  if (expected === 'boolean' && isText && /^(?:no|off|false)$/i.test(value)) return false;
  // Text with a gap may be several items, so it is left to be reported.
  if (expected === 'array' && value !== undefined && !(isText && /\s/.test(value))) return [value];
  return value;
}

/** Changes `input` where a value has the wrong type but an evident meaning. The rest is left for validation. */
export function mendTypes(input: unknown, spellingAt: (path: Path) => string | undefined): void {
  // A second pass reaches what the first one has put in a list.
  for (let pass = 0; pass < 2; pass++) {
    for (const issue of settingsSchema.safeParse(input).error?.issues ?? []) {
      const key = issue.path.at(-1);
      if (issue.code !== 'invalid_type' || key === undefined) continue;
      let holder = input as Record<PropertyKey, unknown> | undefined;
      for (const step of issue.path.slice(0, -1)) holder = holder?.[step] as typeof holder;
      if (holder && key in holder) holder[key] = mended(holder[key], issue.expected, spellingAt(issue.path));
    }
  }
}
