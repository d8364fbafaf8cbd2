import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { loadCookieFile } from '../../../src/net/http/cookie-file.js';
import { CookieJar } from '../../../src/net/http/cookies.js';

const SITE = 'https://www.example.com/';

describe('CookieJar', () => {
  it.each([
    [SITE, 'a=1', `${SITE}x`, 'https://sub.www.example.com/'],
    [SITE, 'a=1; Domain=.Example.com', 'http://shop.example.com/', 'https://notexample.com/'],
    [`${SITE}docs/page`, 'a=1', `${SITE}docs`, `${SITE}docs2`],
    [SITE, 'a=1; Secure', SITE, 'http://www.example.com/'],
    ['http://127.0.0.1:81/', 'a=1; Domain=127.0.0.1; Secure', 'http://127.0.0.1:82/', 'http://127.0.0.2/'],
    ['http://[::1]/', 'a=1', 'http://[::1]:81/', 'http://[::2]/'],
    ['http://localhost/', 'a=1; Domain=localhost', 'http://localhost/', 'http://a.localhost/'],
    ['http://wiki/', 'a=1; Domain=wiki', 'http://wiki/', 'http://other/'],
    ['http://a.site.test/', 'a=1; Domain=site.test', 'http://b.site.test/', 'http://other.test/'],
    ['http://a.firm.corp/', 'a=1; Domain=firm.corp', 'http://b.firm.corp/', 'http://other.corp/'],
  ])('from %s, sends %j to %s and not to %s', (source, line, yes, no) => {
    const jar = new CookieJar();
    jar.store(source, [line]);
    expect([jar.header(yes), jar.header(no)]).toEqual(['a=1', '']);
  });

  it.each([
    [SITE, 'a=1; Domain=example.org'],
    [SITE, 'a=1; Domain=com'],
    ['https://a.co.uk/', 'a=1; Domain=co.uk'],
    ['https://a.github.io/', 'a=1; Domain=github.io'],
    ['http://127.0.0.1/', 'a=1; Domain=0.0.1'],
    ['http://example.com/', 'a=1; Secure'],
    [SITE, '__Secure-a=1'],
    [SITE, '__Host-a=1; Secure; Path=/; Domain=example.com'],
    [SITE, 'a=b\x01c'],
    [SITE, `a=${'1'.repeat(4096)}`],
    [SITE, ''],
  ])('ignores cookie %#', (source, line) => {
    expect(new CookieJar().store(source, [line])).toBe(false);
  });

  it('says when the cookies to send have changed', () => {
    const jar = new CookieJar();
    const lines = ['a=1', 'a=1; Max-Age=60', 'a=2', 'a=; Max-Age=0', 'a=; Expires=Thu, 01 Jan 1970 00:00:00 GMT'];
    expect(lines.map((line) => jar.store(SITE, [line]))).toEqual([true, false, true, true, false]);
  });

  it('sends longer paths first, then older cookies, byte for byte', () => {
    const jar = new CookieJar();
    jar.store(SITE, ['a=0', 'b=voil\xc3\xa0', 'c="3"; Path=/x', 'a=1', 'flag']);
    expect(jar.header(`${SITE}x`)).toBe('c="3"; a=1; b=voil\xc3\xa0; flag');
  });

  it('lets cookies expire', () => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const jar = new CookieJar();
    jar.store(SITE, ['a=1; Max-Age=10', 'b=2; Max-Age=20', 'c=3']);
    vi.advanceTimersByTime(15_000);
    expect(jar.header(SITE)).toBe('b=2; c=3');
  });

  it('bounds the cookies of a domain by count and by size', () => {
    const jar = new CookieJar();
    jar.store(
      SITE,
      Array.from({ length: 200 }, (_, i) => `c${i}=1`),
    );
    expect(jar.header(SITE)).toMatch(/^c50=1; .*c199=1$/);
    jar.store(
      SITE,
      Array.from({ length: 20 }, (_, i) => `d${i}=${'1'.repeat(4000)}`),
    );
    expect(jar.header(SITE).split('; ')).toHaveLength(8);
  });

  it('forgets the domains used least recently', () => {
    const jar = new CookieJar();
    for (let i = 0; i <= 5000; i++) {
      jar.store(`http://h${i}.test/`, ['a=1']);
      jar.header('http://h0.test/');
    }
    expect([0, 1, 2].map((i) => jar.header(`http://h${i}.test/`))).toEqual(['a=1', '', 'a=1']);
  });
});

describe('loadCookieFile', () => {
  it('reads what browsers and editors save', () => {
    const rows = [
      '\ufeff# Netscape HTTP Cookie File',
      '',
      '.example.com\tTRUE\t/\tFALSE\t0\tshared\té',
      '#HttpOnly_www.example.com\tFALSE\t/\tTRUE\t13400000000000000\tsession\ta b',
      'www.example.com  FALSE  /  FALSE  0  empty',
      'www.example.com\tFALSE\t/\tFALSE\t1\texpired\tx',
    ];
    const jar = new CookieJar();
    for (const { url, line } of loadCookieFile(rows.join('\r\n'), 'cookies.txt')) jar.store(url, [line]);
    expect(jar.header(SITE)).toBe('session=a b; empty=; shared=\xc3\xa9');
    expect(jar.header('http://shop.example.com/')).toBe('shared=\xc3\xa9');
  });

  it.each([
    'id=hunter2',
    'a.test\tTRUE\t/\tFALSE\thunter2\tid\tx',
    'hunter2/x\tTRUE\t/\tFALSE\t0\tid\tx',
    'a.test\tTRUE\t/\tFALSE\t0\tid\thunter2; Domain=b.test',
  ])('names the line but no value of %j', (row) => {
    expect(() => loadCookieFile(`# comment\n${row}`, 'cookies.txt')).toThrow(/^cookies.txt, line 2: (?!.*hunter2)/);
  });
});
