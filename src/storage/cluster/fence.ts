import type { Database, SqlParameter, Statements } from '../database.js';

/** Another member has taken this one's place. It is told by name, since errors lose their class between threads. */
export class FencedError extends Error {
  override name = 'FencedError';

  static is(error: unknown): boolean {
    return error instanceof Error && error.name === 'FencedError';
  }
}

/**
 * A database that refuses a member's writes once it has lost a lease or been retired. Both happen under the write
 * lock, which the check holds too, so nothing can come between the check and the commit.
 */
export class Fence implements Database {
  /** While null, everything passes. */
  member: string | null = null;
  /** By lease. */
  readonly epochs = new Map<number, number>();

  constructor(private readonly database: Database) {}

  all<Row>(sql: string, parameters?: readonly SqlParameter[]): Promise<Row[]> {
    return this.database.all(sql, parameters);
  }

  allEach<Row>(sql: string, parameterSets: readonly (readonly SqlParameter[])[]): Promise<Row[]> {
    return this.database.allEach(sql, parameterSets);
  }

  write<Value>(work: (statements: Statements) => Promise<Value>): Promise<Value> {
    return this.database.write(async (statements) => {
      if (this.member !== null && !(await this.passes(statements))) throw new FencedError('its lease has ended');
      return work(statements);
    });
  }

  close(): Promise<void> {
    return this.database.close();
  }

  private async passes(statements: Statements): Promise<boolean> {
    const lost = await statements.all<{ id: number | null; epoch: number }>(
      `SELECT id, epoch FROM unnest(?::int[], ?::int8[]) held (id, epoch)
        WHERE epoch <> (SELECT epoch FROM lease WHERE id = held.id)
      UNION ALL SELECT NULL, NULL WHERE NOT EXISTS (SELECT 1 FROM worker WHERE name = ?)`,
      [[...this.epochs.keys()], [...this.epochs.values()], this.member],
    );
    // A lease may have been released while this write waited for the lock.
    return lost.every(({ id, epoch }) => id !== null && this.epochs.get(id) !== epoch);
  }
}
