import { formatBytes, hasJsonLogs, plain, tell } from './terminal.js';

const TERMINAL_EVERY_MS = 100;
const LOG_EVERY_MS = 10_000;

/** One line that is redrawn on a terminal. Elsewhere it is a plain line now and then. */
export class ProgressLine {
  private shownAt = performance.now();

  update(text: () => string, fields?: () => object): void {
    const { columns } = process.stderr;
    const isTTY = process.stderr.isTTY && !hasJsonLogs();
    const now = performance.now();
    if (now - this.shownAt < (isTTY ? TERMINAL_EVERY_MS : LOG_EVERY_MS)) return;
    this.shownAt = now;
    if (isTTY) process.stderr.write(`\r${plain(text()).slice(0, (columns || 80) - 1)}\x1b[K`);
    else tell(text(), { event: 'progress', ...fields?.() });
  }

  readonly copied = (bytes: number, total: number): void =>
    this.update(() => `Copied ${formatBytes(bytes)} of ${formatBytes(total)}`);

  clear(): void {
    if (process.stderr.isTTY && !hasJsonLogs()) process.stderr.write('\r\x1b[K');
  }
}
