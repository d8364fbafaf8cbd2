// Judges the pending answers of one host. It only reads; the decisions are in policy/publishing.ts.

import type { HostRecord, Symptom, UrlRecord, Visit } from '../../model/records.js';
import type { Statements } from '../database.js';
import { type Case, decide, LONGEST_HOLD_MS } from '../policy/publishing.js';
import { failAlike, failsAlone, type Likeness } from '../policy/revision.js';
import { slices } from '../slices.js';
import { type Entry, WorkingSet } from '../store/working-set.js';
import { HostSurvey, ON_HOST, type Review } from './host-survey.js';
import { outcomeOf, type PendingRow } from './pending.js';
import type { Actions } from './publish.js';
import { loadChains } from './representatives.js';

export type Answer = Omit<PendingRow, 'outlinks'> &
  Likeness &
  Pick<Visit, 'exclusion' | 'fetchedAt' | 'title'> &
  Pick<UrlRecord, 'url' | 'kind' | 'wait'> & { fails: boolean };

const SLICE = 500;
/** An outage takes a fifth of a site, so pages like it are among any sample; a folder's are among its neighbours. */
const SAMPLE = 64;
const NEIGHBOURS = 16;

const ANSWERS = `SELECT p.url_id, p.symptom, p.hold, p.since, p.answered_at, p.run, p.answers, p.outcome, p.place,
    p.before, p.after, p.words, u.url, u.kind, u.wait, v.signature, v.exclusion, v.fetched_at, v.title
  FROM pending p JOIN url u ON u.id = p.url_id JOIN visit v ON v.url_id = p.url_id WHERE p.host_id = ?`;

/** What the site has not said on purpose and for good. */
const MAY_PASS = new Set<Symptom>(['edited', 'rewritten', 'empty', 'challenge']);

export class HostReview {
  private sample: Answer[] | undefined;
  private readonly survey: HostSurvey;
  /** What the pages that fail now say, and the signatures of the pages that they lead to. */
  private readonly faults = {
    signatures: new Set<string>(),
    titles: new Set<string>(),
    places: new Set<string>(),
    exclusions: new Set<string>(),
  };

  constructor(
    private readonly review: Review,
    private readonly host: HostRecord,
  ) {
    this.survey = new HostSurvey(review, host);
  }

  /** `act` gives the list to add to, and may carry out what it has gathered first. */
  async run(act: () => Promise<Actions>): Promise<void> {
    const { review, survey } = this;
    let isInDoubt = false;
    for await (const answers of this.answers()) isInDoubt ||= answers.some((a) => a.fails || a.symptom !== 'edited');
    if (isInDoubt) await survey.take(this.answers());
    const wanted = new Set<number>();
    let isAskingAgain = false;
    let control: number | undefined;
    for await (const answers of this.answers()) {
      const ends = await this.destinationsOf(answers);
      const actions = await act();
      for (const answer of answers) {
        const end = ends.get(answer);
        const page = this.caseOf(answer, end);
        const decision = decide(page);
        if (decision.action === 'publish') {
          actions.publish.push(answer.urlId);
          if (answer.fails && MAY_PASS.has(answer.symptom)) actions.recheck.add(answer.urlId);
          continue;
        }
        if (decision.hold !== answer.hold) actions.holds.push({ urlId: answer.urlId, hold: decision.hold });
        if (decision.hold === 'outage') this.noteFault(answer, end);
        if (decision.ask === 'seed') wanted.add(survey.seedOf(answer.url));
        if (decision.ask === 'control') control = survey.controlPage;
        // One that waits for the next run has been asked again already, and gave no answer.
        if (decision.ask !== 'again' || !review.mayAsk || answer.wait === 'next-run') continue;
        actions.askAgain.push(answer.urlId);
        isAskingAgain = true;
      }
    }
    // The control request shows nothing unless it comes last.
    if (control !== undefined && !isAskingAgain) wanted.add(control);
    const actions = await act();
    if (review.mayAsk) actions.ask.push(...wanted, ...survey.morePages());
    for (const id of survey.hasOutage ? await this.newFaults() : []) actions.retract.push(id);
  }

