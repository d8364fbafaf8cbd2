import type { Connection } from './connection.js';

const SWEEP_MS = 1000;

/** Connections that can take a request. Nothing is kept for a key once its last connection has gone. */
export class ConnectionPool {
  /** Least recently used first. */
  private readonly entries = new Map<Connection, { key: string; expiresAt: number }>();
  private readonly byKey = new Map<string, Connection[]>();
  private sweeper: NodeJS.Timeout | null = null;

  constructor(private readonly maxSize: number) {}

  /** The most recently used connection for the key, as the least likely to have been closed. */
  take(key: string): Connection | null {
    for (;;) {
      const connection = this.byKey.get(key)?.at(-1);
      if (!connection) return null;
      const expiresAt = this.entries.get(connection)?.expiresAt ?? 0;
      if (expiresAt <= performance.now()) this.evict(connection);
      else {
        this.remove(connection);
        return connection;
      }
    }
  }

  put(key: string, connection: Connection): void {
    this.remove(connection);
    if (connection.idleMs === 0) return;
    this.entries.set(connection, { key, expiresAt: performance.now() + connection.idleMs });
    const siblings = this.byKey.get(key);
    if (siblings) siblings.push(connection);
    else this.byKey.set(key, [connection]);
    connection.onClose = () => this.remove(connection);
    if (this.entries.size > this.maxSize) this.evict(this.entries.keys().next().value as Connection);
    this.sweeper ??= setInterval(() => this.evictExpiredBy(performance.now()), SWEEP_MS).unref();
  }

  /** Closes every connection, and says whether there was one. */
  clear(): boolean {
    const hadConnections = this.entries.size > 0;
    this.evictExpiredBy(Number.POSITIVE_INFINITY);
    return hadConnections;
  }

  private evictExpiredBy(time: number): void {
    for (const [connection, { expiresAt }] of this.entries) if (expiresAt <= time) this.evict(connection);
    if (this.entries.size > 0 || !this.sweeper) return;
    clearInterval(this.sweeper);
    this.sweeper = null;
  }

  private evict(connection: Connection): void {
    this.remove(connection);
    connection.close();
  }

  private remove(connection: Connection): void {
    const entry = this.entries.get(connection);
    if (!entry) return;
    this.entries.delete(connection);
    connection.onClose = null;
    const siblings = this.byKey.get(entry.key) as Connection[];
    if (siblings.length === 1) this.byKey.delete(entry.key);
    else siblings.splice(siblings.lastIndexOf(connection), 1);
  }
}
