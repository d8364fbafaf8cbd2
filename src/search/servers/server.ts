// JSON over HTTP, to a search server that the user named.
import type { Settings } from '../../config/schema.js';
import { codeOf, DraglineError, messageOf, UsageError } from '../../model/errors.js';

export const REMOTE_SINKS = ['solr', 'opensearch'] as const;

export type RemoteName = (typeof REMOTE_SINKS)[number];
export type RemoteSettings = NonNullable<Settings['solr']>;

export interface Call {
  method?: string;
  /** An object is sent as JSON, and a string as lines of JSON. */
  body?: object | string;
  /** It makes the server work, so it gets longer to answer. */
  slow?: boolean;
}

const QUICK_TIMEOUT_MS = 10_000;
const SLOW_TIMEOUT_MS = 60_000;
const MAX_REASON_LENGTH = 500;

export class ServerError extends DraglineError {
  override name = 'ServerError';

  constructor(
    url: string,
    readonly status: number,
    readonly reason: string,
  ) {
    super(`${url} answered ${status}: ${reason}`);
  }
}

export const hasStatus = (error: unknown, ...statuses: number[]): error is ServerError =>
  error instanceof ServerError && statuses.includes(error.status);

export class NoAnswerError extends DraglineError {
  override name = 'NoAnswerError';
}

/** An error as Solr (`msg`) or OpenSearch (the rest) describes it. */
export interface Fault {
  msg?: string;
  type?: string;
  reason?: string;
  caused_by?: Fault;
}

export function describeFault({ msg, type, reason, caused_by: cause }: Fault): string {
  const own = msg ?? [type, reason].filter(Boolean).join(': ');
  return (cause ? `${own} (${describeFault(cause)})` : own).replace(/\s+/g, ' ').slice(0, MAX_REASON_LENGTH);
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function reasonOf(response: Response, answer: unknown): string {
  const { error } = (answer ?? {}) as { error?: Fault | string };
  if (response.status === 401) return 'the user name or password is wrong or missing';
  if (error) return describeFault(typeof error === 'string' ? { msg: error } : error);
  if (response.status === 404) return 'there is no such core or index';
  if (response.headers.has('location')) return `it has moved to ${response.headers.get('location')}`;
  return response.ok ? 'the reply is not JSON, so this is no search server' : response.statusText;
}

/** The URL of a core or index, without a final slash. */
function serverUrl(name: RemoteName, written: string): string {
  const url = URL.parse(written);
  if (!url || !/^https?:$/.test(url.protocol) || url.pathname === '/') {
    const example = name === 'solr' ? 'http://localhost:8983/solr/CORE' : 'http://localhost:9200/INDEX';
    throw new UsageError(`the ${name} URL must name ${name === 'solr' ? 'a core' : 'an index'}, as in ${example}.`);
  }
  return url.origin + url.pathname.replace(/\/+$/, '');
}

export function checkServerUrls(settings: Settings): void {
  for (const name of REMOTE_SINKS) if (settings[name]) serverUrl(name, settings[name].url);
}

export class Server {
  readonly url: string;
  private readonly credentials: Record<string, string>;
  private readonly running = new Set<AbortController>();

  constructor(name: RemoteName, remote: RemoteSettings) {
    this.url = serverUrl(name, remote.url);
    const [username, password, authorization] = (['username', 'password', 'authorization'] as const).map(
      (key) => remote[key] || process.env[`DRAGLINE_${name}_${key}`.toUpperCase()],
    );
    const basic = username && `Basic ${Buffer.from(`${username}:${password ?? ''}`).toString('base64')}`;
    const value = authorization?.trim() || basic;
    // Checked here, since fetch would quote the secret in its error.
    if (value && /[^ -~]/.test(value)) throw new UsageError(`${name}.authorization must be one line of ASCII.`);
    this.credentials = value ? { authorization: value } : {};
  }

  /** `path` follows the URL of the core or index. */
  async call<Answer>(path: string, { body, method = body ? 'POST' : 'GET', slow }: Call = {}): Promise<Answer> {
    const controller = new AbortController();
    const timeoutMs = slow ? SLOW_TIMEOUT_MS : QUICK_TIMEOUT_MS;
    const timer = setTimeout(() => controller.abort(), timeoutMs);
    const type = typeof body === 'string' ? 'application/x-ndjson' : 'application/json';
    this.running.add(controller);
    try {
      const response = await fetch(this.url + path, {
        method,
        headers: { ...this.credentials, ...(body && { 'content-type': type }) },
        body: typeof body === 'object' ? JSON.stringify(body) : (body ?? null),
        redirect: 'manual',
        signal: controller.signal,
      });
      const answer = parseJson(await response.text());
      if (response.ok && answer) return answer as Answer;
      throw new ServerError(this.url, response.status, reasonOf(response, answer));
    } catch (error) {
      if (error instanceof ServerError) throw error;
      if (controller.signal.aborted) throw new NoAnswerError(`${this.url} gave no answer in ${timeoutMs / 1000} s`);
      const cause = (error as Error).cause ?? error;
      throw new DraglineError(`${this.url} is out of reach: ${messageOf(cause) || codeOf(cause)}`);
    } finally {
      clearTimeout(timer);
      this.running.delete(controller);
    }
  }

  close(): void {
    for (const controller of this.running) controller.abort();
  }
}
