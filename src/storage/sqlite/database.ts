import { codeOf, DraglineError, messageOf } from '../../model/errors.js';
import type { Database, SqlParameter, Statements } from '../database.js';
import { type Connection, connect } from './driver.js';
import { SqliteStatements } from './statements.js';

export const SQLITE_TYPES = { integer: 'INTEGER', real: 'REAL', bytes: 'BLOB', text: 'TEXT', forLongKeys: '' };

/** One that writes pages looks URLs up all over the file. The others mostly scan, and gain nothing from a cache. */
const WRITER_CACHE_KIB = 32 * 1024;
const READER_CACHE_KIB = 2 * 1024;
/** A connection that only notes its progress never writes this many rows at once. */
const WRITER_ROWS = 100;
const CHECKPOINT_PAGES = 8000;

export class DiskFullError extends DraglineError {
  constructor(path: string) {
    super(`The disk that holds ${path} is full. Free some space and run the same command again.`);
  }
}

/** Turns faults of the file or the disk into a line for the user. Anything else is a bug and stays as it is. */
export function explainSqliteError(error: unknown, path: string): unknown {
  const code = codeOf(error) ?? '';
  if (code === 'SQLITE_FULL' || code === 'SQLITE_IOERR_SHMSIZE') return new DiskFullError(path);
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) return new DraglineError(`${path} is damaged: ${messageOf(error)}.`);
  if (/^SQLITE_(IOERR|CANTOPEN|READONLY|PERM|BUSY)/.test(code)) {
    return new DraglineError(`Cannot use ${path}: ${messageOf(error)} (${code}).`);
  }
  return error;
}

function migrate(connection: Connection, path: string, steps: readonly string[]): void {
  const version = (): number => connection.pragma('user_version', { simple: true }) as number;
  if (version() > steps.length) {
    throw new DraglineError(
      `${path} has format ${version()}, which is newer than this release reads (${steps.length}). Upgrade dragline.`,
    );
  }
  if (version() === steps.length) return;
  connection.pragma('journal_mode = WAL');
  const upgrade = connection.transaction(() => {
    for (const step of steps.slice(version())) connection.exec(step);
    connection.pragma(`user_version = ${steps.length}`);
  });
  upgrade.immediate();
}

/** One SQLite file, created or migrated on opening. Calls on one instance take turns. */
export class SqliteDatabase implements Database {
  private readonly connection: Connection;
  private readonly statements: SqliteStatements;
  private hasWriterCache = false;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly path: string,
    migrations: readonly string[],
  ) {
    let connection: Connection | undefined;
    try {
      connection = connect(path);
      migrate(connection, path, migrations);
      // Under NORMAL a power cut could undo a commit that a sink has already seen.
      connection.pragma('synchronous = FULL');
      connection.pragma(`cache_size = -${READER_CACHE_KIB}`);
      connection.pragma(`wal_autocheckpoint = ${CHECKPOINT_PAGES}`);
    } catch (error) {
      connection?.close();
      throw explainSqliteError(error, path);
    }
    this.connection = connection;
    this.statements = new SqliteStatements(connection, (rows) => this.fitCacheTo(rows));
  }

  all<Row>(sql: string, parameters?: readonly SqlParameter[]): Promise<Row[]> {
    return this.inTurn(() => this.statements.all(sql, parameters));
  }

  allEach<Row>(sql: string, parameterSets: readonly (readonly SqlParameter[])[]): Promise<Row[]> {
    return this.inTurn(() => this.statements.allEach(sql, parameterSets));
  }

  write<Value>(work: (statements: Statements) => Promise<Value>): Promise<Value> {
    return this.inTurn(async () => {
      await this.statements.run('BEGIN IMMEDIATE');
      try {
        const value = await work(this.statements);
        await this.statements.run('COMMIT');
        return value;
      } finally {
        if (this.connection.inTransaction) this.connection.exec('ROLLBACK');
      }
    });
  }

  /** Throws if it was opened on a full disk, since no thread could then open it too. */
  requireShared(): void {
    if (this.connection.pragma('locking_mode', { simple: true }) === 'exclusive') throw new DiskFullError(this.path);
  }

  /** Writes the database as of one commit to a new file, while others go on writing. */
  copyTo(path: string): Promise<void> {
    return this.inTurn(async () => {
      try {
        this.connection.prepare('VACUUM INTO ?').run(path);
        const copy = connect(path);
        copy.pragma('journal_mode = WAL');
        copy.close();
      } catch (error) {
        throw explainSqliteError(error, codeOf(error) === 'SQLITE_CORRUPT' ? this.path : path);
      }
    });
  }

  /** Writes the file anew, so that nothing of a deleted row is left in it or in its log. */
  vacuum(): Promise<void> {
    return this.inTurn(async () => void this.connection.exec('VACUUM; PRAGMA wal_checkpoint(TRUNCATE)'));
  }

  close(): Promise<void> {
    return this.inTurn(async () => void this.connection.close());
  }

  private fitCacheTo(writtenRows: number): void {
    if (this.hasWriterCache || writtenRows < WRITER_ROWS) return;
    this.hasWriterCache = true;
    this.connection.pragma(`cache_size = -${WRITER_CACHE_KIB}`);
  }

  private inTurn<Value>(work: () => Promise<Value>): Promise<Value> {
    const result = this.turn.then(work).catch((error: unknown) => {
      throw explainSqliteError(error, this.path);
    });
    // The caller gets the rejection; the next call only waits for its turn.
    this.turn = result.catch(() => undefined);
    return result;
  }
}
