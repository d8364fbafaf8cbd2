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
/** A bare `token` may name a coin or a word. One with digits, mixed case or great length does not. */
const RANDOM_TOKEN = /^(?=.*\d).{6}|[a-z][A-Z].*[A-Z]|^.{16}|^\$\{\w+\}$/;

function isSecret(name: string, value: string): boolean {
  if (IS_PLACEHOLDER.test(value)) return false;
  if (/^token$/i.test(name)) return RANDOM_TOKEN.test(value);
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

/** Puts in each secret's place the placeholder of the key that `keyOf` gives it. */
export function withoutQuerySecrets(url: string, keyOf = (name: string, _value: string): string => name): string {
  return rewriteQuery(url, (name, value) =>
    isSecret(name, value) ? parameterOf(keyOf(name, value)).placeholder : value,
  );
}

/** The keys of the placeholders in a URL. */
export function keysIn(url: string): string[] {
  return [...url.replace(/^[^?]*/, '').matchAll(PARAMETER)].flatMap(([, name, value = '']) =>
    IS_PLACEHOLDER.test(value) ? name + value.slice(PLACEHOLDER.length) : [],
  );
}

/** A secret goes only under its own name, so that no link can have a server pass it on in another parameter. */
export function withQuerySecrets(url: string, secrets: ReadonlyMap<string, string>): string {
  return rewriteQuery(url, (name, value) => {
    const placeholder = IS_PLACEHOLDER.exec(value);
    const secret = placeholder && secrets.get(name + (placeholder[1] ?? ''));
    return secret ? secret.trim().replace(/[&#]/g, encodeURIComponent) : value;
  });
}
