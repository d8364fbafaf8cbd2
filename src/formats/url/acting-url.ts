// Tells from its spelling whether a URL would do something to a site, rather than show a page of it.
import { unescape as percentDecode } from 'node:querystring';
import { PLACEHOLDER } from './query-secrets.js';
import { targetOf, withoutQuery } from './shape.js';

type Parameter = [name: string, value: string];

const wordSet = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/));

/** These hardly ever name a page. */
const VERBS = wordSet(`edit delete del destroy remove erase purge trash untrash undelete restore revert rollback undo
  approve unapprove reject unspam publish unpublish unarchive add create rename modify save submit duplicate clone
  activate deactivate enable disable uninstall unlock unprotect unblock unban suspend revoke assign unassign reopen
  subscribe unsubscribe unwatch unfollow unlike unstar unflag unpin upvote downvote toggle dismiss cancel impersonate`);
/** These are nouns or adjectives too, as in /watch/12 or ?archive=2024, so they count in fewer places. */
const WEAK_VERBS = wordSet(`new update change set reset clear empty move copy merge upload import install upgrade lock
  protect block ban spam hide archive close resolve complete accept decline confirm send resend reply vote like star
  flag pin watch follow mark join leave retry run start stop restart checkin checkout`);
const READING_VERBS = wordSet('view show list get display read search find browse download export print');
/** A verb and its object in one word, such as `markpatrolled` or `deletecomment`. */
const JOINED_VERB =
  /^(?:(?:un)?(?:delete|remove|approve|trash|create|toggle|publish|subscribe)(?![dsr]$|e[dr]|r?s$|ing)|edit(?!or|ion|ed|ing|s$)|mark(?!et|down|up|er|ing|s$)|(?:add|del|new|move|do)(?=post|reply|thread|topic|page|comment|user|item|file|entry|edit|delete))|^(?:mod|ve|form|bulk|quick)(?:edit|delete)$/;

const VERB_PARAMETER =
  /(?:^|[^a-z])(?:(?:ve|sub|fuse)?action\d?|do|act|op|operation|cmd|command|task|mode|func|function|method|sa|verb)\]?$/;
const ROUTE_PARAMETER = /^(?:q|r|route|path)$/;

const FORGERY_TOKEN =
  /[cx]srf|forgery|(?:^|[^a-z]|wp)nonce|^(?:sesskey|sectok|sesc|p_auth|_authenticator|my_post_key|(?:jenkins-)?crumb)$|^_*(?:authenticity|atl|form|security|request(?:verification)?|xf|edit|wpedit)[-_]?token$|^form_?key$|^_token$/;
/** Such a name may as well stand for a word, a coin or a key to a download. */
const POSSIBLE_TOKEN = /^(?:token|tok)$/;
const RANDOM = /^(?=.*\d)\S{8,}$|^\S{20,}$/;

const RECORD_ID = /^(?:\d+|(?=.*\d)[\da-f]{8,}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[A-Z][A-Z\d]+-\d+)$/;
/** As Rails and Discourse write it. Manuals number their chapters in the same way, with fewer digits. */
const ID_WITH_SLUG = /^[1-9]\d+-[a-z]/;
/** Letters among digits, as in a ULID or an invoice number, but not `sha256`, `python3` or `v1beta1`. */
const OPAQUE_ID = /^(?!v\d)(?=\w{7,}$).*(?:\d{4}|\d[A-Za-z]+\d|[a-z][A-Z].*\d[A-Za-z]|\d.*[a-z][A-Z])/;
/** What stands before a record's name, as in /users/alice. */
const COLLECTION = /^(?:[a-z_-]{2,}[^su]s|people|user|profile|account|member|group|project|post|item)$/;
const MANUAL =
  /^(?:docs?|documentation|manuals?|references?|guides?|tutorials?|how-?tos?|help|handbook|commands|cli|functions|methods|statements|examples|news|tags|categories)$/;
