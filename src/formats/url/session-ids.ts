/** One scan that nearly every URL fails. */
const MAY_HAVE_SESSION = /(?:sid|sess(?:ion|id)?|session[_-]?id|cftoken|zenid)=|aspsessionid|\/\([a-z]\(/i;

/** Names that only a server's session machinery uses. */
const SESSION_NAME = /^(?:jsessionid|phpsessid|aspsessionid[a-z]*|asp\.net_sessionid|cftoken|oscsid|zenid)$/i;
/** Names that may as well identify a story, a shop or a conference session. */
const AMBIGUOUS_NAME = /^(?:_|bv_)?(?:sid|sess|sessid|session|session[_-]?id)$/i;

const PATH_PARAMETER = /;([\w.-]+)=([^;/]*)/g;
/** ASP.NET's cookieless folder, in which `S` is the session, `A` the anonymous user and `F` the log-in ticket. */
const COOKIELESS_FOLDER = /\/\((?:[AFSX]\([\w-]+\))+\)(?=\/|$)/;

/** Removes session ids from an absolute URL. The rest keeps its spelling. */
export function stripSessionIds(url: string): string {
  if (!MAY_HAVE_SESSION.test(url)) return url;
  const [, path = '', query, fragment = ''] = /^([^?#]*)(?:\?([^#]*))?(#.*)?$/s.exec(url) ?? [];
  const cleanPath = withoutPathParameters(path).replace(COOKIELESS_FOLDER, (folder, at: number, whole: string) =>
    at + folder.length === whole.length ? '/' : '',
  );
  return cleanPath + (query === undefined ? '' : cleanQuery(query)) + fragment;
}

function withoutPathParameters(text: string): string {
  return text.replace(PATH_PARAMETER, (parameter, name: string, value: string) =>
    isSessionId(name, value) ? '' : parameter,
  );
}

/** With its `?`, unless nothing is left. */
function cleanQuery(query: string): string {
  // ColdFusion's CFID is a small number, and a session id only beside a CFTOKEN.
  const isColdFusion = /(?:^|[&;])cftoken=/i.test(query);
  const pieces = `&${query}`.match(/[&;][^&;]*/g) ?? [];
  const kept = pieces.filter((piece) => {
    const [, name = '', value = ''] = /^.([^=]*)=(.*)$/s.exec(piece) ?? [];
    return !isSessionId(name, value) && !(isColdFusion && name.toLowerCase() === 'cfid');
  });
  return kept.length === 0 ? '' : `?${kept.join('').slice(1)}`;
}

function isSessionId(name: string, value: string): boolean {
  return SESSION_NAME.test(name) || (AMBIGUOUS_NAME.test(name) && looksRandom(value));
}

/** Long, and switching between letters and digits more often than a slug, a date or a product code does. */
function looksRandom(value: string): boolean {
  if (value.length < 12 || !/^[\w%.,+=*!~-]+$/.test(value)) return false;
  if (/^[\da-f-]+$/i.test(value)) return /[a-f]/i.test(value) && /\d/.test(value);
  const switches = value.match(/\d(?=[a-z])|[a-z](?=\d)/gi)?.length ?? 0;
  return switches >= 4 || /^(?=.*\d[a-z])[a-z\d]{20,}$/i.test(value);
}
