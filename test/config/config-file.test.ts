// biome-ignore-all lint/suspicious/noTemplateCurlyInString: settings refer to the environment in this way
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readConfigFile } from '../../src/config/config-file.js';
import { mergeSettings } from '../../src/config/merge.js';
import { resolveSettings } from '../../src/config/resolve.js';
import { withoutSecrets, withSecrets } from '../../src/config/secrets.js';
import { readTextFile } from '../../src/config/text-file.js';
import { loadCookieFile } from '../../src/net/http/cookie-file.js';
import { CookieJar } from '../../src/net/http/cookies.js';
import { scratch } from '../support/cli.js';

function saved(content: string | Uint8Array, name = 'dragline.yaml') {
  const path = join(scratch(), name);
  writeFileSync(path, content);
  return path;
}
const read = (content: string | Uint8Array) => readConfigFile(saved(content));

const SETTINGS = { seeds: ['https://example.com//é/*/'], delay: 2, robots: false, index: { maxAnchors: 5 } };
const YAML = 'seeds:\n  - https://example.com//é/*/\ndelay: 2\nrobots: false\nindex:\n  maxAnchors: 5\n';

const SAVINGS: Record<string, (text: string) => string | Uint8Array> = {
  'as it is': (text) => text,
  'with a byte-order mark and CRLF': (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
  'with CR': (text) => text.replaceAll('\n', '\r'),
  'in UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'in big-endian UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  'with blank rows and trailing space': (text) => `\n\t\n${text.replaceAll('\n', ' \n \t\n')}`,
};

describe.each(Object.entries(SAVINGS))('a file saved %s', (_, save) => {
  test.each([YAML, JSON.stringify(SETTINGS, null, '\t')])('gives the same settings', async (text) => {
    expect(await read(save(text))).toEqual(SETTINGS);
  });

  test.each([
    '# Netscape HTTP Cookie File\n.example.com\tTRUE\t/\tTRUE\t0\tid\t42\n',
    JSON.stringify([{ domain: '.example.com', name: 'id', value: '42', expirationDate: 4e9 + 0.5 }], null, 1),
    JSON.stringify({ cookies: [{ domain: 'www.example.com', name: 'id', value: '42', expires: -1, secure: true }] }),
  ])('gives the same cookies', (text) => {
    const jar = new CookieJar();
    for (const { url, line } of loadCookieFile(readTextFile(saved(save(text)), 'file'), 'file')) jar.store(url, [line]);
    expect(jar.header('https://www.example.com/')).toBe('id=42');
  });
});

test('a byte that is not UTF-8 is refused in a value, and passed over in a comment', async () => {
  await expect(read(Buffer.from(YAML, 'latin1'))).rejects.toThrow(/dragline.yaml:2: this line holds a byte/);
  expect(await read(Buffer.from('# café\ndelay: 2', 'latin1'))).toEqual({ delay: 2 });
});

test.each([
  ['comments', `---\n# Ours\n${YAML}# exclude:\n`],
  ['a trailing comma in JSON', JSON.stringify(SETTINGS).replace(/}$/, ', }')],
  ['a reference to the schema', JSON.stringify({ $schema: 'schema.json', ...SETTINGS })],
])('%s change nothing', async (_, text) => expect(await read(text)).toEqual(SETTINGS));

test('a quoted password of digits keeps its spelling', async () => {
  const { credentials } = await read(
    'credentials:\n  - origin: https://example.com\n    username: "7"\n    password: "00420"',
  );
  expect(credentials).toEqual([{ origin: 'https://example.com', username: '7', password: '00420' }]);
});

test('paths are relative to the file', async () => {
  const path = saved('caFiles: [ca.pem]\nseedFile: lists/a.txt');
  const folder = dirname(path);
  expect(await readConfigFile(path)).toEqual({
    caFiles: [join(folder, 'ca.pem')],
    seedFile: join(folder, 'lists/a.txt'),
  });
});

const entry = (lines: string) =>
  `credentials:\n  - origin: https://example.com\n    ${lines.replaceAll('\n', '\n    ')}`;

