// One origin's cookies, the same in every thread. One thread, the keeper, does all logging in.
import { BroadcastChannel, type MessagePort, receiveMessageOnPort, threadId } from 'node:worker_threads';
import { CookieJar } from '../../net/http/cookies.js';
import type { CookieEntry, LoginResult } from './form.js';

interface State {
  /** Counts the log-ins. A response to an earlier one's cookies says nothing about the session. */
  generation: number;
  cookies: CookieEntry[];
  /** No log-in is tried before this time. */
  restsUntil: number;
}

type Message =
  /** A new thread wants the state, from any that has it. */
  | { type: 'hello' }
  | { type: 'renew'; ended: number }
  | ({ type: 'state'; isOutcome: boolean } & State)
  | { type: 'cookies'; generation: number; cookies: CookieEntry[] }
  | { type: 'worked' };

export interface SessionParts {
  /** The same in all threads of a crawl. */
  name: string;
  initialCookies(): CookieEntry[];
  logIn(): Promise<LoginResult>;
  failed(fault: string): void;
  /** Called with all cookies that come to this thread. */
  noted(cookies: readonly CookieEntry[]): void;
  /** How long the keeper may be silent before it counts as dead. */
  answerTimeoutMs: number;
}

const REST_MS = 60_000;
/** A thread that replaces the only one has nobody to hear it. */
const HELLO_MS = 5000;
/** Log-ins in a row that opened no page, after which the keeper rests. */
const MOST_FRUITLESS = 3;
const MOST_COOKIES = 300;

export class Session {
  generation = 0;
  private jar = new CookieJar();
  private readonly cookies = new Map<string, CookieEntry>();
  private restsUntil = 0;
  private fruitless = 0;
  private hasWorked = false;
  private isKeeper = false;
  private renewal: Promise<void> | undefined;
  private answered: (() => void) | undefined;
  private isClosed = false;
  private readonly channel: BroadcastChannel;

  constructor(private readonly parts: SessionParts) {
    this.channel = new BroadcastChannel(parts.name);
    this.channel.onmessage = (event) => this.hear((event as MessageEvent).data);
    this.channel.unref();
  }

  /** Makes this thread the keeper. */
  begin(cookies: CookieEntry[]): void {
    this.isKeeper = true;
    this.adopt({ generation: this.generation + 1, cookies, restsUntil: 0 });
  }

  /** Resolves once this thread has the keeper's cookies. It makes no request, so it is safe during a host's turn. */
  async join(): Promise<void> {
    this.catchUp();
    if (this.generation > 0) return;
    this.renewal ??= this.ask({ type: 'hello' }).finally(() => (this.renewal = undefined));
    await this.renewal;
  }

  header(url: string): string {
    return this.jar.header(url);
  }

  store(cookies: CookieEntry[], generation: number): void {
    this.catchUp();
    if (generation === this.generation && this.keep(cookies)) this.post({ type: 'cookies', generation, cookies });
  }

  /** A page came with these cookies. */
  worked(generation: number): void {
    if (this.hasWorked || generation !== this.generation) return;
    this.hasWorked = true;
    this.fruitless = 0;
    this.post({ type: 'worked' });
  }

  get isRenewing(): boolean {
    return this.renewal !== undefined;
  }

  /** Whether there is now a later session than the one that has ended. */
  async renew(ended: number): Promise<boolean> {
    this.catchUp();
    if (ended === this.generation && Date.now() >= this.restsUntil) {
      this.renewal ??= (this.isKeeper ? this.logIn() : this.ask({ type: 'renew', ended })).finally(
        () => (this.renewal = undefined),
      );
      await this.renewal;
    }
    return this.generation > ended;
  }

  close(): void {
    this.isClosed = true;
    this.channel.close();
  }

  private async logIn(): Promise<void> {
    const isFutile = ++this.fruitless > MOST_FRUITLESS;
    const result = isFutile ? { fault: 'its last log-ins opened no page', isPassing: true } : await this.parts.logIn();
    if ('cookies' in result) this.adopt({ generation: this.generation + 1, cookies: result.cookies, restsUntil: 0 });
    else {
      // A refused password is never sent again, since that locks accounts.
      this.restsUntil = !result.isPassing ? Number.POSITIVE_INFINITY : isFutile ? Date.now() + REST_MS : 0;
      if (isFutile) this.fruitless = MOST_FRUITLESS - 1;
      this.parts.failed(result.fault);
    }
    this.announce(true);
  }

  /** Threads wait for different times, so that only one takes a dead keeper's place. */
  private async ask(question: Extract<Message, { type: 'hello' | 'renew' }>): Promise<void> {
    const waitMs = question.type === 'hello' ? HELLO_MS : this.parts.answerTimeoutMs * (1 + (threadId % 16) / 8);
    const wasAnswered = await new Promise<boolean>((resolve) => {
      const timer = setTimeout(resolve, waitMs, false);
      this.answered = () => {
        clearTimeout(timer);
        resolve(true);
      };
      this.post(question);
    });
    this.answered = undefined;
    if (wasAnswered) return;
    if (question.type === 'hello') return this.begin(this.parts.initialCookies());
    this.isKeeper = true;
    await this.logIn();
  }

  /** Takes in what other threads have posted, which may otherwise arrive after the coordinator's next order. */
  private catchUp(): void {
    const next = (): { message: Message } | undefined => receiveMessageOnPort(this.channel as unknown as MessagePort);
    while (!this.isClosed) {
      const posted = next();
      if (!posted) return;
      this.hear(posted.message);
    }
  }

  private hear(message: Message): void {
    switch (message.type) {
      case 'worked':
        this.fruitless = 0;
        break;
      case 'cookies':
        if (message.generation === this.generation) this.keep(message.cookies);
        break;
      case 'hello':
        if (this.generation > 0) this.announce(false);
        break;
      case 'renew':
        if (this.isKeeper) this.answer(message.ended);
        break;
      case 'state':
        this.hearState(message);
    }
  }

  private answer(ended: number): void {
    if (ended !== this.generation || Date.now() < this.restsUntil) this.announce(true);
    else this.renewal ??= this.logIn().finally(() => (this.renewal = undefined));
  }

  private hearState(state: State & { isOutcome: boolean }): void {
    if (state.generation < this.generation) return;
    const isLater = state.generation > this.generation;
    if (isLater) this.adopt(state);
    if (state.isOutcome) Object.assign(this, { restsUntil: state.restsUntil, isKeeper: this.isKeeper && !isLater });
    if (isLater || state.isOutcome) this.answered?.();
  }

  private adopt({ generation, cookies, restsUntil }: State): void {
    Object.assign(this, { generation, restsUntil, jar: new CookieJar(), hasWorked: false });
    this.cookies.clear();
    this.keep(cookies);
  }

  /** True when the cookies to send have changed. */
  private keep(cookies: readonly CookieEntry[]): boolean {
    this.parts.noted(cookies);
    const changed = cookies.filter(({ url, line }) => this.jar.store(url, [line]));
    for (const entry of changed) {
      const key = `${entry.line.split('=', 1)[0]} ${/;\s*path=([^;]*)/i.exec(entry.line)?.[1]} ${new URL(entry.url).host}`;
      if (this.cookies.has(key) || this.cookies.size < MOST_COOKIES) this.cookies.set(key, entry);
    }
    return changed.length > 0;
  }

  private announce(isOutcome: boolean): void {
    const { generation, restsUntil } = this;
    this.post({ type: 'state', isOutcome, generation, restsUntil, cookies: [...this.cookies.values()] });
  }

  private post(message: Message): void {
    if (!this.isClosed) this.channel.postMessage(message);
  }
}
