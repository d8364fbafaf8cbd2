import pg from 'pg';
import { shownUrl } from '../../model/server-url.js';
import { HOLDS_LOCK, type PostgresDatabase } from './database.js';
import { clientConfig, explainPostgresError, isOutage } from './server.js';

export type LockMode = 'shared' | 'exclusive';

const PURPOSE = 'crawl';
const RETAKE_MS = 500;

export interface LockHolder {
  pid: number;
  name: string;
  mode: LockMode;
  /** How long it has been connected; null if it is another role's. */
  connectedMs: number | null;
}

export function lockHolders(database: PostgresDatabase): Promise<LockHolder[]> {
  const sql = `SELECT pid, application_name AS name, extract(epoch FROM now() - backend_start) * 1000 AS connected_ms,
      CASE mode WHEN 'ShareLock' THEN 'shared' ELSE 'exclusive' END AS mode
    FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE ${HOLDS_LOCK}`;
  return database.all(sql, [database.lockKey(PURPOSE)]);
}

/**
 * The lock on a whole crawl. Workers share it; whatever rewrites the crawl holds it alone. It dies with its
 * connection, and so with its process, and is taken again after an outage.
 */
export class CrawlLock {
  private client: pg.Client | undefined;
  private mode: LockMode | undefined;
  private timer: NodeJS.Timeout | undefined;
  private isReleased = false;

  constructor(
    private readonly database: PostgresDatabase,
    private readonly holder: string,
  ) {}

  get isHeld(): boolean {
    return this.client !== undefined && this.mode !== undefined;
  }

  /** False when others are in the way. Going from exclusive to shared lets nobody in between. */
  take(mode: LockMode): Promise<boolean> {
    const { url, retry } = this.database;
    return retry
      .run(`PostgreSQL at ${shownUrl(url)}`, isOutage, () => this.attempt(mode))
      .catch((error: unknown) => Promise.reject(explainPostgresError(error, url)));
  }

  /** Lets go for now. */
  async drop(): Promise<void> {
    const { client } = this;
    this.client = undefined;
    this.mode = undefined;
    await client?.end();
  }

  async release(): Promise<void> {
    this.isReleased = true;
    clearTimeout(this.timer);
    await this.drop();
  }

  private async attempt(mode: LockMode): Promise<boolean> {
    const key = this.database.lockKey(PURPOSE);
    const client = this.client ?? (await this.connect());
    const { rows } = await client.query(
      `SELECT pg_try_advisory_lock${mode === 'shared' ? '_shared' : ''}(${key}) AS ok`,
    );
    if (!rows[0].ok) return false;
    if (this.mode === 'exclusive' && mode === 'shared') await client.query(`SELECT pg_advisory_unlock(${key})`);
    this.mode = mode;
    return true;
  }

  private async connect(): Promise<pg.Client> {
    const client = new pg.Client(clientConfig(this.database.url));
    const lose = (): void => {
      if (this.client !== client) return;
      const { mode } = this;
      this.client = undefined;
      this.mode = undefined;
      if (mode) this.retake(mode);
    };
    client.on('error', lose).on('end', lose);
    await client.connect();
    if (this.isReleased) await client.end();
    else this.client = client;
    await client.query("SELECT set_config('application_name', $1, false)", [this.holder]);
    return client;
  }

  private retake(mode: LockMode): void {
    if (this.isReleased) return;
    this.timer = setTimeout(async () => {
      if (!this.isHeld && !(await this.attempt(mode).catch(() => false))) this.retake(mode);
    }, RETAKE_MS);
  }
}
