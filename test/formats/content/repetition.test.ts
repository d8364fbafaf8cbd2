import fc from 'fast-check';
import { expect, test } from 'vitest';
import { extractContent } from '../../../src/formats/content/extract.js';
import { learnRepeated } from '../../../src/formats/content/repetition/learn.js';
import { scanHtml } from '../../../src/formats/html/scan.js';
import { propertyRuns } from '../../support/property.js';
import { randomOf } from '../../support/random.js';
import { page } from '../../support/site.js';

function prose(seed: number, count = 30) {
  const random = randomOf(seed + 1000);
  return Array.from({ length: count }, () => Array.from({ length: 6 }, () => 'adeiklmnorst'[random(12)]).join('')).join(
    ' ',
  );
}

const own = (n: number) => `<h1>Page ${n}</h1><p>${prose(n)}</p>`;
const LINKS = '<a href="/a">Tides</a> <a href="/b">Moorings</a> <a href="/c">Fees</a>';
const NOTICE = 'FRAME The harbour office is closed on Mondays, and opens at nine on every other day of the week.';
const STOCK = 'STOCK This function is safe to call from any thread, and leaves its arguments as they were.';

const scanOf = (body: string, n: number) => scanHtml(Buffer.from(page(`Page ${n}`, body)));
const learn = (bodies: string[]) =>
  learnRepeated(bodies.map((body, n) => ({ url: `http://example.com/${n}`, scan: scanOf(body, n), options: {} })));
const sampleOf = (bodyOf: (n: number) => string, count = 10) => Array.from({ length: count }, (_, n) => bodyOf(n));
const contentOf = (body: string, repeated) => extractContent(scanOf(body, 99), { repeated }).text;

const FRAMES: Record<string, (n: number) => string> = {
  'a column before': (n) => `<div><p>${NOTICE}</p>${LINKS}</div><div>${own(n)}</div>`,
  'a column after': (n) => `<div class="l">${own(n)}</div><div class="r"><h3>News</h3><p>${NOTICE}</p>${LINKS}</div>`,
  'a cell': (n) => `<table><tr><td>${NOTICE}<br>${LINKS}<td>${own(n)}</table>`,
  'a plain footer': (n) => `<div>${own(n)}</div><div>${NOTICE}</div>`,
  'a line before the title': (n) => `<p>${NOTICE}</p>${own(n)}`,
  'a copyright after flat text': (n) => `${own(n)}<hr><p>© 2020 FRAME Harbour Trust</p>`,
  'a section after main': (n) =>
    `<main>${own(n)}</main><section><h2>About us</h2>${`<p>${NOTICE}</p>`.repeat(6)}</section>`,
  'a banner in main': (n) => `<main><div class="x">${NOTICE}</div><article>${own(n)}</article></main>`,
  'the name of the site': (n) => `<div><h1>FRAME Harbour</h1></div><div><h2>Page ${n}</h2><p>${prose(n)}</p></div>`,
  'a bar that names its neighbours': (n) =>
    `<div>${own(n)}</div><table><tr><td><a href="/${n - 1}">Back</a><td><a href="/">Up</a><td><a href="/${n + 1}">On</a><tr><td>Page ${n - 1}<td>FRAME<td>Page ${n + 1}</table>`,
  'a disclaimer that outweighs the text': (n) =>
    `<div class="entry-content">${own(n)}</div><div class="y">${`<p>${NOTICE}</p>`.repeat(12)}</div>`,
  'one beneath a wrapper with the number of its page': (n) =>
    `<div class="node-${n}"><div class="row"><div class="x">${NOTICE}</div><div>${own(n)}</div></div></div>`,
};

test.each(Object.entries(FRAMES))('%s is frame on a page that was not in the sample', (_, bodyOf) => {
  expect(contentOf(bodyOf(50), [])).toContain('FRAME');
  expect(contentOf(bodyOf(50), learn(sampleOf(bodyOf)))).toBe(`Page 50\n${prose(50)}`);
});

