import type { Settings } from '../../config/schema.js';
import { decodeContent } from '../../formats/media/content-coding.js';
import { addressesOf, forbidsIndexing, headerDirectives } from '../../formats/robots/directives.js';
import { originOf } from '../../formats/url/fingerprint.js';
import { payloadDigest } from '../../formats/warc/write.js';
import type { Discovery, PriorDocument, Result, Ticket } from '../../model/batch.js';
import type { Exchange } from '../../model/exchange.js';
import { headerValue, headerValues } from '../../model/headers.js';
import type { Cause } from '../../model/records.js';
import { locationOf } from '../../net/http/location.js';
import { retryAfterMs } from '../../net/http/retry-after.js';
import { bodyLimit } from '../../storage/policy/body-limit.js';
import { AT_LOGIN, isLoginUrl, loginWarning } from '../../storage/policy/login-page.js';
import { OUTDATED_HEADERS } from '../../storage/policy/next-state.js';
import { isPassing, retryDelayMs } from '../../storage/policy/retry.js';
import type { SegmentStore } from '../../storage/segments/segment-store.js';
import { HookError } from '../pipeline/hooks.js';
import type { Pipeline } from '../pipeline/pipeline.js';
import type { Recording } from './batcher.js';
import type { Fetched } from './fetcher.js';
import { followRedirect, isRedirect } from './redirects.js';
import { compareWithStored, hasNewHeaders, isDrawnAlike, isReadAgain } from './revisit.js';

/** What to record for one ticket. */
export interface Verdict {
  result: Result;
  recording?: Recording;
  discoveries?: Discovery[];
}

/** Failures that would only repeat within seconds. */
const NOT_RETRIED = new Set(['tls', 'plugin']);
/** Faults of ours, which the same bytes need not meet a second time. */
const READ_AGAIN = new Set<string | null>(['plugin', 'plugin-crash', 'render']);
const REFUSALS = new Set([401, 403, 451]);
const CHALLENGE_HEADERS = ['cf-mitigated', 'x-amzn-waf-action', 'x-vercel-mitigated'];
const TRUNCATIONS = {
  length: 'the body is larger than the size cap',
  time: 'the deadline passed during the body',
  disconnect: 'the server closed the connection during the body',
  unspecified: 'the body is incomplete',
};

export const httpCause = (status: number): Cause => ({ reason: 'http', detail: `HTTP ${status}` });

/** A 202 has no page yet (RFC 9110, 15.3.3). The headers are those of Cloudflare, AWS WAF and Vercel. */
export function isChallenge({ status, headers }: Exchange): boolean {
  if (status === 202) return true;
  const names = status === 200 || status === 403 || status === 405 ? CHALLENGE_HEADERS : [];
  return names.some((name) => /challenge|captcha/.test(headerValue(headers, name) ?? ''));
}

export function decodeBody(exchange: Exchange, maxBytes: number): ReturnType<typeof decodeContent> {
  const codings = headerValues(exchange.headers, 'content-encoding');
  return decodeContent(exchange.payload, codings.length > 0 ? codings.join(',') : undefined, maxBytes);
}

const NO_VALIDATORS = { etag: null, lastModified: null };

/** A 304 must not confirm a body that was cut, and could not tell that a noindex header has gone. */
function validatorsOf(exchange: Exchange, settings: Settings): { etag: string | null; lastModified: string | null } {
  const { headers, truncated } = exchange;
  const isNoindex = (value: string): boolean => forbidsIndexing(headerDirectives(value, addressesOf(settings)));
  if (truncated !== null || headerValues(headers, 'x-robots-tag').some(isNoindex)) return NO_VALIDATORS;
  const sendable = (value: string | undefined): string | null => (value && /^[ -~]{1,512}$/.test(value) ? value : null);
  return {
    etag: sendable(headerValue(headers, 'etag')),
    lastModified: sendable(headerValue(headers, 'last-modified')),
  };
}

/** Decides what a response, or the lack of one, means for its URL. */
export class ResponseHandler {
  constructor(
    private readonly pipeline: Pipeline,
    private readonly segments: SegmentStore,
    private readonly settings: Settings,
    private readonly warn: (message: string) => void,
  ) {}

