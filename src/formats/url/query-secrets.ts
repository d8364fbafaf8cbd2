// Secrets in a URL's query. A crawl knows such a URL by a placeholder, and fills that in only on the wire.

export const PLACEHOLDER = 'REDACTED';
/** An origin's second value for one name is `REDACTED.2`, and has the key `name.2`. */
const IS_PLACEHOLDER = new RegExp(`^${PLACEHOLDER}(\\.\\d+)?$`);
const PARAMETER = /(?<=^\?|&)([^&=#]+)=([^&#]+)/g;
const SECRET_NAME =
  /(?:token|secret|passw(?:or)?d|signature|credential|(?:api|access|auth|app|secret|private|subscription|license|rss|feed)[-_]?key)$|^(?:pwd|jwt|bearer|authorization)$/i;
const POSITION_NAME = /page|next|continu|cursor|sync|skip/i;
/** These also name records, as in ?key=OPS-12. */
const AMBIGUOUS_NAME = /^(?:key|auth|sig|pass|pw|hmac)$/i;
const RANDOM = /^(?=.*\d)(?=.*[a-z]).{10,}$|^[A-Za-z]{20,}$|^\$\{\w+\}$/;

function isSecret(name: string, value: string): boolean {
  if (IS_PLACEHOLDER.test(value)) return false;
  return SECRET_NAME.test(name) ? !POSITION_NAME.test(name) : AMBIGUOUS_NAME.test(name) && RANDOM.test(value);
}

function rewriteQuery(url: string, rewrite: (name: string, value: string) => string): string {
  const at = url.indexOf('?');
  if (at < 0) return url;
  return url.slice(0, at) + url.slice(at).replace(PARAMETER, (_, name, value) => `${name}=${rewrite(name, value)}`);
}

/** The parameter that a key of `secrets` stands for, and its placeholder. */
export function parameterOf(key: string): { name: string; placeholder: string } {
  const suffix = /\.\d+$/.exec(key)?.[0] ?? '';
  return { name: key.slice(0, key.length - suffix.length), placeholder: PLACEHOLDER + suffix };
}

/** Puts placeholders in the URL, and their values in `secrets`, which holds those of one origin. */
export function withoutQuerySecrets(url: string, secrets = new Map<string, string>()): string {
  return rewriteQuery(url, (name, value) => {
    if (!isSecret(name, value)) return value;
    let key = name;
    for (let n = 2; (secrets.get(key) ?? value) !== value; n++) key = `${name}.${n}`;
    secrets.set(key, value);
    return parameterOf(key).placeholder;
  });
}

/** A secret goes only under its own name, so that no link can have a server pass it on in another parameter. */
export function withQuerySecrets(url: string, secrets: ReadonlyMap<string, string>): string {
  return rewriteQuery(url, (name, value) => {
    const placeholder = IS_PLACEHOLDER.exec(value);
    const secret = placeholder && secrets.get(name + (placeholder[1] ?? ''));
    return secret ? secret.trim().replace(/[&#]/g, encodeURIComponent) : value;
  });
}