const FORMAT = /\.(?:json|xml|js|turbo_stream)$/;
const YEAR = /^(?:19|20)\d\d$/;
const ENDS_IN_DATE = /\/(?:19|20)\d\d\/(?:0[1-9]|1[0-2])(?:\/[0-3]\d)?$/;
const PROGRAM = /\.(?:php|aspx?|ashx|jspa?|action|do|cgi|pl|cfm)$/i;
const FILE = /\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|txt|csv|zip|png|jpe?g|gif|svg|webp|css|m?js)$/i;

const CONSOLES = [
  /\/(?:wp-admin|phpmyadmin|admincp|modcp|umbraco)(?:\/|$)/,
  // Django, Drupal, GitLab, Redmine and Trac. A manual's chapter of that name has files.
  /^(?:\/index\.php)?\/admin(?:\/|$)(?!.*\.(?:html?|md|pdf|docx?)$)/,
  // Joomla, TYPO3, Moodle, phpBB, Confluence and Jira, wherever they are installed.
  /\/(?:admin|adm|administrator|typo3)\/.*\.(?:php|action|jspa?|aspx)$|^\/(?:administrator|typo3)\/?$/,
  /\/(?:admin|mcp|ucp|posting)\.php$/,
  // GitLab, the wikis of GitHub and Gitea, Drupal, XWiki and Foswiki, and Redmine: records with names for ids.
  /\/-\/(?:edit|new|ide|settings|profile|user_settings)(?:\/|$)|\/-\/\w+\/new$/,
  /\/_(?:edit|new|delete)(?:\/|$)|\/node\/add(?:\/|$)/,
  /\/bin\/(?:edit|inline|save|delete|rename|rollback|cancel|lock|admin|manage|attach)\//,
  /\/projects\/[^/]+\/(?:settings|(?:issues|wiki)\/new|wiki\/[^/]+\/(?:edit|rename|protect|destroy))(?:\/|$)/,
];
const MEDIAWIKI_TOOL =
  /(?:^|\/)Special:(?:MovePage|Block|Unblock|Undelete|Upload|Import|Preferences|UserRights|CreateAccount|Edit\w+|Change\w+|Reset\w+|PasswordReset|ConfirmEmail|RevisionDelete|Nuke)(?:\/|$)/i;

/** In lower case. Capitals divide words too. */
const wordsOf = (text: string): string[] =>
  text
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .match(/[a-z]+/g) ?? [];

const isVerb = (word: string): boolean => VERBS.has(word) || JOINED_VERB.test(word);

/** For what can only be the name of a command, such as `trash`, `post.edit` or `DeleteIssue`. */
function isCommand(name: string): boolean {
  const words = wordsOf(name);
  return !READING_VERBS.has(words[0] ?? '') && words.some(isVerb);
}

function isVerbValue(value: string): boolean {
  const words = wordsOf(value);
  return isCommand(value) || (WEAK_VERBS.has(words[0] ?? '') && !words.some((word) => READING_VERBS.has(word)));
}

function isToken([name, value]: Parameter, path: string): boolean {
  if (value === '') return false;
  if (FORGERY_TOKEN.test(name)) return true;
  if (POSSIBLE_TOKEN.test(name)) return RANDOM.test(value) && !value.startsWith(PLACEHOLDER) && !FILE.test(path);
  // Joomla's token is the name, and phpBB's has eight digits.
  if (/^[\da-f]{32}$/.test(name)) return value === '1';
  return name === 'hash' && /^[\da-f]{8}$/.test(value) && /\/(?:index|view\w+)\.php$/.test(path);
}

function parameterAction(parameter: Parameter, path: string): string | null {
  const [name, value] = parameter;
  if (isToken(parameter, path)) return 'it carries an anti-forgery token';
  const isVerbParameter = VERB_PARAMETER.test(name);
  if ((isVerbParameter && /^admin$/i.test(value)) || (name === 'title' && MEDIAWIKI_TOOL.test(value)))
    return "it leads into the site's console";
  if (isVerbParameter && isVerbValue(value)) return `it has ${name}=${value.slice(0, 40)}`;
  const [first = ''] = wordsOf(name);
  // As in ?delete=12 or ?add-to-cart=7, but not ?edit=0 or ?disable_sidebar=1.
  const isSwitch = first !== name && /^(?:1|on|true)?$/.test(value);
  if (VERBS.has(first) && !isSwitch && /^(?:[1-9]\d*|on|true)?$/.test(value) && !/date|time|year|by$/.test(name))
    return `it has the parameter ${name.slice(0, 40)}`;
  return null;
}

