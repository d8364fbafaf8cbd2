// A schemaless core types each field by its first value, so that a title of "2024" would make all later titles fail.
// Fields are therefore declared before they are sent.
import type { FieldKind } from './field-mapping.js';
import { hasStatus, type Server, ServerError } from './server.js';

interface Declaration {
  name: string;
  type?: string;
  class?: string;
  multiValued?: boolean;
}

interface Schema {
  uniqueKey?: string;
  fields: Declaration[];
  dynamicFields?: Declaration[];
  fieldTypes: Declaration[];
}

/** The usual names of each type, newest first. */
const TYPE_NAMES: Record<FieldKind['type'], string[]> = {
  exact: ['string'],
  text: ['text_general', 'text', 'string'],
  date: ['pdate', 'date', 'string'],
  number: ['pfloat', 'float', 'string'],
};
/** Where the default configuration looks for a query that names no field. */
const CATCH_ALL = '_text_';
const MAX_TRIES = 3;

const matches = (pattern: string, name: string): boolean =>
  pattern.startsWith('*') ? name.endsWith(pattern.slice(1)) : name.startsWith(pattern.slice(0, -1));

export class SolrSchema {
  private readonly undeclarable = new Set<string>();
  private schema: Schema = { fields: [], fieldTypes: [] };

  constructor(
    private readonly server: Server,
    private readonly warn: (message: string) => void,
  ) {}

  async read(): Promise<void> {
    const { schema } = await this.server.call<{ schema?: Schema }>('/schema?wt=json');
    if (!schema?.fields)
      throw new ServerError(this.server.url, 200, 'the reply has no schema, so this is no Solr core');
    this.schema = schema;
  }

  get uniqueKey(): string {
    return this.schema.uniqueKey ?? 'id';
  }

  /** Undefined when the core has no such field. */
  shapeOf(name: string): { exact: boolean; multiple: boolean } | undefined {
    const { fields, dynamicFields = [], fieldTypes } = this.schema;
    const field = fields.find((one) => one.name === name) ?? dynamicFields.find((one) => matches(one.name, name));
    const type = fieldTypes.find((one) => one.name === field?.type);
    if (!field) return undefined;
    return { exact: !type?.class?.endsWith('TextField'), multiple: field.multiValued ?? type?.multiValued ?? false };
  }

  /** Adds the fields that the core lacks. Those that it has stay as their owner made them. */
  async declare(kinds: ReadonlyMap<string, FieldKind>): Promise<void> {
    const lacking = (): [string, FieldKind][] =>
      [...kinds].filter(([name]) => !this.shapeOf(name) && !this.undeclarable.has(name));
    let reason = '';
    // Afresh each time, since the core may have been made anew.
    await this.read();
    // The request fails as a whole if another writer has just added one of the fields.
    for (let tries = 0; tries < MAX_TRIES && lacking().length > 0; tries++) {
      await this.server.call('/schema?wt=json', { body: this.commands(lacking()), slow: true }).catch((error) => {
        if (!hasStatus(error, 400, 403, 405)) throw error;
        reason = error.reason;
      });
      await this.read();
    }
    const names = lacking().map(([name]) => name);
    for (const name of names) this.undeclarable.add(name);
    if (names.length === 0) return;
    this.warn(`Solr lacks the fields ${names.join(', ')} and will not add them, so they are left out (${reason}).`);
  }

  private commands(fields: [string, FieldKind][]): object {
    const typeFor = ({ type }: FieldKind): string | undefined =>
      TYPE_NAMES[type].find((name) => this.schema.fieldTypes.some((one) => one.name === name));
    const hasCatchAll = this.schema.fields.some(({ name }) => name === CATCH_ALL);
    const searched = fields.filter(([name, { type }]) => hasCatchAll && type === 'text' && name !== 'orig');
    return {
      'add-field': fields.map(([name, kind]) => ({
        name,
        type: typeFor(kind),
        multiValued: kind.multiple,
        indexed: true,
        stored: true,
      })),
      ...(searched.length > 0 && { 'add-copy-field': searched.map(([source]) => ({ source, dest: CATCH_ALL })) }),
    };
  }
}
