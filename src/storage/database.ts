import { fieldOf } from '../model/column-names.js';

export type SqlValue = string | number | Uint8Array | null;
/** A list goes with `IN ?` or `NOT IN ?`. */
export type SqlParameter = SqlValue | readonly string[] | readonly number[];

/**
 * Batch statements, in the SQL that SQLite and PostgreSQL share, with `?` for parameters.
 * Columns are snake_case in SQL text and camelCase in rows. Every integer comes back as a number.
 */
export interface Statements {
  all<Row>(sql: string, parameters?: readonly SqlParameter[]): Promise<Row[]>;
  /** One query for each set of parameters, in one round trip. Rows of one set keep their order. */
  allEach<Row>(sql: string, parameterSets: readonly (readonly SqlParameter[])[]): Promise<Row[]>;
  run(sql: string, parameters?: readonly SqlParameter[]): Promise<void>;
  /** Inserts rows of one shape. With `key`, a row replaces the one that has the same key, also within `rows`. */
  insert<Row extends object>(table: string, rows: readonly Row[], key?: keyof Row & string): Promise<void>;
  update<Row extends object>(
    table: string,
    rows: readonly Row[],
    key: keyof Row & string,
    columns: readonly (keyof Row & string)[],
  ): Promise<void>;
}

/** A database, or a transaction in one. */
export type Reads = Pick<Statements, 'all'>;

/** The tables of one crawl. This is all that differs between SQLite and PostgreSQL. */
export interface Database extends Pick<Statements, 'all' | 'allEach'> {
  /**
   * One durable transaction. Writers of a crawl take turns, so ids and outbox positions grow in commit order.
   * `work` may run again after a lost connection, and must use only the statements that it is given.
   */
  write<Value>(work: (statements: Statements) => Promise<Value>): Promise<Value>;
  close(): Promise<void>;
}

/** Makes a row of the values of these columns. Each is a copy of one template, so that rows share one shape. */
export function rowMaker<Row>(columns: readonly { name: string }[]): (values: unknown[]) => Row {
  const fields = columns.map(({ name }) => fieldOf(name));
  const template: Record<string, unknown> = Object.fromEntries(fields.map((field) => [field, null]));
  return (values) => {
    const row = { ...template };
    for (let i = 0; i < fields.length; i++) row[fields[i] as string] = values[i];
    return row as Row;
  };
}
