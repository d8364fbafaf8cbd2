import { expect, test } from 'vitest';
import { SeedSecrets } from '../../../src/config/seeds/secrets.js';
import { withoutQuerySecrets, withQuerySecrets } from '../../../src/formats/url/query-secrets.js';
import { parseSeedUrl } from '../../../src/formats/url/seed-url.js';

test('secrets are told from other parameters', () => {
  const secret =
    'access_token=a apiKey=a private_token=a password=a X-Amz-Signature=a client_secret=a key=AIza9x8y7z6w token=AAAA1111 token=xKqPzt';
  for (const pair of secret.split(' '))
    expect(withoutQuerySecrets(`/?a=1&${pair}&b=2`)).toBe(`/?a=1&${pair.split('=')[0]}=REDACTED&b=2`);
  const plain =
    '/token=a?key=OPS-12&pageToken=abc123&author=ada&keyword=tea&token=&token=bitcoin&token=ETH&secret=REDACTED';
  expect(withoutQuerySecrets(plain)).toBe(plain);
});

test('each value has a placeholder of its own, which is filled in under its name alone', () => {
  const at = (path: string) => `https://example.com${path}`;
  const urls = ['/?token=first1', '/?token=t%2Bwo', '/b?token=first1'].map(at);
  const query = {};
  const { known } = new SeedSecrets(undefined, {});
  const hidden = urls.map((url) => new SeedSecrets(known, {}).hide(url, query));
  expect(hidden).toEqual(['/?token=REDACTED', '/?token=REDACTED.2', '/b?token=REDACTED'].map(at));
  const secrets = new Map<string, string>(Object.entries(query));
  expect(hidden.map((url) => withQuerySecrets(url, secrets))).toEqual(urls);
  const passedOn = '/go?to=https://other.example/?token=REDACTED&x=REDACTED';
  expect(withQuerySecrets(passedOn, secrets)).toBe(passedOn);
});

test.each([
  'ada:hunter2@example.com/',
  'ada_1:hunter2@example.com',
  'ada@example.com:hunter2@example.com/',
  'ada:a@b/c:hunter2?@example.com/',
  '//ada:hunter2@exa mple.com/',
  'https://ada:hunter2/@example.com/',
  'ftp://ada:hunter2@example.com/',
  'htps://example.com/?access_token=hunter2',
])('the error for %s shows no secret', (seed) => {
  expect(() => parseSeedUrl(seed)).toThrow(/^the seed (?!.*hunter2).*mple\.com/);
});