test.each([
  ['delay: 1\nmax_pages: 5', ':2: unknown setting "max_pages". Did you mean "maxPages"?'],
  ['index:\n\n  metatag: [a]', ':3: unknown setting "index.metatag". Did you mean "metatags"?'],
  ['{\n\t"delay": 1,\n\t"timout": 5\n}', ':3: unknown setting "timout". Did you mean "timeout"?'],
  ['delay: 1\ndir: site', ':2: "dir" is not a setting. Leave it out of the file, and give `dir` directly.'],
  ['delay: 0,5', ':1: the setting delay is wrong: expected number'],
  ['\r\nscope: site', ':2: the setting scope is wrong: expected one of'],
  ['seeds: a.example b.example', ':1: the setting seeds is wrong: expected array'],
  ['delay: "2"', ':1: the setting delay is wrong: expected number, received string; write it like 2'],
  ['robots: no', ':1: the setting robots is wrong: expected boolean, received string; write true or false'],
  ['exclude: /old/', ':1: the setting exclude is wrong: expected array, received string; write a list'],
  ['delay: 1\nexclude:\n#  - old', ':2: the setting exclude is wrong: it has no value'],
  ['seeds:\n  - a.example\n  -', ':3: the setting seeds[1] is wrong: it has no value'],
  ['seeds:\n  - url: a.example\n    settings:\n      robots: no', ':4: the setting seeds[0].settings.robots is wrong'],
  [
    entry('username: a\npassword: 0042'),
    ':4: the setting credentials[0].password is wrong: expected string, received number; put it in quotes',
  ],
  [entry('username: a\npassword: #hunter2'), ':4: the setting credentials[0].password is wrong: it has no value'],
  ['delay:\u00a02', ':1: this line holds a no-break space'],
  ['index:\n\u00a0\u00a0domain: true', ':2: this line holds a no-break space'],
  ['// Ours\n{ "delay": 2 }', ':1: a comment starts with #'],
  ['{ "exclude": [\n//"old",\n"new"] }', ':2: a comment starts with #'],
  ['```yaml\ndelay: 2\n```', ':1: this is a Markdown fence'],
  ['delay: 1\ndelay: 2', ':2: this setting is given twice'],
  ['index:\n\tdomain: true', ':2: Tabs are not allowed'],
  ['delay: 1\n---\ndelay: 2', ':2: a second document'],
  ['seedFile: "C:\\seeds.txt"', ':1: a backslash in double quotes'],
  ['contact: “me”', ':1: these are typographic quotes'],
  ['exclude:\n  - *.pdf', ':2: a value that starts with * needs quotes'],
  ['credentials:\n  - origin: example.com\n    token: a', ':2: the setting credentials[0].origin is wrong'],
  [
    'credentials:\n  - origin: https://example.com/wiki\n    token: a',
    ':2: the setting credentials[0].origin is wrong',
  ],
  [entry(''), ':2: the setting credentials[0] is wrong: it names an origin, but nothing'],
  [entry('password: hunter2'), ':3: the setting credentials[0].password is wrong: it needs a username'],
  [entry('username: a\ntoken: hunter2'), ':4: the setting credentials[0].token is wrong'],
  [
    entry('headers:\n  X Key: hunter2'),
    ':4: the setting credentials[0].headers.X Key is wrong: that is no header name',
  ],
  [entry('login:\n  url: /login\n  fields: {}'), ':4: the setting credentials[0].login.url is wrong'],
  [entry('pasword: hunter2'), ':3: unknown setting "credentials[0].pasword". Did you mean "password"?'],
  [entry('token: !hunter2'), ':3: a value that starts with ! needs quotes'],
  [entry('token: *hunter2'), ':3: a value that starts with * needs quotes'],
  [entry('token: |hunter2'), ':3: '],
  [entry('token: "a"hunter2'), ':3: '],
])('%j is refused by line, and no secret is quoted', async (text, message) => {
  const error = await read(text).catch((thrown) => thrown);
  expect(error).toMatchObject({ name: 'UsageError', message: expect.stringContaining(`dragline.yaml${message}`) });
  expect(error.message).not.toContain('hunter2');
});

test('later layers win, and --fast yields to what is set beside it', () => {
  const merged = mergeSettings(
    { delay: 3, index: { domain: true } },
    { fast: true, hostConcurrency: 2, index: { maxAnchors: 1 } },
  );
  expect(resolveSettings(merged)).toMatchObject({
    delay: 0,
    hostConcurrency: 2,
    index: { domain: true, maxAnchors: 1 },
  });
});

describe('secrets', () => {
  const origin = 'https://example.com';

  test('that are written out are stored as references, and found again on resuming', () => {
    const login = { url: origin, fields: { pin: 'hunter2' } };
    const input = {
      proxy: 'http://me:hunter2@${HOST}:3128',
      solr: { url: 'http://me:hunter2@solr/a' },
      credentials: [{ origin, login }],
    };
    const stored = withoutSecrets(input);
    expect(JSON.stringify(stored)).not.toContain('hunter2');
    const env = {
      DRAGLINE_PROXY: 'http://p',
      DRAGLINE_SOLR_PASSWORD: 's',
      DRAGLINE_CREDENTIALS_0_LOGIN_FIELDS_PIN: '1',
    };
    expect(withSecrets(stored, env)).toMatchObject({
      solr: { password: 's' },
      credentials: [{ login: { fields: { pin: '1' } } }],
    });
  });

  test("do not include a log-in's user name", () => {
    const fields = { wpName: 'a', log: 'b', 'user[email]': 'c', 'user[password]': 'hunter2', login_answer: 'hunter2' };
    const [stored] = withoutSecrets({ credentials: [{ origin, login: { url: origin, fields } }] }).credentials;
    const isReference = expect.stringMatching(/^\$\{DRAGLINE_/);
    expect(stored.login.fields).toEqual({ ...fields, 'user[password]': isReference, login_answer: isReference });
  });

  test('that are references stay so, and a missing one is named', () => {
    const input = { proxy: 'http://me:${PASS}@proxy:3128', credentials: [{ origin, headers: { Key: 'Key ${KEY}' } }] };
    expect(withoutSecrets(input)).toEqual(input);
    expect(() => withSecrets(input, { PASS: 'a' })).toThrow(
      'credentials[0].headers.Key needs the environment variable KEY',
    );
  });
});
