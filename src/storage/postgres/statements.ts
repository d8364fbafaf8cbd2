import type { Client, QueryArrayResult } from 'pg';
import { columnOf, fieldOf } from '../../model/column-names.js';
import { rowMaker, type SqlParameter, type SqlValue, type Statements } from '../database.js';
import { type ElementType, encodeArray, storableText } from './arrays.js';

/** By table and field. */
export type ColumnTypeCache = Map<string, Map<string, ElementType>>;

const PLACEHOLDER = /'[^']*'|(NOT IN |IN )?\?/g;
const COLUMN_TYPES = `SELECT attname AS name,
    CASE WHEN typname LIKE 'int_' THEN 'int8' WHEN typname IN ('float8', 'bytea') THEN typname ELSE 'text' END AS type
  FROM pg_attribute JOIN pg_type t ON t.oid = atttypid WHERE attrelid = ?::regclass AND attnum > 0`;

function translate(sql: string, nameOf: (index: number) => string): string {
  let index = 0;
  return sql.replace(PLACEHOLDER, (match, list: string | undefined) => {
    if (match.startsWith("'")) return match;
    const name = nameOf(index++);
    return list === undefined ? name : `${list === 'IN ' ? '= ANY' : '<> ALL'}(${name})`;
  });
}

function listLiteral(list: readonly (string | number)[]): string {
  if (typeof list[0] !== 'string') return `{${list.join()}}`;
  return `{${list.map((text) => `"${storableText(String(text)).replace(/["\\]/g, '\\$&')}"`).join()}}`;
}

function bind(parameter: SqlParameter): SqlValue {
  if (Array.isArray(parameter)) return listLiteral(parameter);
  return typeof parameter === 'string' ? storableText(parameter) : (parameter as SqlValue);
}

/** The type of one parameter over all sets; null when nothing shows it. */
function typeOfAll(parameters: readonly SqlParameter[]): string | null {
  const values = parameters.flat().filter((value) => value !== null);
  if (values.length === 0) return null;
  const type = typeof values[0] === 'string' ? 'text' : values.every(Number.isInteger) ? 'int8' : 'float8';
  return Array.isArray(parameters[0]) ? `${type}[]` : type;
}

const rowsOf = <Row>({ fields, rows }: QueryArrayResult): Row[] => rows.map(rowMaker<Row>(fields));

/** Holds the socket back until the caller has to wait, since each packet wakes the server anew. */
function shareNextPacket({ connection: { stream } }: Client): void {
  if (stream.writableCorked > 0) return;
  stream.cork();
  process.nextTick(() => stream.uncork());
}

/**
 * Statements on one pipelined connection. Those that return no rows are sent without waiting, so a transaction
 * costs one round trip for each read; their errors surface at the next read, or in `finish`.
 */
export class PostgresStatements implements Statements {
  private failure: { error: unknown } | undefined;

  constructor(
    private readonly client: Client,
    private readonly columnTypes: ColumnTypeCache,
  ) {}

  async all<Row>(sql: string, parameters: readonly SqlParameter[] = []): Promise<Row[]> {
    const text = translate(sql, (i) => `$${i + 1}`);
    return rowsOf(await this.send(text, parameters.map(bind)));
  }

  async allEach<Row>(sql: string, sets: readonly (readonly SqlParameter[])[]): Promise<Row[]> {
    const [first] = sets;
    if (!first) return [];
    if (sets.length === 1) return this.all(sql, first);
    const columns = first.map((_, i) => sets.map((set) => set[i] ?? null));
    const types = columns.map(typeOfAll);
    const unknown = (i: number): string => (Array.isArray(first[i]) ? "'{}'" : 'NULL');
    const query = translate(sql, (i) => (types[i] ? `given.p${i}` : unknown(i)));
    // OFFSET 0 has each set cast once, not for every row that it is compared with.
    const given = `SELECT ${types.map((type, i) => `p${i}::${type ?? 'text'}`).join()}
      FROM unnest(${types.map((_, i) => `$${i + 1}::text[]`).join()}) AS t(${types.map((_, i) => `p${i}`).join()})
      OFFSET 0`;
    const text = `SELECT found.* FROM (${given}) given, LATERAL (SELECT * FROM (${query}) q OFFSET 0) found`;
    const arrays = columns.map((column) => encodeArray('text', column.map(bind)));
    return rowsOf(await this.send(text, arrays));
  }