test("a column of links loses the site's part of it, where the page's own follows", () => {
  const entries = (n: number) =>
    [1, 2, 3, 4, 5, 6].map((i) => `<li><a href="/${n}/${i}">${prose(9 * n + i, 9)}</a> ${prose(i - n, 4)}`);
  const bodyOf = (n: number) =>
    `<h1>Page ${n}</h1><div><div class="a"><div class="b">FRAME Dark mode</div><ul>${entries(n).join('')}</ul></div><div>${prose(n, 90)}</div></div>`;
  expect(contentOf(bodyOf(50), [])).toContain('FRAME');
  expect(contentOf(bodyOf(50), learn(sampleOf(bodyOf)))).toBe(
    contentOf(bodyOf(50), []).replace('FRAME Dark mode\n', ''),
  );
});

const CONTENTS: Record<string, (n: number) => string> = {
  'a last paragraph': (n) => `${own(n)}<p>${STOCK}</p>`,
  'a first paragraph': (n) => `<div><h1>Page ${n}</h1><p>${STOCK}</p><p>${prose(n)}</p></div>`,
  'a part of main': (n) => `<main><div>${own(n)}</div><div class="z">${STOCK}</div></main>`,
  'an aside in main with a status and links': (n) =>
    `<main><div>${own(n)}</div><aside><p>STOCK ${n % 2 ? 'open' : 'closed'}</p>${LINKS}</aside></main>`,
  'a note': (n) => `<div>${own(n)}</div><div class="note">${STOCK}</div>`,
  'a section like the others': (n) => `<div class="s">${own(n)}</div><div class="s"><h2>Bugs</h2>${STOCK}</div>`,
  'a part beside the title': (n) => `<div><h1>Page ${n}</h1></div><div>${prose(n)}</div><div class="r">${STOCK}</div>`,
  'a list of references': (n) => `${own(n)}<h2>See also</h2><p><a href="/x">STOCK</a>, ${LINKS}</p>`,
  'inherited members': (n) => `<main><div>${own(n)}</div><div class="i"><a href="/x">STOCK</a> ${LINKS}</div></main>`,
  'a row of a long table': (n) =>
    `<table><tr><td><a href="/x">STOCK</a> ${LINKS}${`<tr><td>${n}`.repeat(4)}<tr><td>${prose(n)}</table>`,
  'a heading above one of its own': (n) => `<h2>STOCK</h2><h3>Part ${n}</h3><p>${prose(n)}</p>`,
  'a listing': (n) => `<div>${own(n)}</div><div><pre>${STOCK}</pre></div>`,
  'a price': (n) => `<div>${own(n)}</div><div class="buy"><p>${40 + n} euros</p><p>${STOCK}</p></div>`,
  'a price that is the same': (n) => `<div>${own(n)}</div><div class="buy">STOCK 20 EUR</div>`,
  'a picture': (n) => `<div>${own(n)}</div><div class="p"><img src="/${n}.jpg"><p>${STOCK}</p></div>`,
  'all but a figure': (n) => `<div><h1>Fees</h1><p>${STOCK}</p></div><div>${40 + n} euros</div>`,
  'a status with two values': (n) =>
    `<main><div class="s">STOCK ${n % 2 ? 'in force' : 'withdrawn'}</div>${own(n)}</main>`,
  'a fact with two values': (n) =>
    `<div>${own(n)}</div><div class="f">STOCK ${n % 2 ? 'has nuts' : 'has no nuts'}</div>`,
  'all of copies': () => `<div>${STOCK}</div><div>${own(1)}</div>`,
};

test.each(Object.entries(CONTENTS))('%s that repeats stays content', (_, bodyOf) => {
  expect(learn(sampleOf(bodyOf))).toEqual([]);
});

