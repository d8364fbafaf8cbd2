// Fills in and sends a log-in form, as a browser without scripts would.

import type { Credential } from '../../config/schema.js';
import { type Element, type ParentNode, parseDom } from '../../formats/dom/parse.js';
import { textOf } from '../../formats/dom/text.js';
import { attributeOf, isElement, walk } from '../../formats/dom/tree.js';
import { decodeText, detectCharset } from '../../formats/media/charset.js';
import { originOf } from '../../formats/url/fingerprint.js';
import { createUrlResolver } from '../../formats/url/resolve.js';
import { type HeaderList, headerValue, headerValues } from '../../model/headers.js';
import { CookieJar } from '../../net/http/cookies.js';
import { locationOf } from '../../net/http/location.js';
import { isPassing } from '../../storage/policy/retry.js';
import type { PluginContext } from '../contract.js';

type Login = NonNullable<Credential['login']>;

/** One Set-Cookie line, and the URL that sent it. */
export interface CookieEntry {
  url: string;
  line: string;
}

/** `isPassing` faults are the server's or the network's, and say nothing of the password. */
export type LoginResult = { cookies: CookieEntry[] } | { fault: string; isPassing: boolean };

type Landing = { url: string; status: number; root: ParentNode };
type Fault = Extract<LoginResult, { fault: string }>;

const MOST_HOPS = 10;
const CONTROLS = ['input', 'button', 'select', 'textarea'];

const refusal = (fault: string): Fault => ({ fault, isPassing: false });

function elementsOf(root: ParentNode, tagNames: readonly string[]): Element[] {
  const found: Element[] = [];
  walk(root, (node) => {
    if (isElement(node) && tagNames.includes(node.tagName)) found.push(node);
  });
  return found;
}

/** Old pages open a form between table rows, which leaves its controls outside it in the tree. */
function controlsOf(form: Element, root: ParentNode): Element[] {
  const own = elementsOf(form, CONTROLS);
  if (own.length > 0) return own;
  const all = elementsOf(root, ['form', ...CONTROLS]);
  const after = all.slice(all.indexOf(form) + 1);
  const end = after.findIndex(({ tagName }) => tagName === 'form');
  return end < 0 ? after : after.slice(0, end);
}

const namesOf = (controls: readonly Element[]): string[] => controls.flatMap((each) => attributeOf(each, 'name') ?? []);

function findForm(root: ParentNode, { fields }: Login): { form: Element; controls: Element[] } | undefined {
  return elementsOf(root, ['form'])
    .map((form) => ({ form, controls: controlsOf(form, root) }))
    .filter(({ controls }) => Object.keys(fields).every((name) => namesOf(controls).includes(name)))
    .sort((a, b) => passwordsIn(a.controls) - passwordsIn(b.controls))[0];
}

const typeOf = (control: Element): string =>
  attributeOf(control, 'type')?.toLowerCase() ?? (control.tagName === 'button' ? 'submit' : 'text');

/** A form to register has the same fields, and one more to repeat the password. */
const passwordsIn = (controls: readonly Element[]): number =>
  controls.filter((control) => typeOf(control) === 'password').length;

function defaultOf(control: Element, submitter: Element | undefined): string | undefined {
  const type = typeOf(control);
  if (attributeOf(control, 'disabled') !== undefined) return undefined;
  if (control.tagName === 'textarea') return textOf(control);
  if (control.tagName === 'select') {
    const options = elementsOf(control, ['option']);
    const chosen = options.find((option) => attributeOf(option, 'selected') !== undefined) ?? options[0];
    return chosen && (attributeOf(chosen, 'value') ?? textOf(chosen));
  }
  if (type === 'checkbox' || type === 'radio') {
    return attributeOf(control, 'checked') === undefined ? undefined : (attributeOf(control, 'value') ?? 'on');
  }
  const isSent = control === submitter || !['submit', 'button', 'reset', 'image', 'file'].includes(type);
  return isSent ? (attributeOf(control, 'value') ?? '') : undefined;
}

