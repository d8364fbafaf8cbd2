import type { Failure } from '../failure.js';

/** Stops whichever step of a fetch is under way. Unlike an AbortSignal it is cheap enough to make for every request. */
export class Cancellation {
  private reason: Failure | null = null;
  private stop: ((reason: Failure) => void) | null = null;

  get isCancelled(): boolean {
    return this.reason !== null;
  }

  /** Says how to stop the current step, in place of the one before. */
  onCancel(stop: (reason: Failure) => void): void {
    if (this.reason) stop(this.reason);
    else this.stop = stop;
  }

  cancel(reason: Failure): void {
    if (this.reason) return;
    this.reason = reason;
    this.stop?.(reason);
  }

  /** Lets go of the last step, and so of its body, which an open socket's listeners could otherwise still reach. */
  dispose(): void {
    this.stop = null;
  }
}
