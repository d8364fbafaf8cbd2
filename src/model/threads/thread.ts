import type { Worker } from 'node:worker_threads';
import { DraglineError } from '../errors.js';
import { Channel, packError, unpackError } from './channel.js';

/** A thread whose methods can be called. When it ends, the calls under way fail, and so do all later ones. */
export class Thread<Remote extends object, Outgoing = never, Incoming = never> {
  readonly channel: Channel<Remote, Outgoing, Incoming>;
  /** What ended it, if anything went wrong. */
  fault: Error | undefined;
  isGone = false;

  /** The thread may call the methods of `local`, and its messages go to `receive`. */
  constructor(
    private readonly worker: Worker,
    local: object = {},
    receive?: (messages: Incoming[]) => void,
  ) {
    this.channel = new Channel(worker, local, receive);
    worker.once('error', (error) => {
      this.fault = unpackError(packError(error));
    });
    this.onExit(() => {
      this.isGone = true;
      this.channel.close(this.endError());
    });
  }

  /** What a pool compares when it shares out work. */
  get load(): number {
    return this.channel.pendingCount;
  }

  onExit(listener: () => void): void {
    this.worker.once('exit', listener);
  }

  async terminate(): Promise<void> {
    await this.worker.terminate();
  }

  protected endError(): Error {
    return this.fault ?? new DraglineError('The work was cut short, since its thread has ended.');
  }
}
