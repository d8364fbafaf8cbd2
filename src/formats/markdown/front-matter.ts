export type FrontMatterValue = string | number | boolean | readonly string[] | null | undefined;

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
