// Makes the JSON Schema and docs/settings.md from the settings schema. Run it after a build to write the page.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';
import { settingsSchema } from '../dist/config/schema.js';

export const jsonSchema = z.toJSONSchema(settingsSchema, { io: 'input' });

const cell = (text) => text.replaceAll('|', '\\|');

function typeOf(schema) {
  if (schema.enum) return schema.enum.map((value) => `\`${value}\``).join(', ');
  if (schema.type === 'array') return 'list';
  if (schema.type === 'object') return schema.properties ? 'section' : 'map';
  return typeof schema.type === 'string' ? schema.type : 'any';
}

function defaultOf({ default: value, properties }) {
  const text = properties || value === undefined ? '' : JSON.stringify(value);
  if (['', '[]', '{}'].includes(text)) return '';
  return text.length > 60 ? `${Object.keys(value).length} entries` : `\`${text}\``;
}

function rowsOf({ properties = {} }, prefix) {
  return Object.entries(properties).flatMap(([name, schema]) => {
    const row = `| \`${prefix}${name}\` | ${typeOf(schema)} | ${cell(defaultOf(schema))} | ${cell(schema.description ?? '')} |`;
    // These have a page of their own, and the two sinks have the same keys.
    if (name === 'domLinks' || name === 'opensearch') return [row];
    const inner = schema.items ? rowsOf(schema.items, `${prefix}${name}[].`) : rowsOf(schema, `${prefix}${name}.`);
    return schema.properties && !schema.description ? inner : [row, ...inner];
  });
}

export const reference = `# Settings

Every key of the [config file](configuration.md) and of \`openCrawl\`. \`opensearch\` has the keys of \`solr\`, and those of
\`domLinks\` are in [DOM links](dom-links.md). This page is made from the schema by \`scripts/settings-reference.mjs\`.

| Setting | Type | Default | Meaning |
|---|---|---|---|
${rowsOf(jsonSchema, '').join('\n')}
`;

if (process.argv[1] === fileURLToPath(import.meta.url))
  writeFileSync(new URL('../docs/settings.md', import.meta.url), reference);
