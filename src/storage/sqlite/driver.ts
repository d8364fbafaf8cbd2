import { createRequire } from 'node:module';
import type BetterSqlite from 'better-sqlite3';
import { DraglineError, messageOf } from '../../model/errors.js';

export type Connection = BetterSqlite.Database;

const BUSY_TIMEOUT_MS = 60_000;

/** Version 13 crashes on Node 20, and version 12 has no binaries for the newest Nodes, so both are declared. */
function loadDriver(): typeof BetterSqlite {
  const name = Number.parseInt(process.versions.node, 10) >= 22 ? 'better-sqlite3-13' : 'better-sqlite3';
  try {
    return createRequire(import.meta.url)(name);
  } catch (error) {
    throw missingDriver(error);
  }
}

function missingDriver(error: unknown): DraglineError {
  return new DraglineError(
    `SQLite is not installed (${messageOf(error).replace(/(?: Tried:)?\n.*/s, '')}). Install dragline again with install scripts ` +
      'allowed; on Node 20 that may need python3, make and a C++ compiler.',
  );
}

export function connect(path: string, options: BetterSqlite.Options = {}): Connection {
  const Driver = loadDriver();
  try {
    return new Driver(path, { timeout: BUSY_TIMEOUT_MS, ...options });
  } catch (error) {
    throw messageOf(error).includes('bindings file') ? missingDriver(error) : error;
  }
}