  /** Its discoveries must go into the batch before the next turn of the event loop. */
  async verdict(ticket: Ticket, fetched: Fetched, blame: Cause | null = null): Promise<Verdict> {
    if (!fetched.ok) return { result: this.failure(ticket, null, fetched.cause) };
    const { exchange, setsCookie } = fetched;
    const { status } = exchange;
    const recording = { exchange };
    try {
      const rejection = blame ? undefined : await this.rejection(ticket, exchange);
      if (rejection) return { result: rejection, recording };
      if (isChallenge(exchange)) {
        const failure = this.failure(ticket, exchange, {
          reason: 'challenge',
          detail: `HTTP ${status} in place of the page`,
        });
        // A challenge will not pass in seconds, and asking at once only confirms the suspicion.
        return { result: { ...failure, ...(ticket.prior && { retryInMs: null }), symptom: 'challenge' }, recording };
      }
      if (status >= 200 && status < 300) return await this.content(ticket, exchange, blame);
      const location = isRedirect(status) ? locationOf(exchange.headers) : null;
      if (location !== null) {
        const hop = followRedirect(ticket, { status, location, setsCookie }, this.pipeline.urlFilter, {
          settings: this.settings,
          warn: this.warn,
        });
        if (hop.result.type === 'redirect' && !hop.result.permanent)
          hop.result.withCredentials = this.hasCredentials(ticket.url);
        return { result: hop.result, recording, discoveries: [hop.discovery] };
      }
    } catch (error) {
      if (!(error instanceof HookError)) throw error;
      return { result: this.failure(ticket, exchange, error.failure), recording };
    }
    if (status === 304 && ticket.prior) return this.notModified(ticket, ticket.prior, exchange);
    if (status === 404 || status === 410) return { result: { type: 'gone', status }, recording };
    if (isPassing(status)) return { result: this.failure(ticket, exchange, httpCause(status)), recording };
    // Missing credentials are often mended before the next run, and a page that was there may be back by then.
    const lasting = !ticket.prior && !REFUSALS.has(status) && status !== 407;
    const failure = { type: 'failure', status, cause: httpCause(status), retryInMs: null, lasting } as const;
    return { result: { ...failure, ...this.refusal(ticket.url, status) }, recording };
  }

  private hasCredentials(url: string): boolean {
    return this.settings.credentials.some(({ origin }) => URL.parse(origin)?.origin === originOf(url));
  }

  /** Where there are credentials, a 401 says that they are no good, and nothing about the page. */
  private refusal(url: string, status: number): { symptom: 'refused' | 'denied' } | null {
    if (!REFUSALS.has(status)) return null;
    if (!this.hasCredentials(url) || status === 451) return { symptom: 'refused' };
    return status === 403 ? { symptom: 'denied' } : null;
  }

  failure(ticket: Ticket, exchange: Exchange | null, cause: Cause): Extract<Result, { type: 'failure' }> {
    const retries = NOT_RETRIED.has(cause.reason) ? 0 : this.settings.retries;
    let retryInMs = retryDelayMs(ticket.attempts, retries, exchange && retryAfterMs(exchange.headers, Date.now()));
    if (cause.reason === 'stale-connection' && ticket.attempts <= retries) retryInMs = 0;
    return { type: 'failure', status: exchange?.status ?? null, cause, retryInMs, lasting: false };
  }

  private async rejection(ticket: Ticket, exchange: Exchange): Promise<Result | undefined> {
    const { hooks } = this.pipeline;
    hooks.workOn(ticket.id);
    for (const plugin of hooks.having('response')) {
      const answer = await hooks.call(plugin, 'response', () => plugin.response(exchange));
      if (!answer) continue;
      const failure = this.failure(ticket, exchange, { reason: answer.reason, detail: answer.detail });
      return answer.retry ? failure : { ...failure, retryInMs: null };
    }
    return undefined;
  }

  private async notModified(ticket: Ticket, prior: PriorDocument, exchange: Exchange): Promise<Verdict> {
    const wasConditional = prior.etag !== null || prior.lastModified !== null;
    if (!wasConditional || !(await hasNewHeaders(this.segments, prior, exchange, this.settings.index)))
      return this.unchanged(ticket, exchange);
    return { result: { ...this.failure(ticket, exchange, OUTDATED_HEADERS), retryInMs: 0 } };
  }

