import { DraglineError, UsageError } from '../errors.js';

/** Errors lose their class between threads. */
export interface PackedError {
  name: string;
  message: string;
  stack: string | undefined;
  /** These two tell a system error from a bug. */
  code?: string | undefined;
  syscall?: string;
}

/** A Worker or a MessagePort. */
export interface Port {
  postMessage(value: unknown, moved: ArrayBuffer[]): void;
  on(event: string, listener: (value: unknown) => void): unknown;
}

type Envelope<Message> =
  | { message: Message }
  | { call: number; method: string; parameters: unknown[] }
  | { answer: number; value?: unknown; error?: PackedError };

export function packError(error: unknown): PackedError {
  const { name, message, stack, code, syscall }: NodeJS.ErrnoException =
    error instanceof Error ? error : new Error(String(error));
  const kind = error instanceof UsageError ? 'UsageError' : error instanceof DraglineError ? 'DraglineError' : name;
  return { name: kind, message, stack, ...(syscall && { code, syscall }) };
}

export function unpackError({ message, ...facts }: PackedError): Error {
  if (facts.name === 'UsageError') return new UsageError(message);
  return facts.name === 'DraglineError' ? new DraglineError(message) : Object.assign(new Error(message), facts);
}

/** Messages and calls between two threads, in order. They gather until `flush`, so that many cost one post. */
export class Channel<Remote extends object, Outgoing = never, Incoming = never> {
  /** The other side's methods. A call flushes. */
  readonly remote: Remote;
  private gathered: Envelope<Outgoing>[] = [];
  private moved: ArrayBuffer[] = [];
  private readonly pending = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  private calls = 0;
  private closure: Error | undefined;

  /** `receive` gets the messages of one post together. */
  constructor(
    private readonly port: Port,
    private readonly local: object,
    private readonly receive: (messages: Incoming[]) => void = () => undefined,
  ) {
    port.on('message', (envelopes) => this.open(envelopes as Envelope<Incoming>[]));
    this.remote = new Proxy({} as Remote, {
      get: (_, method) =>
        method === 'then' ? undefined : (...parameters: unknown[]) => this.call(String(method), parameters),
    });
  }

  get gatheredCount(): number {
    return this.gathered.length;
  }

  /** Calls that have no answer yet. */
  get pendingCount(): number {
    return this.pending.size;
  }

  send(message: Outgoing): void {
    this.gathered.push({ message });
  }

  /** The next post takes the buffer away. A copy would leave it here until this thread next collects its garbage. */
  move({ buffer }: Uint8Array): void {
    this.moved.push(buffer as ArrayBuffer);
  }

  flush(): void {
    if (this.gathered.length > 0 && !this.closure) this.port.postMessage(this.gathered, this.moved);
    this.gathered = [];
    this.moved = [];
  }

  /** Fails the calls under way, and all later ones. */
  close(error: Error): void {
    this.closure ??= error;
    for (const { reject } of this.pending.values()) reject(error);
    this.pending.clear();
  }

  private post(envelope: Envelope<Outgoing>): void {
    this.gathered.push(envelope);
    this.flush();
  }

  private call(method: string, parameters: unknown[]): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.closure) return reject(this.closure);
      this.pending.set(++this.calls, { resolve, reject });
      this.post({ call: this.calls, method, parameters });
    });
  }

  private async answer(call: number, method: string, parameters: unknown[]): Promise<void> {
    try {
      const value = await Reflect.apply(Reflect.get(this.local, method), this.local, parameters);
      this.post({ answer: call, value });
    } catch (error) {
      this.post({ answer: call, error: packError(error) });
    }
  }

  private open(envelopes: Envelope<Incoming>[]): void {
    const messages = envelopes.flatMap((envelope) => ('message' in envelope ? [envelope.message] : []));
    // A call or answer ends a post, so this keeps the order.
    if (messages.length > 0) this.receive(messages);
    const last = envelopes.at(-1);
    if (!last || 'message' in last) return;
    if ('call' in last) return void this.answer(last.call, last.method, last.parameters);
    const waiter = this.pending.get(last.answer);
    this.pending.delete(last.answer);
    if (last.error) waiter?.reject(unpackError(last.error));
    else waiter?.resolve(last.value);
  }
}
