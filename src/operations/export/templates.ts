import type { Template } from '../../formats/markdown/template.js';
import type { Capture } from '../../model/records.js';
import type { Database } from '../../storage/database.js';
import type { CrawlReader } from '../../storage/store/reader.js';

/** A crawl may have millions of hosts, with their pages mixed, so samples and templates wait in a scratch database. */
export const TEMPLATE_TABLES = `CREATE TABLE candidate (host_id INTEGER, fingerprint INTEGER, capture_id INTEGER,
    PRIMARY KEY (host_id, fingerprint, capture_id));
  CREATE TABLE template (host_id INTEGER PRIMARY KEY, json TEXT NOT NULL)`;

const SAMPLE_PAGES = 48;
const MAX_SAMPLE_PAGE_BYTES = 1 << 20;
const SLICE = 2000;

/** Learns each host's template when its first page comes up. */
export class SiteTemplates {
  private listing: Promise<void> | undefined;
  private readonly learning = new Map<number, Promise<Template>>();

  constructor(
    private readonly reader: CrawlReader,
    private readonly scratch: Database,
    private readonly learn: (sample: Capture[]) => Promise<Template>,
  ) {}

  async of(hostIds: readonly number[]): Promise<Map<number, Template>> {
    this.listing ??= this.listCandidates();
    await this.listing;
    const entries = [...new Set(hostIds)].map(async (hostId): Promise<[number, Template]> => {
      const template = this.learning.get(hostId) ?? this.find(hostId).finally(() => this.learning.delete(hostId));
      this.learning.set(hostId, template);
      return [hostId, await template];
    });
    return new Map(await Promise.all(entries));
  }

  /** The lowest fingerprints are a fair sample that does not depend on filters or on the order of the crawl. */
  private async find(hostId: number): Promise<Template> {
    const [known] = await this.scratch.all<{ json: string }>('SELECT json FROM template WHERE host_id = ?', [hostId]);
    if (known) return JSON.parse(known.json);
    const rows = await this.scratch.all<{ captureId: number }>(
      `SELECT capture_id FROM candidate WHERE host_id = ? ORDER BY fingerprint LIMIT ${SAMPLE_PAGES}`,
      [hostId],
    );
    if (rows.length < 2) return { texts: [], menus: [] };
    const template = await this.learn(await this.reader.captures(rows.map(({ captureId }) => captureId)));
    await this.scratch.write((statements) =>
      statements.insert('template', [{ hostId, json: JSON.stringify(template) }]),
    );
    return template;
  }

  private async listCandidates(): Promise<void> {
    const sql = `SELECT u.id, u.host_id, u.fingerprint, v.capture_id
      FROM url u JOIN visit v ON v.url_id = u.id JOIN capture c ON c.id = v.capture_id
      WHERE u.id > ? AND u.state = 'fetched' AND u.kind = 'page' AND c.payload_bytes <= ${MAX_SAMPLE_PAGE_BYTES}
        AND v.content_type IN ('text/html', 'application/xhtml+xml') ORDER BY u.id LIMIT ${SLICE}`;
    for (let last: number | undefined = -1; last !== undefined; ) {
      const rows: { id: number }[] = await this.reader.database.all(sql, [last]);
      const candidates = rows.map(({ id: _, ...candidate }) => candidate);
      await this.scratch.write((statements) => statements.insert('candidate', candidates));
      last = rows[SLICE - 1]?.id;
    }
  }
}
