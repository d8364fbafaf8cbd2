// Reaching a PostgreSQL server, and what its errors mean.
import pg from 'pg';
import { codeOf, DraglineError, messageOf } from '../../model/errors.js';
import { shownUrl } from '../../model/server-url.js';

const CONNECT_TIMEOUT_MS = 10_000;
const { INT8, NUMERIC, BOOL } = pg.types.builtins;

/** Values come back as they do from SQLite. */
const TYPES = {
  getTypeParser(oid: number): (text: string) => unknown {
    if (oid === INT8 || oid === NUMERIC) return Number;
    return oid === BOOL ? (text) => (text === 't' ? 1 : 0) : pg.types.getTypeParser(oid);
  },
};

export function clientConfig(url: string): pg.ClientConfig {
  return {
    connectionString: url,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: CONNECT_TIMEOUT_MS,
    fallback_application_name: 'dragline',
    types: TYPES as pg.CustomTypesConfig,
  };
}

/** SQLSTATEs of a lost connection, a shutdown, a start-up, too many clients, a timed-out session or a deadlock. */
const PASSING_STATES = /^(08(?!P01)|57P0[1235]|53300|25P03|40P01|40001)/;
const LOST_CONNECTION = /Connection terminated|not queryable|timeout expired|timeout exceeded when trying to connect/;

/** Whether trying again later may well succeed. */
export function isOutage(error: unknown): boolean {
  if (error instanceof pg.DatabaseError) return PASSING_STATES.test(error.code ?? '');
  if (error instanceof DraglineError) return false;
  return (
    /^E(CONN|PIPE|TIMEDOUT|HOST|NET|NOTFOUND|AI_)/.test(codeOf(error) ?? '') || LOST_CONNECTION.test(messageOf(error))
  );
}

export function unreachable(url: string, error: unknown): DraglineError {
  return new DraglineError(`Cannot use PostgreSQL at ${shownUrl(url)}: ${messageOf(error) || codeOf(error)}.`);
}

/** Turns faults of the server, its disk or its permissions into a line for the user. Anything else is a bug. */
export function explainPostgresError(error: unknown, url: string): unknown {
  const isServerFault =
    error instanceof pg.DatabaseError && /^(28|3D|3F|42501|42P01|25006|53|54|57|58|XX)/.test(error.code ?? '');
  return isServerFault || isOutage(error) ? unreachable(url, error) : error;
}