  async run(sql: string, parameters: readonly SqlParameter[] = []): Promise<void> {
    const text = translate(sql, (i) => `$${i + 1}`);
    this.post(text, parameters.map(bind));
  }

  async insert<Row extends object>(table: string, rows: readonly Row[], key?: keyof Row & string): Promise<void> {
    if (!rows[0]) return;
    const fields = Object.keys(rows[0]) as (keyof Row & string)[];
    const columns = fields.map(columnOf);
    const replacing = columns.map((column) => `${column} = excluded.${column}`).join();
    const conflict = key ? `ON CONFLICT (${columnOf(key)}) DO UPDATE SET ${replacing}` : '';
    const { source, arrays } = await this.unnest(table, rows, fields, key);
    this.post(`INSERT INTO ${table} (${columns.join()}) SELECT * FROM ${source} ${conflict}`, arrays);
  }

  async update<Row extends object>(
    table: string,
    rows: readonly Row[],
    key: keyof Row & string,
    fields: readonly (keyof Row & string)[],
  ): Promise<void> {
    if (rows.length === 0) return;
    const assignments = fields.map(columnOf).map((column) => `${column} = given.${column}`);
    const { source, arrays } = await this.unnest(table, rows, [...new Set([key, ...fields])], key);
    const match = `stored.${columnOf(key)} = given.${columnOf(key)}`;
    this.post(`UPDATE ${table} stored SET ${assignments.join()} FROM ${source} WHERE ${match}`, arrays);
  }

  /** Sends a last statement, and throws the first error of any. */
  async finish(sql: string): Promise<void> {
    await this.send(sql, []);
  }

  /** Of rows with one key the last counts, as when they are written one by one. */
  private async unnest<Row>(
    table: string,
    all: readonly Row[],
    fields: readonly (keyof Row & string)[],
    key: keyof Row | undefined,
  ): Promise<{ source: string; arrays: Buffer[] }> {
    const rows = key ? [...new Map(all.map((row) => [row[key], row])).values()] : all;
    const known = await this.typesOf(table);
    const typeOf = (field: string): ElementType => known.get(field) ?? 'text';
    const valuesOf = (field: keyof Row): SqlValue[] => rows.map((row) => row[field] as SqlValue);
    const casts = fields.map((field, i) => `$${i + 1}::${typeOf(field)}[]`);
    return {
      source: `unnest(${casts.join()}) AS given(${fields.map(columnOf).join()})`,
      arrays: fields.map((field) => encodeArray(typeOf(field), valuesOf(field))),
    };
  }

  private async typesOf(table: string): Promise<Map<string, ElementType>> {
    let types = this.columnTypes.get(table);
    if (!types) {
      const columns = await this.all<{ name: string; type: ElementType }>(COLUMN_TYPES, [table]);
      types = new Map(columns.map(({ name, type }) => [fieldOf(name), type]));
      this.columnTypes.set(table, types);
    }
    return types;
  }

  private post(text: string, values: SqlValue[]): void {
    this.send(text, values).catch(() => undefined);
  }

  private async send(text: string, values: SqlValue[]): Promise<QueryArrayResult> {
    shareNextPacket(this.client);
    const result = await this.client.query({ text, values, rowMode: 'array' }).catch((error: unknown) => {
      this.failure ??= { error };
    });
    if (this.failure || !result) throw this.failure?.error;
    return result;
  }
}
