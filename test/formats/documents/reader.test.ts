// These run the built code, since the child process cannot load TypeScript.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { deflateSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { DocumentReader } from '../../../dist/formats/documents/reader.js';
import { docx, paragraph, pdf } from './files.js';

const LIMITS = { maxBytes: 1e6, timeoutMs: 60_000 };
const word = (text) => docx(paragraph(text));
/** A few kilobytes that unpack to gigabytes of drawing commands. */
function bomb() {
  const stream = deflateSync(deflateSync(Buffer.alloc(16e6, 'q Q '))).toString('latin1');
  return pdf({ stream, filter: '/Filter [/FlateDecode /FlateDecode]', contents: `[${'4 0 R '.repeat(200)}]` });
}

function open(options) {
  const reader = new DocumentReader(options);
  onTestFinished(() => reader.close());
  return reader;
}

const script = (
  rest,
) => `import(${JSON.stringify(new URL('../../../dist/formats/documents/reader.js', import.meta.url).href)})
  .then(async ({ DocumentReader }) => {
    const reader = new DocumentReader();
    const read = (base64) => reader.read(Buffer.from(base64, 'base64'), '', ${JSON.stringify(LIMITS)});
    const { text } = await read('${word('hello').toString('base64')}');
    ${rest}
  })`;

function isRunning(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

test('answers reads in order from one child, which a bad file does not end', async () => {
  const reader = open();
  expect(reader.child).toBeUndefined();
  await reader.read(word('warm'), '', LIMITS);
  const { pid } = reader.child;
  const bodies = [word('one'), pdf().subarray(0, 99), pdf(), Buffer.alloc(1e6 + 1)];
  const results = await Promise.all(bodies.map((body) => reader.read(body, 'application/pdf', LIMITS)));
  expect(results.map((result) => result.text ?? result.reason)).toEqual([
    'one',
    'Cannot read the PDF: it is cut short',
    'Hello',
    'Cannot read the PDF: it is larger than 1000000 bytes',
  ]);
  expect(reader.child.pid).toBe(pid);
});

test.each([
  ['time', {}, 100, /took longer than 100 ms/],
  ['memory', { maxMemoryMb: 200 }, 60_000, /more than 200 MB/],
])('a document that runs out of %s fails alone', async (_, options, timeoutMs, reason) => {
  const reader = open(options);
  const results = await Promise.all([
    reader.read(bomb(), '', { ...LIMITS, timeoutMs }),
    reader.read(word('next'), '', LIMITS),
  ]);
  expect(results).toMatchObject([{ reason: expect.stringMatching(reason) }, { text: 'next' }]);
});

test('a PDF that is too heavy to draw keeps its text', async () => {
  const cmap = '/CIDInit begincmap 1 beginbfchar <2D> <00AD> endbfchar endcmap';
  const lines = deflateSync(`${'q 1 2 m 3 4 l S Q '.repeat(2e6)}BT /F1 12 Tf 72 720 Td (Map) Tj ET`);
  const body = pdf({
    stream: lines.toString('latin1'),
    filter: '/Filter /FlateDecode',
    font: '/Subtype /Type1 /BaseFont /Helvetica /ToUnicode 7 0 R',
    more: [`<< /Length ${cmap.length} >>\nstream\n${cmap}\nendstream`],
  });
  expect(await open({ maxMemoryMb: 350 }).read(body, '', LIMITS)).toMatchObject({ text: 'Map' });
});

test('survives the death of its child, and close ends what is waiting', async () => {
  const reader = open();
  await reader.read(word('warm'), '', LIMITS);
  const doomed = reader.read(bomb(), '', LIMITS);
  reader.child.kill('SIGKILL');
  expect((await doomed).reason).toMatch(/parser process/);
  expect((await reader.read(word('again'), '', LIMITS)).text).toBe('again');
  const waiting = [reader.read(bomb(), '', LIMITS), reader.read(word('late'), '', LIMITS)];
  await new Promise(setImmediate);
  await reader.close();
  for (const result of waiting) expect((await result).reason).toMatch(/closed/);
});

test('an open reader does not keep its process alive', () => {
  expect(execFileSync(process.execPath, ['-e', script('console.log(text)')], { timeout: 25_000 }).toString()).toBe(
    'hello\n',
  );
});

test.runIf(process.platform === 'linux')('a busy child ends when its parent is killed', async () => {
  const rest = `read('${bomb().toString('base64')}'); setTimeout(() => console.log(reader.child.pid), 300);`;
  const parent = spawn(process.execPath, ['-e', script(rest)]);
  const pid = Number(String(await once(parent.stdout, 'data')));
  expect(isRunning(pid)).toBe(true);
  parent.kill('SIGKILL');
  await expect.poll(() => isRunning(pid), { timeout: 10_000 }).toBe(false);
});

test.runIf(process.platform === 'linux')('works on a worker thread, and the child ends with the thread', async () => {
  const rest = `require('node:worker_threads').parentPort.postMessage([text, reader.child.pid]); setInterval(() => {}, 1000);`;
  const worker = new Worker(script(rest), { eval: true });
  const [[text, pid]] = await once(worker, 'message');
  expect([text, isRunning(pid)]).toEqual(['hello', true]);
  await worker.terminate();
  await expect.poll(() => isRunning(pid), { timeout: 10_000 }).toBe(false);
});
