import type { ChildProcess } from 'node:child_process';
import { messageOf } from '../../model/errors.js';
import { builtFile } from '../../model/product.js';
import { hasPdfHeader } from '../media/media-type.js';
import type { DocumentResult } from './content.js';
import { OUT_OF_MEMORY_EXIT_CODE, type ParseReply, type ParseRequest } from './parser-protocol.js';

export interface ReadLimits {
  /** Caps the file and its text. Ten times as much may be unpacked from it. */
  maxBytes: number;
  /** Counts from when the document's turn comes. */
  timeoutMs: number;
}

const START_TIMEOUT_MS = 60_000;
const IDLE_MS = 30_000;
const DOCUMENT_TYPES = [
  /^application\/(?:x-)?pdf$/,
  /^(?:application|text)\/(?:x-)?rtf$/,
  /^application\/(?:x-|vnd\.)?ms-?(?:word|excel)$/,
  /^application\/vnd\.openxmlformats-officedocument\.(?:wordprocessingml|spreadsheetml|presentationml)\./,
  /^application\/vnd\.ms-(?:word|excel|powerpoint)\.(?:document|sheet|presentation|slideshow|template)\.macroenabled\.12$/i,
  /^application\/(?:x-)?vnd\.oasis\.opendocument\.(?:text|spreadsheet|presentation|graphics)(?:-template|-master)?$/,
];

/** Of time or memory. */
class OverLimit extends Error {}

/** Whether a DocumentReader reads this media type (lower case, no parameters). */
export function isDocumentType(mediaType: string): boolean {
  return DOCUMENT_TYPES.some((pattern) => pattern.test(mediaType));
}

/**
 * Reads PDF and office files, one at a time, in a child process, so that no file can hang or crash a crawl.
 * The child starts on first use, ends when idle, and neither outlives its parent nor keeps it alive.
 */
export class DocumentReader {
  private child: ChildProcess | undefined;
  private queue: Promise<unknown> = Promise.resolve();
  private idleTimer: NodeJS.Timeout | undefined;
  private closed = false;
  private readonly maxMemoryMb: number;

  constructor({ maxMemoryMb = 768 }: { maxMemoryMb?: number } = {}) {
    this.maxMemoryMb = maxMemoryMb;
  }

  /** Never rejects. The bytes decide the format; `mediaType` only names it in the reason for a failure. */
  async read(body: Uint8Array, mediaType: string, limits: ReadLimits): Promise<DocumentResult> {
    const turn = this.queue.then(() => this.readNow(body, limits));
    this.queue = turn.then(() => undefined);
    const result = await turn;
    const noun = mediaType.endsWith('pdf') ? 'PDF' : 'document';
    return result.ok ? result : { ok: false, reason: `Cannot read the ${noun}: ${result.reason}` };
  }

  /** Fails the reads that have not finished, and resolves once the child has gone. */
  async close(): Promise<void> {
    this.closed = true;
    await this.stop();
    await this.queue;
  }

  private async readNow(body: Uint8Array, limits: ReadLimits, mayDraw = true): Promise<DocumentResult> {
    const { maxBytes, timeoutMs } = limits;
    if (body.length > maxBytes) return { ok: false, reason: `it is larger than ${maxBytes} bytes` };
    if (this.closed) return { ok: false, reason: 'the reader was closed' };
    clearTimeout(this.idleTimer);
    try {
      const child = this.child ?? (await this.start());
      child.send({ body, maxBytes, mayDraw } satisfies ParseRequest);
      const reply = (await this.reply(child, timeoutMs, `it took longer than ${timeoutMs} ms`)) as ParseReply;
      if (reply.bloated) await this.stop();
      return reply.result;
    } catch (error) {
      await this.stop();
      // One heavy page must not cost a PDF its text.
      if (error instanceof OverLimit && mayDraw && hasPdfHeader(body)) return this.readNow(body, limits, false);
      return { ok: false, reason: this.closed ? 'the reader was closed' : messageOf(error) };
    } finally {
      if (this.child) this.idleTimer = setTimeout(() => this.stop(), IDLE_MS).unref();
    }
  }

  private async start(): Promise<ChildProcess> {
    // Loading it costs each thread's start several milliseconds. An `await` here would let `close` miss the child.
    const { fork } = process.getBuiltinModule('node:child_process');
    // The path holds from dist/runtime too, where this code is bundled into the page thread.
    const child = fork(builtFile('formats/documents/parser-process.js'), [String(this.maxMemoryMb)], {
      execArgv: ['--disallow-code-generation-from-strings'],
      env: { ...process.env, NODE_OPTIONS: '' },
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      // In its own process group, a Ctrl-C lets it finish the document while the crawl winds down.
      detached: process.platform !== 'win32',
    });
    this.child = child;
    const forget = () => {
      if (this.child === child) this.child = undefined;
    };
    child.on('error', () => child.connected || forget()).on('exit', forget);
    // While a reply is due, its timer keeps the parent alive.
    child.unref();
    child.channel?.unref();
    await this.reply(child, START_TIMEOUT_MS, 'the parser process did not start');
    return child;
  }

  private reply(child: ChildProcess, timeoutMs: number, lateReason: string): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const settle = (action: () => void) => {
        clearTimeout(timer);
        child.off('message', onMessage).off('exit', onExit).off('error', onError);
        action();
      };
      const fail = (error: Error) => settle(() => reject(error));
      const onMessage = (message: unknown) => settle(() => resolve(message));
      const onError = (error: Error) => fail(new Error(`the parser process failed (${error.message})`));
      const onExit = (code: number | null, signal: string | null) =>
        fail(
          code === OUT_OF_MEMORY_EXIT_CODE
            ? new OverLimit(`it needs more than ${this.maxMemoryMb} MB of memory`)
            : new Error(`the parser process ended (${signal ?? `exit code ${code}`})`),
        );
      const timer = setTimeout(() => fail(new OverLimit(lateReason)), Math.min(timeoutMs, 2 ** 31 - 1));
      child.on('message', onMessage).on('exit', onExit).on('error', onError);
    });
  }

  private async stop(): Promise<void> {
    const { child } = this;
    this.child = undefined;
    clearTimeout(this.idleTimer);
    if (!child?.pid || !child.kill('SIGKILL')) return;
    child.ref();
    await new Promise((resolve) => child.once('exit', resolve));
  }
}