test('a name that many pages share stays, where other pages have their own in its place', () => {
  const scanned = (name: string, n: number) =>
    scanHtml(
      Buffer.from(page(`${name}: ${n} rows`, `<div><h1>${name}</h1></div><h3>${n} rows</h3><p>${prose(n)}</p>`)),
    );
  const contentUnder = (nameOf: (n: number) => string) => {
    const sample = Array.from({ length: 10 }, (_, n) => ({
      url: `http://example.com/${n}`,
      scan: scanned(nameOf(n), n),
      options: {},
    }));
    return extractContent(scanned('Birds', 50), { repeated: learnRepeated(sample) }).text;
  };
  expect(contentUnder((n) => (n < 7 ? 'Birds' : `Bird ${n}`))).toBe(`Birds\n50 rows\n${prose(50)}`);
  expect(contentUnder(() => 'Birds')).toBe(`50 rows\n${prose(50)}`);
});

test('a frame that the markup declares needs no blocks', () => {
  expect(learn(sampleOf((n) => `<nav>${LINKS}</nav><div>${own(n)}</div><footer>${NOTICE}</footer>`))).toEqual([]);
});

test('a place is frame whatever it comes to say, and while the sample is changing', () => {
  const bodyOf = (notice: string, n: number) => `<div><p>${notice}</p>${LINKS}</div><div>${own(n)}</div>`;
  const repeated = learn(sampleOf((n) => bodyOf(NOTICE, n), 24));
  expect(contentOf(bodyOf('The regatta is on Sunday.', 3), repeated)).toBe(`Page 3\n${prose(3)}`);
  for (const changed of [1, 2, 7, 12, 23])
    expect(learn(sampleOf((n) => bodyOf(n < changed ? `${NOTICE}!` : NOTICE, n), 24))).toEqual(repeated);
});

test('a notice without links is frame only while it says what the others say', () => {
  const bodyOf = (status: string, n: number) => `<div class="status">${status}</div><div>${own(n)}</div>`;
  const repeated = learn(sampleOf((n) => bodyOf('Open for booking', n)));
  expect(contentOf(bodyOf('Open for booking', 3), repeated)).toBe(`Page 3\n${prose(3)}`);
  expect(contentOf(bodyOf('Cancelled', 3), repeated)).toBe(`Cancelled\nPage 3\n${prose(3)}`);
});

test('a page of another layout keeps what stands in those places', () => {
  const repeated = learn(
    sampleOf((n) => `<div><p>${NOTICE}</p>${LINKS}</div><div>${own(n)}</div><div>${NOTICE}</div>`),
  );
  expect(repeated).toHaveLength(2);
  for (const body of [
    `<div>${own(1)}</div>`,
    '<h1>Print</h1><div>One.</div><div>Two.</div><div>Three.</div>',
    `<div><p>${prose(1, 400)}</p>${LINKS}</div><div>${own(1)}</div>`,
    `<div></div><div></div><div>${NOTICE}</div>`,
  ])
    expect(contentOf(body, repeated)).toBe(contentOf(body, []));
});

test('the order of the sample does not count, and no page loses all of its content', () => {
  const TAGS = ['<div>', '</div>', '<div class="a">', '<p>', '<h1>', '</h1>', '<td>', '<table>', '<main>', '<ul><li>'];
  const layouts = fc.array(fc.constantFrom(...TAGS, NOTICE, LINKS, 'OWN', '<img src="/i.png">'), { maxLength: 25 });
  fc.assert(
    fc.property(layouts, (parts) => {
      const bodies = sampleOf((n) => parts.join('').replaceAll('OWN', ` ${prose(n)} `), 5);
      const repeated = learn(bodies);
      expect(learn(bodies.toReversed())).toEqual(repeated);
      if (parts.includes('OWN') && contentOf(bodies[0], []).includes(prose(0)))
        expect(contentOf(bodies[0], repeated)).toContain(prose(0));
    }),
    propertyRuns(150),
  );
});
