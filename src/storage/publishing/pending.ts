// Answers that would change a published page wait here until their host has been judged.

import type { Outcome } from '../../model/batch.js';
import type { Hold, Symptom } from '../../model/records.js';
import type { Statements } from '../database.js';
import { type OfflineOutcome, whilePending } from '../policy/next-state.js';
import { placeOf, symptomOf } from '../policy/revision.js';
import type { RunContext } from '../store/crawl-store.js';
import type { Entry } from '../store/working-set.js';

export interface PendingRow {
  urlId: number;
  hostId: number;
  symptom: Symptom;
  /** Null until it has been judged. */
  hold: Hold | null;
  /** The first of the answers that have waited in a row. */
  since: number;
  /** The latest answer, the run that received it, and how many such answers that run received. */
  answeredAt: number;
  run: number;
  answers: number;
  captureId: number | null;
  /** The outcome as JSON, without the parts below. */
  outcome: string;
  outlinks: Uint8Array | null;
  place: string | null;
  before: Uint8Array | null;
  after: Uint8Array | null;
  words: number;
}

export const outcomeOf = (row: Pick<PendingRow, 'outcome'>): Outcome | OfflineOutcome => JSON.parse(row.outcome);

export function bytesOf({ buffer, byteOffset, byteLength }: Float64Array): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

/** A failure says nothing about the page, and neither does a new reading of the published response. */
function supersedes(outcome: Outcome | OfflineOutcome): boolean {
  if ('offline' in outcome && outcome.offline.job === 'reparse') return false;
  return !['failure', 'deferred', 'barred', 'validated'].includes(outcome.result.type);
}

/** The pending rows of one commit's URLs. */
export class PendingAnswers {
  private readonly rows = new Map<number, PendingRow>();
  private readonly changed = new Set<number>();

  constructor(private readonly statements: Statements) {}

  async load(entries: Iterable<Entry>): Promise<void> {
    const ids = [...entries].filter(({ record }) => record.state === 'fetched').map(({ record }) => record.id);
    if (ids.length === 0) return;
    for (const row of await this.statements.all<PendingRow>('SELECT * FROM pending WHERE url_id IN ?', [ids]))
      this.rows.set(row.urlId, row);
  }

  /** False when the outcome need not wait, and is for the caller to apply. */
  take(entry: Entry, outcome: Outcome | OfflineOutcome, captureId: number | null, context: RunContext): boolean {
    const { urlId, at, result } = outcome;
    const earlier = this.rows.get(urlId);
    const isImported = 'offline' in outcome && outcome.offline.job === 'import';
    if (earlier && isImported && at < earlier.answeredAt) return true;
    const symptom = symptomOf(entry, result);
    if (symptom === null || (isImported && result.type === 'failure')) {
      if (supersedes(outcome) && this.rows.delete(urlId)) this.changed.add(urlId);
      return false;
    }
    const { revision, outlinks } = result.type === 'document' ? result : {};
    const isRepeat = earlier?.run === context.run;
    this.changed.add(urlId);
    this.rows.set(urlId, {
      ...{ urlId, hostId: entry.record.hostId, symptom, hold: earlier?.hold ?? null },
      ...{ since: earlier?.since ?? ('offline' in outcome ? outcome.offline.now : at), answeredAt: at },
      ...{ run: context.run, answers: isRepeat ? earlier.answers + 1 : 1, captureId },
      outcome: JSON.stringify({ ...outcome, result: { ...result, revision: undefined, outlinks: undefined } }),
      outlinks: outlinks ? bytesOf(outlinks) : null,
      place: result.type === 'redirect' ? placeOf(entry.record.url, result) : null,
      ...{ before: revision?.before ?? null, after: revision?.after ?? null, words: revision?.words ?? 0 },
    });
    // Most edits are published as they are, so a run that is resumed need not fetch them again.
    const isDue = symptom !== 'edited' || Boolean(earlier?.hold);
    Object.assign(entry, whilePending(entry, outcome, isDue, context.policy));
    return true;
  }

  async save(): Promise<void> {
    const ids = [...this.changed];
    const dropped = ids.filter((id) => !this.rows.has(id));
    if (dropped.length > 0) await this.statements.run('DELETE FROM pending WHERE url_id IN ?', [dropped]);
    await this.statements.insert(
      'pending',
      ids.flatMap((id) => this.rows.get(id) ?? []),
      'urlId',
    );
  }
}
