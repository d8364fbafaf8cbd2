import { plain, tell } from './terminal.js';

const TERMINAL_EVERY_MS = 100;
const LOG_EVERY_MS = 10_000;

/** One line that is redrawn on a terminal. Elsewhere it is a plain line now and then. */
export class ProgressLine {
  private shownAt = performance.now();

  update(text: () => string): void {
    const { isTTY, columns } = process.stderr;
    const now = performance.now();
    if (now - this.shownAt < (isTTY ? TERMINAL_EVERY_MS : LOG_EVERY_MS)) return;
    this.shownAt = now;
    if (isTTY) process.stderr.write(`\r${plain(text()).slice(0, (columns || 80) - 1)}\x1b[K`);
    else tell(text());
  }

  clear(): void {
    if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
  }
}