function encodeForm(controls: readonly Element[], { fields }: Login): string {
  const submitter = controls.find((control) => typeOf(control) === 'submit');
  const entries = new URLSearchParams();
  for (const control of controls) {
    const [name, value] = [attributeOf(control, 'name'), defaultOf(control, submitter)];
    if (name && value !== undefined) entries.append(name, value);
  }
  for (const [name, value] of Object.entries(fields)) entries.set(name, value);
  return entries.toString();
}

/** One log-in. It has cookies of its own, so that responses to the old session cannot disturb it. */
export class LoginVisit {
  private readonly jar = new CookieJar();
  private readonly cookies: CookieEntry[] = [];

  /** `origins` are the only ones that it may talk to. */
  constructor(
    private readonly context: PluginContext,
    private readonly login: Login,
    private readonly origins: readonly string[],
  ) {}

  async run(given: readonly CookieEntry[]): Promise<LoginResult> {
    for (const { url, line } of given) this.keepCookies(url, [['Set-Cookie', line]]);
    const start = await this.open(this.login.url);
    if ('fault' in start) return start;
    const found = findForm(start.root, this.login);
    if (!found) {
      const names = [...new Set(namesOf(elementsOf(start.root, CONTROLS)))].slice(0, 12).join(', ');
      const seen = start.status >= 400 ? `it answers HTTP ${start.status}` : `its fields are: ${names || 'none'}`;
      return refusal(`the page has no form with the fields ${Object.keys(this.login.fields).join(', ')}; ${seen}`);
    }
    const [base] = elementsOf(start.root, ['base']);
    const baseUrl = (base && createUrlResolver(start.url)(attributeOf(base, 'href') ?? '')) || start.url;
    const action = attributeOf(found.form, 'action');
    const target = (action && createUrlResolver(baseUrl)(action)) || start.url;
    const query = encodeForm(found.controls, this.login);
    const isPost = attributeOf(found.form, 'method')?.toLowerCase() === 'post';
    const end = isPost
      ? await this.open(target, { body: query, referrer: start.url })
      : await this.open(`${target.split('?', 1)[0]}?${query}`);
    if ('fault' in end) return end;
    const isAskedAgain = passwordsIn(findForm(end.root, this.login)?.controls ?? []) > 0;
    if (end.status >= 400 && end.status !== 404) return refusal(`the site answered the form with HTTP ${end.status}`);
    if (isAskedAgain) return refusal('the site showed the form again, so the name or password is probably wrong');
    return this.cookies.length > 0 ? { cookies: this.cookies } : refusal('the site set no cookie');
  }

  private async open(first: string, form?: { body: string; referrer: string }): Promise<Landing | Fault> {
    let [url, post] = [first, form];
    for (let hops = 0; hops <= MOST_HOPS; hops++) {
      if (!this.origins.includes(originOf(url))) {
        return refusal(`it leads to ${originOf(url)}, which is the origin of neither the credentials nor login.url`);
      }
      const headers: [string, string][] = [];
      const cookie = this.jar.header(url);
      if (cookie) headers.push(['Cookie', cookie]);
      if (post)
        headers.push(
          ['Content-Type', 'application/x-www-form-urlencoded'],
          ['Referer', post.referrer],
          ['Origin', originOf(post.referrer)],
        );
      const sending = post && { method: 'POST', body: Buffer.from(post.body) };
      const reply = await this.context.request(url, { ...sending, headers, isLogin: true });
      if (!reply.ok) return { fault: reply.cause.detail ?? reply.cause.reason, isPassing: true };
      const { status, headers: received } = reply.exchange;
      if (isPassing(status)) return { fault: `HTTP ${status}`, isPassing: true };
      this.keepCookies(url, received);
      const location = status >= 300 && status < 400 ? locationOf(received) : null;
      const next = location === null ? null : createUrlResolver(url)(location);
      if (next === null) {
        const charset = detectCharset(reply.body, headerValue(received, 'content-type'), { markup: true });
        return { url, status, root: parseDom(decodeText(reply.body, charset), 'html') };
      }
      if (status !== 307 && status !== 308) post = undefined;
      url = next;
    }
    return refusal('it redirects in a loop');
  }

  private keepCookies(url: string, headers: HeaderList): void {
    const lines = headerValues(headers, 'set-cookie');
    this.jar.store(url, lines);
    for (const line of lines) this.cookies.push({ url, line });
  }
}
