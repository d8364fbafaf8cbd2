// Reads and checks what a request carries.
import type { Context } from 'hono';
import type { z } from 'zod';
import { closestName } from '../../config/suggest.js';
import { messageOf } from '../../model/errors.js';
import type { Endpoint } from './endpoints.js';
import { Refusal } from './refusal.js';

const MAX_BODY_BYTES = 1 << 20;

/** Hono's bodyLimit works on chunked bodies only if the adapter replaces the global Request, which a crawl also uses. */
async function bodyText({ req }: Context): Promise<string> {
  const refuseOver = (bytes: number): void => {
    if (bytes > MAX_BODY_BYTES) throw new Refusal(413, `The body is larger than ${MAX_BODY_BYTES} bytes.`);
  };
  refuseOver(Number(req.header('content-length')));
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of req.raw.body?.values({ preventCancel: true }) ?? []) {
    bytes += chunk.length;
    refuseOver(bytes);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

async function jsonBody(context: Context): Promise<unknown> {
  const text = await bodyText(context);
  if (text === '') return {};
  if (!/^application\/json\s*(;|$)/i.test(context.req.header('content-type') ?? '')) {
    throw new Refusal(415, 'The body must have the Content-Type application/json.');
  }
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Refusal(400, `The body is not JSON: ${messageOf(error)}.`);
  }
}

function explain(issue: z.core.$ZodIssue, schema: z.ZodObject, noun: string): string {
  if (issue.code === 'unrecognized_keys') {
    const [name = ''] = issue.keys;
    const known = Object.keys(schema.shape);
    const closest = name.length < 100 && closestName(name, known);
    const hint = closest ? `Did you mean "${closest}"?` : `This route takes ${known.join(', ') || 'none'}.`;
    return `Unknown ${noun} "${name.slice(0, 100)}". ${hint}`;
  }
  const subject = issue.path.length > 0 ? `The ${noun} "${issue.path.join('.')}"` : 'The body';
  if (issue.input === undefined) return `${subject} is missing.`;
  return `${subject} is wrong: ${issue.message.replace(/^Invalid (input|option): /, '').replace(/^T/, 't')}.`;
}

export async function readInput(context: Context, { method, input }: Endpoint): Promise<Record<string, unknown>> {
  const given = method === 'get' ? { ...context.req.query(), ...context.req.param() } : await jsonBody(context);
  const result = input.safeParse(given, { reportInput: true });
  if (result.success) return result.data;
  const { issues } = result.error;
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  throw new Refusal(
    400,
    issue ? explain(issue, input, method === 'get' ? 'parameter' : 'field') : result.error.message,
  );
}
