// Checks every segment against the database, and the database against itself. It writes nothing and takes no lock.
import { setImmediate } from 'node:timers/promises';
import type { Database } from '../contracts/database.js';
import type { SegmentStore } from '../contracts/segment-store.js';
import type { Capture } from '../model/records.js';
import { captureBytes } from '../segments/captures.js';
import { lacksCapture, ORPHAN_REVISIT } from '../store/capture-upkeep.js';
import type { CrawlReader } from '../store/reader.js';
import { findHostMiscounts, findMiscounts } from '../store/recount.js';
import { captureFlaw, type Flaw, inspectHead, type SegmentSurvey, sizeFlaw, surveySegments } from './verify-records.js';

export interface StoredCrawl {
  database: Database;
  reader: CrawlReader;
  segments: SegmentStore;
}

/** `file` and `offset` are null for a fault within the database. */
export interface Fault {
  file: string | null;
  offset: number | null;
  url: string | null;
  message: string;
}

export interface VerifyWatcher {
  fault(fault: Fault): void;
  progress(totals: VerifyTotals): void;
  /** Receives the captures that cannot be read, a slice at a time. */
  lost?(captures: Capture[]): Promise<void>;
}

export interface VerifyTotals {
  segments: number;
  captures: number;
  bytes: number;
  lostCaptures: number;
}

const LISTED_REFERENCES = 100;
const URL_OF_ROW = '(SELECT u.url FROM url u WHERE u.id = url_id) AS url';
const DANGLING = {
  "the page's capture is not in the database": `SELECT ${URL_OF_ROW} FROM visit WHERE ${lacksCapture('visit')}`,
  'the capture to be indexed is not in the database': `SELECT ${URL_OF_ROW} FROM outbox WHERE ${lacksCapture('outbox')}`,
  'a revisit record refers to a capture that is not in the database': `SELECT url FROM capture WHERE ${ORPHAN_REVISIT}`,
};

async function checkDatabase(database: Database, watcher: VerifyWatcher): Promise<void> {
  const fault = (message: string, url: string | null = null): void =>
    watcher.fault({ file: null, offset: null, url, message });
  for (const [message, sql] of Object.entries(DANGLING)) {
    for (const { url } of await database.all<{ url: string }>(`${sql} LIMIT ${LISTED_REFERENCES}`)) fault(message, url);
  }
  for (const { name, stored, counted } of await findMiscounts(database)) {
    fault(`the counter ${name} is ${stored}, and a recount gives ${counted}`);
  }
  for (const { name } of await findHostMiscounts(database)) fault(`the counts of the host ${name} are wrong`);
}

class SegmentCheck {
  readonly totals: VerifyTotals = { segments: 0, captures: 0, bytes: 0, lostCaptures: 0 };
  private readonly surveys = new Map<number, SegmentSurvey>();

  constructor(
    private readonly crawl: StoredCrawl,
    private readonly watcher: VerifyWatcher,
  ) {}

  async run(): Promise<void> {
    const { database, reader, segments } = this.crawl;
    // What a running crawl commits from here on is left for the next check.
    const [newest] = await database.all<{ id: number | null }>('SELECT max(id) AS id FROM capture');
    for (const survey of await surveySegments(database, segments)) {
      this.surveys.set(survey.id, survey);
      this.totals.segments++;
      for (const flaw of [sizeFlaw(survey), await inspectHead(segments, survey)]) {
        if (flaw && flaw !== true) this.report(survey.id, flaw, null);
      }
    }
    for await (const captures of reader.scan<Capture>('capture', 'id <= ?', [newest?.id ?? 0])) {
      const lost: Capture[] = [];
      for (const capture of captures) if (!(await this.isSound(capture))) lost.push(capture);
      this.totals.captures += captures.length;
      this.totals.lostCaptures += lost.length;
      if (lost.length > 0) await this.watcher.lost?.(lost);
      this.watcher.progress(this.totals);
      await setImmediate();
    }
  }

  /** A read that fails, as in an outage, throws: it is no evidence of damage, and must not make a repair drop pages. */
  private async isSound(capture: Capture): Promise<boolean> {
    const { segmentId, start, url } = capture;
    const survey = this.surveys.get(segmentId);
    const end = start + captureBytes(capture);
    if (!survey || end > survey.committedBytes) {
      this.report(segmentId, { offset: start, message: 'the capture lies outside every committed segment' }, url);
      return false;
    }
    // A cut or missing file has been reported once, for all its captures.
    if (end > (survey.size ?? 0)) return false;
    const flaw = await captureFlaw(this.crawl.segments, capture);
    this.totals.bytes += end - start;
    if (flaw) this.report(segmentId, flaw, url);
    return flaw === null;
  }

  private report(segmentId: number, { offset, message }: Flaw, url: string | null): void {
    this.watcher.fault({ file: this.crawl.segments.locate(segmentId), offset, url, message });
  }
}

export async function verifyCrawl(crawl: StoredCrawl, watcher: VerifyWatcher): Promise<VerifyTotals> {
  await checkDatabase(crawl.database, watcher);
  const check = new SegmentCheck(crawl, watcher);
  await check.run();
  return check.totals;
}
