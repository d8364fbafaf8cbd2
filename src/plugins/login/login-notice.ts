// Knows the page that stands in for another and only says to log in, with a link in place of a form.
import type { HtmlScan } from '../../formats/html/scan.js';
import { targetOf } from '../../formats/url/shape.js';
import { isLoginText, isLoginUrl, isLogoutUrl } from '../../storage/policy/login-page.js';

type Notice = Pick<HtmlScan, 'title' | 'headings' | 'text' | 'links' | 'scripts'>;

/** Characters of text: a sentence or two, and those in a site's template. */
const BARE = 300;
const BRIEF = 3000;
/** Outside its links, a notice in a template has no more than this. */
const OWN_WORDS = { characters: 700, sentences: 5 };
const LOG_IN = '(?:log|sign)(?:ged|ed)?[- ]?[io]n';
const HEADLINE = new RegExp(
  `^(?:error:? )?(?:(?:${LOG_IN}|authentication|authori[sz]ation) (?:is )?(?:required|needed)|please ${LOG_IN}|(?:you are )?not ${LOG_IN}|you (?:must|need to|have to) (?:be )?${LOG_IN}|${LOG_IN}(?= to (?:continue|view))|(?:your )?session (?:has )?(?:expired|timed out|ended|timeout)|anmeldung erforderlich|nicht angemeldet|sitzung abgelaufen|(?:connexion|authentification) (?:requise|nécessaire)|session expirée|inicio de sesión (?:requerido|necesario)|accesso richiesto|(?:aanmelden|inloggen) (?:vereist|verplicht))(?: first| again| to (?:continue|view [a-z ]{1,20}))?[.!]?$`,
  'i',
);
/** Also the name of articles about errors, so it counts only together with a demand. */
const REFUSAL = /^(?:(?:access|permission) (?:denied|error)|unauthori[sz]ed|forbidden|restricted|members only|error)$/i;
/** Not "log in to comment", which stands below real pages. */
const DEMAND = new RegExp(
  `\\b${LOG_IN} (?:again |first )?to (?:continue|(?:view|see|read|access) (?:this|other|the) (?:page|content|site|wiki))|\\byour session (?:has )?(?:expired|timed out|ended)`,
  'i',
);

/** In any language and skin, MediaWiki shows a visitor Special:Badtitle in place of a page that it may not read. */
function isMediaWikiNotice({ scripts }: Notice): boolean {
  const code = scripts[0]?.code ?? '';
  return code.includes('"wgCanonicalSpecialPageName":"Badtitle"') && code.includes('"wgUserName":null');
}

const lettersOf = (text: string): string => text.toLowerCase().replace(/%20|[^a-z]/g, '');

function saysToLogIn(url: string, { title, headings, text }: Notice): boolean {
  const names = [...title.split(/ [-–—|·:»]+ |: /), headings[0] ?? ''];
  const headline = names.find((name) => HEADLINE.test(name));
  // An article about the message has it in its address.
  if (headline) return !lettersOf(targetOf(url)).includes(lettersOf(headline));
  return (text.length <= BARE || names.some((name) => REFUSAL.test(name))) && DEMAND.test(text);
}

function isArticle({ text, links }: Notice): boolean {
  const unlinked = links.reduce((rest, link) => rest - link.text.length - 1, text.length);
  return unlinked > OWN_WORDS.characters || (text.match(/\p{L}[.!?](?!\S)/gu)?.length ?? 0) > OWN_WORDS.sentences;
}

/** A visitor sees a link to log in on every page, also on an article about the message. A member sees it on none. */
export function isLoginNotice(url: string, page: Notice, hasCredentials: boolean): boolean {
  if (isMediaWikiNotice(page)) return true;
  if (page.text.length > BRIEF || !saysToLogIn(url, page) || (!hasCredentials && isArticle(page))) return false;
  const links = page.links.map(({ href, text }) => ({ target: URL.parse(href, url)?.href ?? url, text }));
  return links.some(({ target, text }) => !isLogoutUrl(target) && (isLoginUrl(target) || isLoginText(text)));
}