  private unchanged({ url, prior }: Ticket, exchange: Exchange): Verdict {
    const revisitOf = prior ? { url, fetchedAt: prior.fetchedAt, digest: prior.digest } : undefined;
    const result = { type: 'unchanged', status: exchange.status, ...validatorsOf(exchange, this.settings) } as const;
    return { result, recording: { exchange, revisitOf } };
  }

  private async content(ticket: Ticket, received: Exchange, blame: Cause | null): Promise<Verdict> {
    const digest = payloadDigest(received.payload);
    const { prior } = ticket;
    const isSame =
      digest === prior?.digest &&
      !READ_AGAIN.has(prior.exclusion ?? prior.problem) &&
      !(await hasNewHeaders(this.segments, prior, received, this.settings.index));
    if (isSame && !isReadAgain(ticket, this.settings)) return this.unchanged(ticket, received);
    const decoded = decodeBody(received, bodyLimit(ticket, this.settings));
    if ('error' in decoded) {
      const result = this.failure(ticket, received, { reason: 'encoding', detail: decoded.error });
      return { result, recording: { exchange: received, digest } };
    }
    const truncated = decoded.capped ? 'length' : decoded.whole ? null : received.truncated;
    const exchange = truncated === received.truncated ? received : { ...received, truncated };
    const cut = truncated && { reason: 'truncated', detail: TRUNCATIONS[truncated] };
    if (cut && truncated !== 'length') {
      const result = this.failure(ticket, exchange, cut);
      // Half a page is better than none, but must not replace a whole one.
      if (result.retryInMs !== null || prior) return { result };
    }

    const reading = await this.pipeline.read(exchange, decoded.body, ticket, {
      unreadable: blame,
      hasCrashed: blame !== null,
    });
    const { document, textForms, facts, rendering } = reading;
    const wasPage = prior !== null && prior.exclusion !== AT_LOGIN.reason;
    if (facts.exclusion === AT_LOGIN.reason && (wasPage || !isLoginUrl(ticket.url))) {
      if (!isLoginUrl(ticket.url)) this.warn(loginWarning(ticket.url, this.settings));
      // As a failure, it leaves a stored page and its place in the index alone. Its links may lead to public pages.
      const result = { ...this.failure(ticket, exchange, AT_LOGIN), retryInMs: null };
      return { result, recording: { exchange, digest }, discoveries: reading.discoveries };
    }
    // That we could not read a page is no evidence against it, so the document that we have stays.
    const isUnread =
      blame || facts.problem?.reason === facts.exclusion || (prior?.position.renderingBytes && !rendering);
    if (prior && facts.problem && isUnread && facts.kind !== 'sitemap') {
      const result = { ...this.failure(ticket, exchange, facts.problem), retryInMs: null, lasting: true };
      return { result, recording: { exchange, digest }, discoveries: reading.discoveries };
    }
    if (isSame && !ticket.notes.readAgain && (await isDrawnAlike(this.segments, prior, rendering)))
      return { ...this.unchanged(ticket, received), discoveries: reading.discoveries };
    const comparison =
      prior &&
      (await compareWithStored(
        this.segments,
        { ...ticket, prior },
        reading,
        { exchange, body: decoded.body },
        this.settings,
      ));
    // While its data is away, a rendered page says only that.
    const symptom = comparison?.revision?.symptom ?? 'edited';
    if (facts.problem?.reason === 'render' && prior?.position.renderingBytes && symptom !== 'edited') {
      const result = { ...this.failure(ticket, exchange, facts.problem), retryInMs: null };
      return { result, recording: { exchange, digest }, discoveries: reading.discoveries };
    }
    const result: Result = {
      type: 'document',
      status: exchange.status,
      ...facts,
      ...(facts.problem ? NO_VALIDATORS : validatorsOf(exchange, this.settings)),
      problem: facts.problem ?? cut,
      digest,
      changed: comparison?.changed ?? null,
      revision: comparison?.revision,
      ...(comparison?.isRestyled && { isRestyled: true }),
    };
    const { discoveries } = comparison ?? reading;
    return { result, recording: { exchange, digest, document, textForms, rendering }, discoveries };
  }
}