  private async *answers(): AsyncGenerator<Answer[]> {
    const { database } = this.review;
    const { id } = this.host;
    const sql = `${ANSWERS} AND p.url_id > ? ORDER BY p.url_id`;
    for await (const rows of slices<Answer>(database, sql, (last) => [id, last?.urlId ?? -1], SLICE)) {
      this.sample ??=
        rows.length < SLICE
          ? rows
          : await database.all<Answer>(`${ANSWERS} ORDER BY p.symptom = 'edited', u.fingerprint LIMIT ${SAMPLE}`, [id]);
      for (const [i, row] of rows.entries()) {
        const isAlike = (other: Answer): boolean => failAlike(row, other);
        const neighbours = rows.slice(Math.max(0, i - NEIGHBOURS), i + NEIGHBOURS);
        row.fails = failsAlone(row.symptom) || neighbours.some(isAlike) || this.sample.some(isAlike);
      }
      yield rows;
    }
  }

  /** Where each redirect ends. */
  private async destinationsOf(answers: readonly Answer[]): Promise<Map<Answer, Entry | undefined>> {
    const targets = answers.flatMap((answer): [Answer, string][] => {
      const result = answer.place === null ? null : outcomeOf(answer).result;
      return result?.type === 'redirect' ? [[answer, result.target]] : [];
    });
    const set = new WorkingSet(this.review.database as Statements);
    const chains = await loadChains(
      set,
      targets.map(([, url]) => url),
    );
    return new Map(targets.map(([answer, url]) => [answer, chains.get(url)?.at(-1)]));
  }

  private caseOf(answer: Answer, end: Entry | undefined): Case {
    const { run, now } = this.review;
    const { symptom, fails } = answer;
    const outcome = outcomeOf(answer);
    const hasEnded = end?.record.state === 'gone' || (end?.record.state === 'fetched' && end.record.url !== answer.url);
    return {
      ...{ symptom, fails, hasDocument: outcome.result.type === 'document', isOffline: 'offline' in outcome },
      answers: answer.run === run.id ? answer.answers : 0,
      isOverdue: now - answer.since >= LONGEST_HOLD_MS,
      ...this.survey.verdictOn(answer.url),
      control: this.survey.controlSince(answer.answeredAt, symptom === 'denied'),
      hasDestination: hasEnded,
    };
  }

  private noteFault(answer: Answer, end: Entry | undefined): void {
    const { signatures, titles, places, exclusions } = this.faults;
    if (signatures.size + places.size >= SLICE) return;
    const { result } = outcomeOf(answer);
    if (end?.visit?.signature) places.add(end.visit.signature);
    if (result.type !== 'document') return;
    signatures.add(result.signature);
    if (result.exclusion !== null && result.exclusion !== answer.exclusion) exclusions.add(result.exclusion);
    if (result.title !== answer.title) titles.add(result.title);
  }

  /** The URLs that had no published page, and gave this run the outage's answer. */
  private async newFaults(): Promise<number[]> {
    const { database, run } = this.review;
    const { signatures, titles, places, exclusions } = this.faults;
    const isNew = "u.state = 'fetched' AND v.change = 'added' AND v.change_run = ?";
    const rows = await database.all<{ id: number; url: string; signature: string }>(
      `SELECT u.id, u.url, v.signature FROM url u JOIN visit v ON v.url_id = u.id WHERE ${ON_HOST} AND v.tried_at >= ?
        AND ((${isNew} AND (v.signature IN ? OR v.title IN ? OR v.exclusion IN ?
            OR (u.via = 'redirect' AND v.signature IN ?)))
          OR (u.state IN ('gone', 'redirected') AND u.guess = 0 AND u.wait = 'schedule'))`,
      [...this.survey.hostRange, run.startedAt, run.id, [...signatures], [...titles], [...exclusions], [...places]],
    );
    return rows
      .filter(({ url, signature }) => places.has(signature) || this.survey.verdictOn(url).site === 'outage')
      .map(({ id }) => id);
  }
}
