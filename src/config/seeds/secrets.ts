// Moves the secrets in seeds' queries to the setting `credentials`, which keeps them out of all that is stored.

import { originOf } from '../../formats/url/fingerprint.js';
import { withoutQuerySecrets } from '../../formats/url/query-secrets.js';
import type { Seed } from '../../model/seed.js';
import type { SettingsInput } from '../schema.js';

/** Leaves placeholders in `seeds`. A value takes the place of one that `input` has from an earlier run. */
export function takeQuerySecrets(seeds: Seed[], input: SettingsInput): void {
  const byOrigin = new Map<string, Map<string, string>>();
  for (const seed of seeds) {
    const origin = originOf(seed.url);
    const secrets = byOrigin.get(origin) ?? new Map();
    seed.url = withoutQuerySecrets(seed.url, secrets);
    if (secrets.size > 0) byOrigin.set(origin, secrets);
  }
  if (byOrigin.size === 0) return;
  const entries = [...(input.credentials ?? [])];
  const places = new Map(entries.map(({ origin }, i) => [new URL(origin).origin, i]));
  for (const [origin, secrets] of byOrigin) {
    const at = places.get(origin) ?? entries.length;
    entries[at] = { origin, ...entries[at], query: { ...entries[at]?.query, ...Object.fromEntries(secrets) } };
  }
  input.credentials = entries;
}
