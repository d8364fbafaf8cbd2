import { describeDamage } from '../../model/damage.js';
import type { Fault as StoredFault } from '../../operations/verify/verify.js';
import { EXIT, tell } from './terminal.js';

type Fault = Omit<StoredFault, 'url'> & { url?: string | null };

const MAX_LISTED = 1000;

/** Tells of damage as it is found, and keeps the first faults for `--json`. */
export class FaultLog {
  faultCount = 0;
  readonly faults: Fault[] = [];

  readonly add = (fault: Fault): void => {
    this.faultCount++;
    if (this.faultCount === MAX_LISTED + 1) tell('Further faults are counted, but not listed.');
    if (this.faultCount > MAX_LISTED) return;
    this.faults.push(fault);
    const { file, offset, url, message } = fault;
    const line = file === null ? `The database: ${message}` : describeDamage({ file, offset: offset ?? 0, message });
    tell(url ? `${line} (${url})` : line);
  };

  /** An interruption keeps its own code. */
  setExitCode(): void {
    if (this.faultCount > 0) process.exitCode ??= EXIT.fatal;
  }

  get fields(): { faultCount: number; faults: Fault[] } {
    return { faultCount: this.faultCount, faults: this.faults };
  }
}
