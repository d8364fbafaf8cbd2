// Checks every segment against the database, and the database against itself. It writes nothing and takes no lock.

import { setImmediate } from 'node:timers/promises';
import type { Capture } from '../../model/records.js';
import type { Database } from '../../storage/database.js';
import { capturesThrough, lastCaptureId } from '../../storage/queries/captures.js';
import { captureBytes } from '../../storage/segments/captures.js';
import { unknownSegments } from '../../storage/segments/inventory.js';
import { isSegmentUsed } from '../../storage/segments/rows.js';
import type { Storage } from '../../storage/storage.js';
import { danglingReferences, withoutRequest } from '../../storage/store/capture-upkeep.js';
import { findHostMiscounts, findMiscounts } from '../../storage/store/recount.js';
import { captureFlaw, type Flaw, inspectHead, type SegmentSurvey, sizeFlaw, surveySegments } from './records.js';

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
  /** Receives a page's capture of which only the request record cannot be read. */
  lostRequest?(capture: Capture): Promise<void>;
}

export interface VerifyTotals {
  segments: number;
  captures: number;
  bytes: number;
  lostCaptures: number;
  /** Segments that the database does not know. */
  unknownFiles: string[];
}

const LISTED_REFERENCES = 100;

async function checkDatabase(database: Database, watcher: VerifyWatcher): Promise<void> {
  const fault = (message: string, url: string | null = null): void =>
    watcher.fault({ file: null, offset: null, url, message });
  for await (const { message, url } of danglingReferences(database, LISTED_REFERENCES)) fault(message, url);
  for (const { name, stored, counted } of await findMiscounts(database)) {
    fault(`the counter ${name} is ${stored}, and a recount gives ${counted}`);
  }
  for (const { name } of await findHostMiscounts(database)) fault(`the counts of the host ${name} are wrong`);
}

class SegmentCheck {
  readonly totals: VerifyTotals = { segments: 0, captures: 0, bytes: 0, lostCaptures: 0, unknownFiles: [] };
  private readonly surveys = new Map<number, SegmentSurvey>();
  private newestSegmentId = 0;

  constructor(
    private readonly crawl: Storage,
    private readonly watcher: VerifyWatcher,
  ) {}

  async run(): Promise<void> {
    const { database, segments } = this.crawl;
    for (const id of await unknownSegments(this.crawl)) {
      this.totals.unknownFiles.push(segments.locate(id));
      this.report(id, { offset: 0, message: 'the database does not know this segment' }, null);
    }
    // What a running crawl commits from here on is left for the next check.
    const newest = await lastCaptureId(database);
    for (const survey of await surveySegments(this.crawl)) await this.checkFile(survey);
    for await (const captures of capturesThrough(database, newest)) {
      const lost: Capture[] = [];
      for (const capture of captures) if (await this.isLost(capture)) lost.push(capture);
      this.totals.captures += captures.length;
      this.totals.lostCaptures += lost.length;
      if (lost.length > 0) await this.watcher.lost?.(lost);
      this.watcher.progress(this.totals);
      await setImmediate();
    }
  }

  private async checkFile(survey: SegmentSurvey): Promise<void> {
    this.newestSegmentId = survey.id;
    // A compaction changes the rows before it deletes a file, so damage counts only if they still hold afterwards.
    const isInUse = (): Promise<boolean> => isSegmentUsed(this.crawl.database, survey.id);
    const head = await inspectHead(this.crawl.segments, survey).catch(async (error: unknown) => {
      if (await isInUse()) throw error;
      return false;
    });
    const flaws = [sizeFlaw(survey), head].filter((flaw) => typeof flaw === 'object' && flaw !== null);
    if (flaws.length > 0 && !(await isInUse())) return;
    this.surveys.set(survey.id, survey);
    this.totals.segments++;
    for (const flaw of flaws) this.report(survey.id, flaw, null);
  }

  /** A read that fails, as in an outage, throws: it is no evidence of damage, and must not make a repair drop pages. */
  private async isLost(capture: Capture): Promise<boolean> {
    const flaw = await this.flawOf(capture).catch((failure: unknown) => ({ failure }));
    if (flaw === null) return false;
    // A compaction may have dropped or moved it since its row was read.
    const [current] = await this.crawl.reader.captures([capture.id]);
    if (!current) return false;
    if (current.segmentId !== capture.segmentId) return this.isLost(current);
    if (flaw === 'cut') return true;
    if ('failure' in flaw) throw flaw.failure;
    this.report(capture.segmentId, flaw, capture.url);
    // A request made on the side may be a HEAD, whose answer would pass for an empty page without it.
    if (capture.urlId === null || (await this.flawOf(withoutRequest(capture))) !== null) return true;
    await this.watcher.lostRequest?.(capture);
    return false;
  }

  /** A cut or missing file has been reported once, for all its captures. */
  private async flawOf(capture: Capture): Promise<Flaw | 'cut' | null> {
    const { segmentId, start } = capture;
    if (segmentId > this.newestSegmentId) {
      // A compaction has made it since the check began.
      for (const survey of await surveySegments(this.crawl, this.newestSegmentId + 1)) await this.checkFile(survey);
    }
    const survey = this.surveys.get(segmentId);
    const end = start + captureBytes(capture);
    if (!survey || end > survey.committedBytes) {
      return { offset: start, message: 'the capture lies outside every committed segment' };
    }
    if (end > (survey.size ?? 0)) return 'cut';
    const flaw = await captureFlaw(this.crawl.segments, capture);
    if (!flaw) this.totals.bytes += end - start;
    return flaw;
  }

  private report(segmentId: number, { offset, message }: Flaw, url: string | null): void {
    this.watcher.fault({ file: this.crawl.segments.locate(segmentId), offset, url, message });
  }
}

export async function verifyCrawl(crawl: Storage, watcher: VerifyWatcher): Promise<VerifyTotals> {
  await checkDatabase(crawl.database, watcher);
  const check = new SegmentCheck(crawl, watcher);
  await check.run();
  return check.totals;
}