/** A manual's chapters are laid out like records with names, so only a plain verb at the very end counts. */
function followsName(segments: readonly string[], at: number): boolean {
  if (at !== segments.length - 1 || !VERBS.has(segments[at]?.replace(FORMAT, '') ?? '')) return false;
  return COLLECTION.test(segments[at - 2] ?? '') && !segments.some((segment) => MANUAL.test(segment.toLowerCase()));
}

function followsRecord(segments: readonly string[], at: number): boolean {
  const [before = '', segment = ''] = [segments[at - 1], segments[at]?.replace(FORMAT, '').replace(PROGRAM, '')];
  if (![RECORD_ID, ID_WITH_SLUG, OPAQUE_ID].some((id) => id.test(before))) return followsName(segments, at);
  if (ENDS_IN_DATE.test(segments.slice(0, at).join('/'))) return false;
  const word = segment.toLowerCase();
  // Hyphens join the words of an article's name, and underscores those of a command.
  if (/^[a-z]+_[a-z]+$/.test(segment) && isCommand(segment)) return true;
  if (/^mark[-_](?:as[-_])?(?:un)?(?:read|done|spam)$/.test(word)) return true;
  return VERBS.has(word) || (WEAK_VERBS.has(word) && !YEAR.test(before) && !segments[at + 1]);
}

function pathAction(path: string, parameters: readonly Parameter[]): string | null {
  const lowered = path.toLowerCase();
  if (CONSOLES.some((pattern) => pattern.test(lowered)) || MEDIAWIKI_TOOL.test(path))
    return "it leads into the site's console";
  const segments = path.replace(/\/$/, '').split('/');
  const namesRecord = parameters.some(([name, value]) => /id$/.test(name) && value !== '');
  const verb = segments.find((segment, at) => {
    const next = segments[at + 1];
    const precedesRecord = next === undefined ? namesRecord : RECORD_ID.test(next.replace(FORMAT, ''));
    return (precedesRecord && VERBS.has(segment.toLowerCase())) || followsRecord(segments, at);
  });
  if (verb) return `its path has "${verb}" beside a record's id`;
  const file = segments.at(-1) ?? '';
  const program = file.replace(PROGRAM, '');
  // A longer name is that of an article, such as how-to-delete.php.
  const isProgram = program !== file && parameters.length > 0 && program.split(/[-_]/).length <= 2;
  return isProgram && isCommand(program) ? `it calls ${file.slice(0, 40)}` : null;
}

function parametersOf(query: string): Parameter[] {
  return (query.match(/[^&;]+/g) ?? []).map((pair) => {
    const [name = '', value = ''] = pair.split('=', 2);
    return [percentDecode(name).toLowerCase(), percentDecode(value)];
  });
}

/** What gives it away, or null for a URL that reads like a page's. */
export function actionOf(url: string): string | null {
  const target = targetOf(url);
  const written = withoutQuery(target);
  const path = percentDecode(written.replace(/;[^/]*/g, ''));
  const parameters = parametersOf(target.slice(written.length + 1));
  for (const parameter of parameters) {
    const [name, value] = parameter;
    // Without URL rewriting, Drupal and Yii put the path in a parameter.
    const isRoute = ROUTE_PARAMETER.test(name) && value.includes('/') && /\/(?:index\.php)?$/.test(path);
    const action = isRoute ? pathAction(value.replace(/^\/?/, '/'), parameters) : parameterAction(parameter, path);
    if (action) return action;
  }
  return pathAction(path, parameters);
}
