export type Presence = 'present' | 'absent' | 'unknown';

export interface ProbeAnswer {
  status: number;
  body: Uint8Array;
}

/** Ways to learn whether a URL exists. */
export interface SiteEvidence {
  /** What the crawl knows already. It costs no request. */
  lookUp(urls: string[]): Promise<Presence[]>;
  /** One request, with no redirect followed. Null when it may not or cannot be made. */
  request(url: string, method: 'HEAD' | 'GET'): Promise<ProbeAnswer | null>;
}

/** How an origin answers for a page that it does not have. */
export interface OriginHabits {
  refusesHead?: true;
  /** `strict` if with an error; else the likeness of the catch-all answer. Undefined until seen. */
  missingPage?: string;
}

const STRICT = 'strict';
const MADE_UP_PAGE = 'no-such-page-7f3a9c.html';
const HEAD_REFUSALS = new Set([400, 403, 405, 501]);

/** Makes the requests for one script. */
export class Prober {
  constructor(
    private readonly evidence: SiteEvidence,
    private requestsLeft: number,
    private readonly habitsOf: (url: string) => OriginHabits,
  ) {}

  get isSpent(): boolean {
    return this.requestsLeft === 0;
  }

  async presenceOf(url: string): Promise<Presence> {
    const habits = this.habitsOf(url);
    const needsGet = (): boolean => habits.refusesHead === true || (habits.missingPage ?? STRICT) !== STRICT;
    const usedGet = needsGet();
    const answer = await this.request(url, usedGet ? 'GET' : 'HEAD');
    if (answer === null) return 'unknown';
    if (answer.status === 404 || answer.status === 410) {
      habits.missingPage ??= STRICT;
      return 'absent';
    }
    if (!usedGet && HEAD_REFUSALS.has(answer.status)) habits.refusesHead = true;
    else if (answer.status >= 400) return 'unknown';
    else if (habits.missingPage === undefined) await this.learnMissingPage(url, habits);

    if (needsGet() && !usedGet) return this.presenceOf(url);
    return habits.missingPage === likenessOf(url, answer) ? 'absent' : 'present';
  }

  /** A success means little on a site that answers every URL with its front page, so ask once for a made-up one. */
  private async learnMissingPage(near: string, habits: OriginHabits): Promise<void> {
    const url = new URL(MADE_UP_PAGE, near).href;
    const answer = await this.request(url, 'GET');
    if (answer !== null) habits.missingPage = answer.status >= 400 ? STRICT : likenessOf(url, answer);
  }

  private async request(url: string, method: 'HEAD' | 'GET'): Promise<ProbeAnswer | null> {
    if (this.isSpent) return null;
    this.requestsLeft--;
    return this.evidence.request(url, method);
  }
}

/** Catch-all pages differ in nonces, which keep their length, and in the path that they echo. */
function likenessOf(url: string, { status, body }: ProbeAnswer): string {
  if (status >= 300) return String(status);
  return `${status} ${Buffer.from(body).toString('latin1').replaceAll(new URL(url).pathname, '').length}`;
}
