// Starts `dragline serve`, and talks to it as a client would.
import { request } from 'node:http';
import { expect, vi } from 'vitest';
import { scratch, start } from '../../support/cli.js';
import { anchors, page, redirect, serveSite, typed } from '../../support/site.js';

export const TOKEN = 'a-token-for-the-tests';
export const MARKUP = '<img src=x onerror="window.ran=1"> & <b>bold</b>';
const ESCAPED = MARKUP.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

export const eventually = <Value>(check: () => Value | Promise<Value>) =>
  vi.waitFor(check, { timeout: 60_000, interval: 50 });

export function gardenSite() {
  return serveSite({
    '/robots.txt': typed('text/plain', 'User-agent: *\nDisallow: /shed/'),
    '/': page(
      'Garden',
      `Plants. ${anchors('/herbs/mint', '/herbs/sage', '/trees/oak', '/old', '/shed/key', '/markup')}`,
    ),
    '/herbs/mint': {
      headers: { 'set-cookie': 'session=cookie-secret', 'x-bed': 'north' },
      body: page(
        'Mint',
        `A plant that spreads. ${anchors('/herbs/basil', '/trees/oak')}`,
        '<meta name="description" content="Hardy">',
      ),
    },
    '/herbs/sage': page('Sage', 'A plant with grey leaves. <a href="/trees/oak">the big tree</a>'),
    '/trees/oak': page('Oak', 'A plant with acorns.'),
    '/old': redirect(301, '/trees/oak'),
    '/markup': page(
      ESCAPED,
      `Nettle ${ESCAPED} <a href="mailto:info@example.com">write</a>
      <script>document.title = 'ran'; parent.ran = 1</script>`,
    ),
  });
}

/** A chain of pages that takes far longer to crawl than a test lasts. */
export function slowSite() {
  return serveSite({
    '/robots.txt': { status: 404 },
    '*': ({ path }) => ({ delayMs: 30, body: page(path, anchors(`/${(Number(path.slice(1)) || 0) + 1}`)) }),
  });
}

export function client(url: string) {
  // node:http, since fetch does not let a caller set Host.
  const send = (path: string, { method = 'GET', headers = {}, body = '' } = {}) =>
    new Promise<{ status; headers; text: string; json }>((resolve, reject) => {
      const sent = request(new URL(path, url), { method, headers, agent: false }, async (response) => {
        const text = Buffer.concat(await response.toArray()).toString();
        const json = response.headers['content-type']?.includes('json') ? JSON.parse(text) : undefined;
        resolve({ status: response.statusCode, headers: response.headers, text, json });
      });
      sent.on('error', reject).end(body);
    });
  const get = async (path: string) => {
    const { status, json, text } = await send(path);
    expect(status, text).toBe(200);
    return json;
  };
  return {
    url,
    send,
    get,
    post: (path: string, body = {}) =>
      send(path, { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) }),
    reaches: (phase: string) => eventually(async () => expect((await get('/api/overview')).control.phase).toBe(phase)),
  };
}

/** `args` is a command that serves. */
export async function listening(args: (string | number)[], env = {}) {
  const process = start([...args, '--port', 0], { env });
  const url = await eventually(() => {
    expect(process.output.stderr).toContain(' is at ');
    return /is at (http:[^\s"]+)/.exec(process.output.stderr)[1];
  });
  return { ...process, ...client(url) };
}

export const serve = (dir = scratch(), flags: string[] = [], env = {}) =>
  listening(['serve', '--dir', dir, ...flags], env);
