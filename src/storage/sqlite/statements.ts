import type BetterSqlite from 'better-sqlite3';
import { columnOf } from '../../model/column-names.js';
import { rowMaker, type SqlParameter, type Statements } from '../database.js';
import type { Connection } from './driver.js';

interface Query {
  statement: BetterSqlite.Statement;
  rowOf(values: unknown[]): unknown;
}

const MAX_CACHED_QUERIES = 500;

const bind = (parameter: SqlParameter): unknown => (Array.isArray(parameter) ? JSON.stringify(parameter) : parameter);

export class SqliteStatements implements Statements {
  private readonly queries = new Map<string, Query>();

  constructor(
    private readonly connection: Connection,
    private readonly beforeWriting: (rows: number) => void,
  ) {}

  async all<Row>(sql: string, parameters: readonly SqlParameter[] = []): Promise<Row[]> {
    return this.read(this.prepare(sql), parameters);
  }

  async allEach<Row>(sql: string, parameterSets: readonly (readonly SqlParameter[])[]): Promise<Row[]> {
    const query = this.prepare(sql);
    return parameterSets.flatMap((parameters) => this.read<Row>(query, parameters));
  }

  async run(sql: string, parameters: readonly SqlParameter[] = []): Promise<void> {
    this.prepare(sql).statement.run(...parameters.map(bind));
  }

  async insert<Row extends object>(table: string, rows: readonly Row[], key?: keyof Row & string): Promise<void> {
    if (!rows[0]) return;
    const fields = Object.keys(rows[0]) as (keyof Row & string)[];
    const columns = `(${fields.map(columnOf).join()}) VALUES (${fields.map(() => '?').join()})`;
    this.runEach(`INSERT ${key ? 'OR REPLACE ' : ''}INTO ${table} ${columns}`, rows, fields);
  }

  async update<Row extends object>(
    table: string,
    rows: readonly Row[],
    key: keyof Row & string,
    columns: readonly (keyof Row & string)[],
  ): Promise<void> {
    if (rows.length === 0) return;
    const assignments = columns.map((field) => `${columnOf(field)} = ?`).join();
    this.runEach(`UPDATE ${table} SET ${assignments} WHERE ${columnOf(key)} = ?`, rows, [...columns, key]);
  }

  private runEach<Row>(sql: string, rows: readonly Row[], fields: readonly (keyof Row)[]): void {
    this.beforeWriting(rows.length);
    const { statement } = this.prepare(sql);
    for (const row of rows) statement.run(...fields.map((field) => row[field]));
  }

  private read<Row>({ statement, rowOf }: Query, parameters: readonly SqlParameter[]): Row[] {
    return (statement.all(...parameters.map(bind)) as unknown[][]).map(rowOf) as Row[];
  }

  private prepare(sql: string): Query {
    let query = this.queries.get(sql);
    if (!query) {
      const statement = this.connection.prepare(sql.replaceAll('IN ?', 'IN (SELECT value FROM json_each(?))'));
      query = { statement, rowOf: rowMaker(statement.reader ? statement.raw().columns() : []) };
      if (this.queries.size >= MAX_CACHED_QUERIES) this.queries.clear();
      this.queries.set(sql, query);
    }
    return query;
  }
}
