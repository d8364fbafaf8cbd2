// Tells a log-in page from the page that was asked for.
import type { Settings } from '../../config/schema.js';
import { originOf } from '../../formats/url/fingerprint.js';
import { targetOf, withoutQuery } from '../../formats/url/shape.js';
import type { Cause } from '../../model/records.js';

const LOGIN_PATH =
  /\/(?:[a-z]+[-_])?(?:(?:user|service|do)?log[-_]?[io]n|sign[-_]?in|anmelden|connexion|sessions?\/new)(?:\.\w+|\/)?(?:;[^/]*)?$|[?&](?:action|do|title)=(?:special(?::|%3a)user)?login\b/i;
/** Single sign-on: OAuth, SAML and CAS. */
const IDENTITY_PROVIDER = /[?&](?:SAMLRequest|redirect_uri)=|\/(?:sso|auth|authenticate)\/?\?/i;
const WAY_BACK = /[?&](?:next|return\w*|redirect\w*|dest\w*|continue|from|service|back\w*|came_from)=/i;
const LOGOUT_PATH =
  /[/=:?&](?:[a-z]+[-_.])?(?:user|do)?(?:log[-_]?(?:out|off)|sign[-_]?(?:out|off)|abmelden|d[eé]connexion)(?:\.(?!html?\b)\w+)?(?:$|[/?&;=])/i;
const LOGOUT_TEXT = /^\W*(?:log ?(?:out|off)|sign ?(?:out|off)|abmelden|(?:se )?déconne\w+|cerrar sesión)(?:\W*$| \()/i;
const LOGIN_WORDS =
  /\b(?:(?:log|sign)[- ]?[io]n\b|anmeld|connexion|iniciar sesi|authenticat|session (?:has )?expired)/i;
const PASSWORD_INPUT = /<input\s[^<>]{0,500}?\btype\s*=\s*["']?password/gi;
/** Characters of text: a form and little else, or a form in a site's template. */
const BARE = 120;
const BRIEF = 1500;

export const AT_LOGIN: Cause = { reason: 'login', detail: 'the site asked for a log-in' };

export function isLoginUrl(url: string): boolean {
  const target = targetOf(url);
  return LOGIN_PATH.test(withoutQuery(target)) || LOGIN_PATH.test(target.replace(/^[^?]*/, '').replaceAll('/', ' '));
}

export function redirectsToLogin(from: string, to: string, isTemporary: boolean): boolean {
  if (isLoginUrl(from)) return false;
  return isLoginUrl(to) ? isTemporary || WAY_BACK.test(to) : isTemporary && IDENTITY_PROVIDER.test(to);
}

export const isLogoutUrl = (url: string): boolean => LOGOUT_PATH.test(targetOf(url));
export const isLoginText = (text: string): boolean => LOGIN_WORDS.test(text);
export const isLogoutText = (text: string): boolean => LOGOUT_TEXT.test(text);

/** A form to choose a password has two such fields. */
const asksForPassword = (markup: string): boolean => markup.match(PASSWORD_INPUT)?.length === 1;

/** A page with a log-in box in its margin has a title, a heading or some text of its own. */
export function isLoginPage(page: { title: string; headings: string[]; text: string }, markup: () => string): boolean {
  const { title, headings, text } = page;
  if (text.length > BRIEF) return false;
  const name = headings.length === 1 && text.length <= BARE ? `${title} ${headings[0]}` : title;
  const isBare = text.length <= BARE && (title === '' || /\bplease (?:log|sign)/i.test(text));
  const [first = '', ...later] = headings;
  const hasOwnHeading = later.some((heading) => heading !== '' && title.includes(heading));
  const leads = LOGIN_WORDS.test(first) && text.startsWith(first) && text.length <= 3 * BARE && !hasOwnHeading;
  return (isBare || leads || LOGIN_WORDS.test(name)) && asksForPassword(markup());
}

export function loginWarning(url: string, { credentials }: Settings): string {
  const origin = originOf(url);
  const hasCredentials = credentials.some((entry) => new URL(entry.origin).origin === origin);
  const advice = hasCredentials
    ? 'Its credentials do not open them'
    : 'To crawl them, add it to the setting credentials';
  return `Pages of ${origin} lead to a log-in page, which is not indexed; stored pages are kept. ${advice}.`;
}
