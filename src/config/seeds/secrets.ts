// Moves the secrets in seeds' URLs to the setting `credentials`, which keeps them out of all that is stored.
import { hash, randomUUID } from 'node:crypto';
import { unescape as percentDecode } from 'node:querystring';
import { originOf } from '../../formats/url/fingerprint.js';
import { withoutQuerySecrets } from '../../formats/url/query-secrets.js';
import type { Seed } from '../../model/seed.js';
import type { Credential, SettingsInput } from '../schema.js';
import { userInfoOf, withoutUserInfo } from '../secrets.js';

/** The name in `meta` of the `SecretKeys`. */
export const SECRET_KEYS = 'secret-keys';

/** What lets a later command know a secret again. */
export interface SecretKeys {
  salt: string;
  /** By origin, and by the salted hash of a parameter, its key in `credentials[].query`. */
  keys: Record<string, Record<string, string>>;
}

/** Also those of a URL that stands in another's query. */
const PARAMETER = /(?<=[?&;])[^?&;=]+=[^?&;#]+/g;

/** Gives each value of an origin a placeholder of its own, for the life of the crawl. */
export class SeedSecrets {
  readonly known: SecretKeys;
  /** The origins and the decoded parameters that no earlier command has given. */
  readonly fresh = { origins: new Set<string>(), parameters: new Set<string>() };
  private readonly taken = new Set<string>();
  private readonly counts = new Map<string, number>();

  constructor(stored: SecretKeys | undefined, { credentials = [] }: Pick<SettingsInput, 'credentials'>) {
    this.known = stored ?? { salt: randomUUID(), keys: {} };
    for (const [origin, keys] of Object.entries(this.known.keys))
      for (const key of Object.values(keys)) this.taken.add(`${origin} ${key}`);
    // The user's own keys. One that a seed gave has no hash if its command was killed early, and is free again.
    for (const { origin, query = {} } of credentials) {
      for (const [key, value] of Object.entries(query))
        if (!/^\$\{DRAGLINE_CREDENTIALS_/.test(value)) this.taken.add(`${new URL(origin).origin} ${key}`);
    }
  }

  /** Leaves placeholders in a seed's URL, and puts their values in `query`. */
  hide(url: string, query: Record<string, string> = {}): string {
    return withoutQuerySecrets(url, (name, value) => {
      const key = this.keyOf(originOf(url), name, value);
      query[key] = value;
      return key;
    });
  }

  /** Moves the secrets of `seeds` to `input`: those in queries, and those of https://name:password@host/. */
  take(seeds: Seed[], input: SettingsInput): void {
    const entries = [...(input.credentials ?? [])];
    const places = new Map(entries.map(({ origin }, i) => [new URL(origin).origin, i]));
    const entryOf = (origin: string): Credential => {
      const at = places.get(origin) ?? entries.length;
      places.set(origin, at);
      entries[at] = { origin, ...entries[at] };
      return entries[at];
    };
    for (const seed of seeds) {
      const url = seed.url.includes('@') ? new URL(seed.url) : null;
      if (!url?.username) continue;
      delete Object.assign(entryOf(url.origin), userInfoOf(url)).token;
      seed.url = withoutUserInfo(url);
    }
    const queries = new Map<string, Record<string, string>>();
    for (const seed of seeds) {
      const origin = originOf(seed.url);
      const query = queries.get(origin) ?? {};
      const hidden = this.hide(seed.url, query);
      if (hidden !== seed.url) queries.set(origin, query);
      seed.url = hidden;
    }
    for (const [origin, query] of queries) {
      const entry = entryOf(origin);
      entry.query = { ...entry.query, ...query };
    }
    if (entries.length > 0) input.credentials = entries;
  }

  /** Whether a URL spells out a fresh secret. On another site, a short value may be a coincidence. */
  showsFresh(url: string): boolean {
    const isOwn = this.fresh.origins.has(originOf(url));
    const parameters = percentDecode(url).match(PARAMETER) ?? [];
    return parameters.some((text) => this.fresh.parameters.has(text) && (isOwn || /=.{12}/.test(text)));
  }

  private keyOf(origin: string, name: string, value: string): string {
    const parameter = percentDecode(`${name}=${value}`);
    const digest = hash('sha256', this.known.salt + parameter, 'base64url');
    this.known.keys[origin] ??= {};
    const keys = this.known.keys[origin];
    if (keys[digest]) return keys[digest];
    let n = this.counts.get(`${origin} ${name}`) ?? 1;
    const key = (): string => (n === 1 ? name : `${name}.${n}`);
    while (this.taken.has(`${origin} ${key()}`)) n++;
    this.counts.set(`${origin} ${name}`, n + 1);
    this.fresh.origins.add(origin);
    this.fresh.parameters.add(parameter);
    keys[digest] = key();
    return key();
  }
}
