// The entry point of the child process. Parsing runs on a second thread, so that this one is always free to notice
// that the parent has gone or that memory has run over.
import { isMainThread, parentPort } from 'node:worker_threads';
import { codeOf } from '../../model/errors.js';
import { receiveData, spawnThread } from '../../model/threads/spawn.js';
import { OUT_OF_MEMORY_EXIT_CODE, type ParseReply, type ParseRequest } from './parser-protocol.js';

const MEMORY_CHECK_MS = 25;

function supervise(maxMemoryMb: number): void {
  // process.exit would wait for the parsing thread, which may be stuck in native code.
  const die = () => process.kill(process.pid, 'SIGKILL');
  process.on('disconnect', die);
  if (!process.connected) die();

  const thread = spawnThread('parser-thread', maxMemoryMb, { maxOldGenerationSizeMb: maxMemoryMb });
  let memoryCheck: NodeJS.Timeout | undefined;
  process.on('message', (request: ParseRequest) => {
    // The heap cap does not count buffers, such as the unpacked streams of a PDF.
    memoryCheck = setInterval(() => {
      if (process.memoryUsage.rss() > maxMemoryMb * 2 ** 20) process.exit(OUT_OF_MEMORY_EXIT_CODE);
    }, MEMORY_CHECK_MS);
    thread.postMessage(request);
  });
  thread.on('message', (message) => {
    clearInterval(memoryCheck);
    process.send?.(message);
  });
  thread.on('error', (error) =>
    process.exit(codeOf(error) === 'ERR_WORKER_OUT_OF_MEMORY' ? OUT_OF_MEMORY_EXIT_CODE : 1),
  );
}

async function serve(maxMemoryMb: number): Promise<void> {
  const { parseDocument } = await import('./parse-document.js');
  // PDF.js leaves some promises of a damaged file unhandled, after it has reported the fault.
  process.on('unhandledRejection', () => {});
  parentPort?.on('message', async ({ body, maxBytes, mayDraw }: ParseRequest) => {
    const result = await parseDocument(body, maxBytes, mayDraw);
    const bloated = process.memoryUsage.rss() > (maxMemoryMb / 2) * 2 ** 20;
    parentPort?.postMessage({ result, bloated } satisfies ParseReply);
  });
  parentPort?.postMessage('ready');
}

if (isMainThread) supervise(Number(process.argv[2]));
else await serve(await receiveData());
