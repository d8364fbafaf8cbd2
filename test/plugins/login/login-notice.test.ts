import { expect, test } from 'vitest';
import { scanHtml } from '../../../src/formats/html/scan.js';
import { isLoginNotice } from '../../../src/plugins/login/login-notice.js';
import { page } from '../../support/site.js';

const LINK = '<a href="/enter">Sign in</a>';
const MENU = 'Home Teams Projects '.repeat(30);
const wiki = (special: string, user: string) =>
  `<script>RLCONF={"wgCanonicalSpecialPageName":${special},"wgUserName":${user}}</script>`;
const judge = (path: string, html: string, hasCredentials = false) =>
  isLoginNotice(`https://example.com${path}`, scanHtml(Buffer.from(html)), hasCredentials);

test.each([
  page('Login required - Acme', `${MENU} ${LINK}`),
  page('Acme', `<h1>Your session has expired.</h1> ${MENU} <a href="/users/sign_in">Go on</a>`),
  page('Acme | Anmeldung erforderlich', '<a href="/konto">Anmelden</a>'),
  page('Acme', `You must be logged in to view this page. ${LINK}`),
  page('Access denied', `${MENU} Please ${LINK} to continue.`),
  page('ログインが必要です', MENU.repeat(9), wiki('"Badtitle"', 'null')),
])('notice %# asks for a log-in', (html) => expect(judge('/tea', html)).toBe(true));

test.each([
  ['/tea', page('Tea', `Steep for three minutes. Please ${LINK} to comment.`)],
  ['/help/1', page('How to log in', `Choose ${LINK} and type your name.`)],
  ['/errors/login-required', page('Login required', `This message means that you took too long. ${LINK}`)],
  ['/help/2', page('Permission denied', `Check the mode of your key file. ${LINK}`)],
  ['/help/3', page('Login required', 'This message means that you took too long. <a href="/logout">Leave</a>')],
  ['/help/4', page('Login required', `${MENU.repeat(9)} ${LINK}`)],
  ['/tea', page('Tea', MENU, wiki('false', 'null'))],
  ['/tea', page('Permission error', MENU, wiki('"Badtitle"', '"Ada"'))],
])('%s, case %#, is a page', (path, html) => expect(judge(path, html)).toBe(false));

test.each([
  page('Session expired', `<nav>${LINK}</nav>${'<p>Clear your cookies. Then raise the timeout.</p>'.repeat(4)}`),
  page('Authentication required', `<nav>${LINK}</nav>${'<li>Send a key with every call to the API'.repeat(40)}`),
])('text %# under the headline of a notice is an article, unless the crawl should be logged in', (html) => {
  expect([judge('/kb/17', html), judge('/kb/17', html, true)]).toEqual([false, true]);
});
