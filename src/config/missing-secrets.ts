// A command that names seeds goes on without the secrets of earlier ones, and what needs those waits.
import { originOf } from '../formats/url/fingerprint.js';
import { keysIn } from '../formats/url/query-secrets.js';
import type { Seed } from '../model/seed.js';
import type { Credential, SettingsInput } from './schema.js';
import { unsetVariables } from './secrets.js';

/**
 * An origin that the command does not name is left with a bare entry, and a value of another seed's query is left
 * empty. What the command gives or needs itself stays, and so is an error if it is missing.
 */
export function withoutMissing(
  credentials: readonly Credential[],
  { credentials: given = [] }: SettingsInput,
  seeds: readonly Seed[],
  warn: (message: string) => void,
): Credential[] {
  if (unsetVariables(credentials).length === 0) return [...credentials];
  const named = new Set(seeds.map(({ url }) => originOf(url)));
  const needed = new Set(seeds.flatMap(({ url }) => keysIn(url).map((key) => `${originOf(url)} ${key}`)));
  return credentials.map((entry) => {
    const { origin } = new URL(entry.origin);
    const variables = unsetVariables(entry);
    const own = given.find((other) => other.origin === entry.origin);
    if (variables.length === 0 || unsetVariables(own).length > 0) return entry;
    const missing = Object.entries(entry.query ?? {}).filter(([, value]) => unsetVariables(value).length > 0);
    const query = { ...entry.query, ...Object.fromEntries(missing.map(([key]) => [key, ''])) };
    const isNeeded = missing.some(([key]) => needed.has(`${origin} ${key}`));
    if (named.has(origin) && (isNeeded || unsetVariables({ ...entry, query }).length > 0)) return entry;
    warn(
      `The URLs of ${origin} that need an earlier secret wait. To crawl them, set ${variables.slice(0, 5).join(', ')}.`,
    );
    return named.has(origin) || own ? { ...entry, query } : { origin };
  });
}

/** For the entries that `withoutMissing` gives. */
export function lacksSecret(entry: Credential, url: string): boolean {
  return Object.keys(entry).length === 1 || keysIn(url).some((key) => entry.query?.[key] === '');
}
