import { DraglineError } from '../../model/errors.js';

export type RefusalStatus = 400 | 401 | 403 | 404 | 405 | 409 | 413 | 415;

/** A request that is not served, with the cause. */
export class Refusal extends DraglineError {
  constructor(
    readonly status: RefusalStatus,
    message: string,
  ) {
    super(message);
  }
}
