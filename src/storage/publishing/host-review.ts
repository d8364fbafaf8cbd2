// Judges the pending answers of one host. It only reads; the decisions are in policy/publishing.ts.

import type { HostRecord, Symptom, UrlRecord, Visit } from '../../model/records.js';
import { type Case, decide, LONGEST_HOLD_MS } from '../policy/publishing.js';
import { failAlike, failsAlone, type Likeness } from '../policy/revision.js';
import { slices } from '../slices.js';
import { HostSurvey, ON_HOST, type Review } from './host-survey.js';
import { outcomeOf, type PendingRow, targetOf } from './pending.js';
import type { Actions } from './publish.js';
import { readChains } from './representatives.js';

export type Answer = Omit<PendingRow, 'outlinks'> &
  Likeness &
  Pick<Visit, 'exclusion' | 'fetchedAt' | 'title'> &
  Pick<UrlRecord, 'url' | 'kind' | 'wait'> & { fails: boolean; endsNowhere: boolean };

const SLICE = 500;
/** An outage takes a fifth of a site, so pages like it are among any sample; a folder's are among its neighbours. */
const SAMPLE = 64;
const NEIGHBOURS = 16;

const ANSWERS = `SELECT p.url_id, p.symptom, p.hold, p.since, p.answered_at, p.run, p.answers, p.outcome, p.place,
    p.before, p.after, p.gained, p.words, u.url, u.kind, u.wait, v.signature, v.exclusion, v.fetched_at, v.title
  FROM pending p JOIN url u ON u.id = p.url_id JOIN visit v ON v.url_id = p.url_id WHERE p.host_id = ?`;

const SAMPLED = `${ANSWERS} ORDER BY p.symptom = 'edited', u.fingerprint LIMIT ${SAMPLE}`;

/** What the site has not said on purpose and for good. */
const MAY_PASS = new Set<Symptom>(['edited', 'rewritten', 'empty', 'challenge']);

function hasShrunk(answer: Answer): boolean {
  const { result } = outcomeOf(answer);
  return result.type === 'document' && result.revision?.hasShrunk === true;
}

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
      const actions = await act();
      for (const answer of answers) {
        const decision = decide(this.caseOf(answer));
        if (decision.action === 'publish') {
          actions.publish.push(answer.urlId);
          if ((answer.fails && MAY_PASS.has(answer.symptom)) || hasShrunk(answer)) actions.recheck.add(answer.urlId);
          continue;
        }
        if (decision.hold !== answer.hold) actions.holds.push({ urlId: answer.urlId, hold: decision.hold });
        if (decision.hold === 'outage') this.noteFault(answer);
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
    for await (const slice of slices<Answer>(database, sql, (last) => [id, last?.urlId ?? -1], SLICE)) {
      const rows = await this.withEnds(slice);
      this.sample ??= rows.length < SLICE ? rows : await this.withEnds(await database.all<Answer>(SAMPLED, [id]));
      for (const [i, row] of rows.entries()) {
        const isAlike = (other: Answer): boolean => failAlike(row, other);
        const neighbours = rows.slice(Math.max(0, i - NEIGHBOURS), i + NEIGHBOURS);
        row.fails = failsAlone(row.symptom) || row.endsNowhere || neighbours.some(isAlike) || this.sample.some(isAlike);
      }
      yield rows;
    }
  }

  /** Adds where each redirect ends. */
  private async withEnds(answers: Answer[]): Promise<Answer[]> {
    const targets = answers.map((answer) => (answer.place === null ? null : targetOf(answer)));
    const chains = await readChains(
      this.review.database,
      targets.filter((url) => url !== null),
    );
    return answers.map((answer, i) => {
      const end = chains.get(targets[i] ?? '')?.at(-1);
      const isOtherPage = end?.record.state === 'fetched' && end.record.url !== answer.url;
      const endsNowhere =
        end?.record.state === 'gone' ||
        end?.record.reason === 'outage' ||
        (isOtherPage && end.visit?.exclusion === 'soft-404');
      return { ...answer, end: isOtherPage ? end.visit : null, endsNowhere };
    });
  }

  private caseOf(answer: Answer): Case {
    const { run, now } = this.review;
    const { symptom, fails } = answer;
    const outcome = outcomeOf(answer);
    const isLoggedIn =
      symptom === 'denied' || (outcome.result.type === 'redirect' && outcome.result.withCredentials === true);
    return {
      ...{ symptom, fails, hasDocument: outcome.result.type === 'document', isOffline: 'offline' in outcome },
      answers: answer.run === run.id ? answer.answers : 0,
      isOverdue: !isLoggedIn && now - answer.since >= LONGEST_HOLD_MS,
      ...this.survey.verdictOn(answer.url),
      control: this.survey.controlSince(answer.answeredAt, isLoggedIn),
      hasDestination: answer.endsNowhere || answer.end !== null,
    };
  }

  private noteFault(answer: Answer): void {
    const { signatures, titles, places, exclusions } = this.faults;
    if (signatures.size + places.size >= SLICE) return;
    const { result } = outcomeOf(answer);
    if (answer.end?.signature) places.add(answer.end.signature);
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
          OR (u.kind = 'script' AND u.wait = 'schedule' AND v.changed_at = v.tried_at)
          OR (u.state IN ('gone', 'redirected') AND u.guess = 0 AND u.wait = 'schedule'))`,
      [...this.survey.hostRange, run.startedAt, run.id, [...signatures], [...titles], [...exclusions], [...places]],
    );
    return rows
      .filter(({ url, signature }) => places.has(signature) || this.survey.verdictOn(url).site === 'outage')
      .map(({ id }) => id);
  }
}
