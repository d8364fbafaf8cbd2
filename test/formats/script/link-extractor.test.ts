import { describe, expect, test, vi } from 'vitest';
import { jsLinkExtractor } from '../../../src/formats/script/link-extractor.js';
import { scriptTitle } from '../../../src/formats/script/script-title.js';
import { UsageError } from '../../../src/model/errors.js';

const SITE = 'http://example.com';
const script = (body, path = '/help/js/menu.js') => ({ url: SITE + path, contentType: 'text/javascript', body });
const page = (body) => ({ url: `${SITE}/help/page.html`, contentType: 'text/html', body });

function extract(options, document, warn = () => {}) {
  return jsLinkExtractor(options, { warn })
    .extract(document)
    .map(({ url }) => url.replace(SITE, ''));
}

const EMBEDDED = `<base href="/b/"><body onload="go('1.htm')" title="'no.htm'"><script>go('2.htm')</script>
  <a href="JavaScript:go('3.htm')">'no.htm'</a><a href="no.htm">x</a>`;

describe('auto', () => {
  test('is the default, and names the document as referrer', () => {
    expect(jsLinkExtractor().extract(script('x = ["a.html", "text/html"]'))).toEqual([
      { url: `${SITE}/help/js/a.html`, referrer: `${SITE}/help/js/menu.js`, metadata: {} },
    ]);
  });

  test('reads the three places in a page', () => {
    expect(extract({}, page(EMBEDDED))).toEqual(['/b/1.htm', '/b/2.htm', '/b/3.htm']);
  });

  test('reads JSON and unlabelled scripts, but no other type', () => {
    expect(extract({}, { ...script('{"url":"/a"}'), contentType: 'application/json' })).toEqual(['/a']);
    expect(extract({}, { ...script('x = "/a.html"'), contentType: undefined })).toEqual(['/a.html']);
    expect(extract({}, { ...script('x = "/a.html"'), contentType: 'text/css' })).toEqual([]);
  });

  test('decodes by the declared charset, else as UTF-8', () => {
    const koi8 = { ...script(Buffer.from('x="/\xc4.html"', 'latin1')), contentType: 'text/javascript; charset=koi8-r' };
    expect(extract({}, koi8)).toEqual([encodeURI('/д.html')]);
    expect(extract({}, script(Buffer.from('x="/д.html"')))).toEqual([encodeURI('/д.html')]);
  });
});

describe('ext-parse-js', () => {
  const ext = (options) => ({ mode: 'ext-parse-js', outlinkPattern: `go\\('([^']*)'\\)`, ...options });

  test.each([
    [undefined, '/MENU.JS?v=1#x', true],
    [undefined, '/view?file=a.js', true],
    [undefined, '/menu.json', false],
    ['.*/menu\\.js', '/MENU.JS', false],
    ['menu\\.js', '/menu.js', false],
  ])('the include pattern %s on %s: %s', (fileIncludePattern, path, isIncluded) => {
    expect(extract(ext({ fileIncludePattern }), script("go('/a')", path))).toEqual(isIncluded ? ['/a'] : []);
  });

  test('a page is searched only if its own URL is included', () => {
    expect(extract(ext(), page(EMBEDDED))).toEqual([]);
    expect(extract(ext({ fileIncludePattern: '.*' }), page(EMBEDDED))).toEqual(['/b/1.htm', '/b/2.htm', '/b/3.htm']);
  });

  test('candidates are tidied, resolved against the script and not repeated', () => {
    const candidates = [
      ' ../a?x=1&amp;y=2 ',
      '\\/b',
      '/./b',
      'WWW.example.org',
      '//example.org/c',
      'mailto:a@b',
      'http://[',
      '',
    ];
    expect(extract(ext(), script(candidates.map((candidate) => `go('${candidate}')`).join()))).toEqual([
      '/help/a?x=1&y=2',
      '/b',
      'http://www.example.org/',
      'http://example.org/c',
    ]);
  });

  test('with no group the whole match is the link, and anchors work by line', () => {
    expect(extract(ext({ outlinkPattern: '^/\\d+$' }), script('/1\n /2\n/3'))).toEqual(['/1', '/3']);
  });

  test('the absolute pattern says which links start with a host', () => {
    const found = extract(ext({ absoluteUrlPattern: 'files\\..*' }), script("go('files.example.org/a'); go('www.b')"));
    expect(found).toEqual(['http://files.example.org/a', '/help/js/www.b']);
  });

  test('the three faulty published values are read as they were meant, with one warning each', () => {
    const warn = vi.fn();
    const options = ext({
      fileIncludePattern: '*.js',
      absoluteUrlPattern: '^[http|https|www].*',
      outlinkPattern: '\\"([^\\"]*.[htm|html|pdf])\\"',
    });
    expect(extract(options, script('["Get started", "topics/a.htm", "_top"]'), warn)).toEqual([
      '/help/js/topics/a.htm',
    ]);
    expect(warn).toHaveBeenCalledTimes(3);
  });

  test('one runaway match is stopped, earlier links are kept, and the next text is still searched', () => {
    const warn = vi.fn();
    const options = ext({ fileIncludePattern: '.*', outlinkPattern: '/\\w+\\.htm|(?:a+)+b', timeLimitSeconds: 0.3 });
    const body = `<script>/one.htm ${'a'.repeat(64)} /lost.htm</script><script>/two.htm</script>`;
    expect(extract(options, page(body), warn)).toEqual(['/one.htm', '/two.htm']);
    expect(warn.mock.calls).toEqual([[expect.stringContaining('/help/page.html was stopped after 0.3 s')]]);
  });

  test.each([
    [{ fileIncludePattern: '*.htm' }, 'ext.js.file.include.pattern'],
    [{ outlinkPattern: '(' }, 'ext.js.extract.outlink.pattern'],
    [{ absoluteUrlPattern: '[' }, 'absoluteUrlPattern'],
    [{ timeLimitSeconds: 0 }, 'timeLimitSeconds'],
    [{ mode: 'fast' }, 'mode must be one of'],
  ])('%j is refused by name', (options, name) => {
    expect(() => jsLinkExtractor(ext(options))).toThrow(UsageError);
    expect(() => jsLinkExtractor(ext(options))).toThrow(name);
  });
});

describe('parse-js', () => {
  const stock = { mode: 'parse-js', outlinkPattern: 'ignored' };

  test('takes any quoted run with an inner dot or slash', () => {
    const code = String.raw`f("/about", "dir/", 'text/css', "1.2", "a b.htm", "x.htm', "<a href=\"/w.htm\">")`;
    expect(extract(stock, script(code, '/s'))).toEqual(['/text/css', '/1.2', '/w.htm']);
  });

  test('searches every page', () => {
    expect(extract(stock, page(EMBEDDED))).toEqual(['/b/1.htm', '/b/2.htm', '/b/3.htm']);
  });

  test('a megabyte of backslashes does not stall it', () => {
    expect(extract(stock, script(`${'\\'.repeat(1_000_000)} "/a/b"`))).toEqual(['/a/b']);
  });
});

test.each([
  ['// Menu\nvar a;', '// Menu'],
  ['// Menu\r\nvar a;', '// Menu'],
  ['var a;', 'var a;'],
  ['\nvar a;', ''],
  ['x'.repeat(200), 'x'.repeat(80)],
  [`x${'😀'.repeat(100)}`, `x${'😀'.repeat(79)}`],
])('the title of %j', (text, title) => {
  expect(scriptTitle(text)).toBe(title);
});
