import { expect, test } from 'vitest';
import { resolveSettings } from '../../../src/config/resolve.js';
import { BEFORE_EXTRACTION } from '../../../src/formats/warc/document-block.js';
import { contentSettingsOf, rulesAt } from '../../../src/storage/content/rules.js';
import { signatureOf } from '../../../src/storage/content/signature.js';
import { extractFrom } from '../../../src/storage/content/stored-content.js';
import { compareVersions } from '../../../src/storage/content/versions.js';

const settings = resolveSettings({});
const NOON = Date.UTC(2024, 4, 6, 12, 0, 30);
const LATER = NOON + 3_723_000;

function versionOf(html: string, fetchedAt: number, url = 'https://example.com/docs/a') {
  const rules = rulesAt(contentSettingsOf(settings), url);
  const markup = Buffer.from(html);
  const extraction = extractFrom(markup, 'text/html', rules);
  const { text: content, outline } = extraction.content;
  const facts = { contentType: 'text/html', title: extraction.scan.title, language: '', metadata: {}, fields: {} };
  const document = { ...facts, content, outline, extraction: '1' };
  return { document, markup, url, fetchedAt, rules, signature: signatureOf(document, extraction, { url, fetchedAt }) };
}

const main = (body: string, frame = '') => `<title>Tides</title>${frame}<main><h1>Tides</h1>${body}</main>`;
const nav = (word: string) => `<nav><a href="/${word}">${word}</a><img src="/${word}.png"></nav>`;
const week = (cells: string) => main(`<table><tr><th>Mon<th>Tue<th>Wed<tr>${cells}</table>`);
const icons = (...names: string[]) => week(names.map((name) => `<td><i class="fa ${name}"></i>`).join(''));
const images = (...names: string[]) => week(names.map((name) => `<td><img src="${name}">`).join(''));
const drawing = (path: string, more = '') => main(`<figure><svg ${more}><path d="${path}"/></svg></figure>Rain`);
const field = (attributes: string) => main(`<label>Name <input ${attributes}></label>`);
const background = (url: string, text = '') => main(`<div style="background: url('${url}')"></div>${text}`);

test.each([
  ['another frame', main('High water.', nav('a')), main('High water.', nav('b')), true],
  ['another title', main('High water.'), main('High water.').replace('Tides', 'Print: Tides'), true],
  ['other breaks', main('<p>High<p>water.'), main('High water.'), true],
  ['another page link', main('<a href="/x">Go</a>'), main('<a href="/y">Go</a>'), true],
  ['one image, spelt twice', main('<img src="i.png">'), main('<img src="/docs/i.png?utm_source=x">'), true],
  ['the time of the fetch', main('Now 14:00:29'), main('Now 15:02:33'), true],
  ['the time of printing', main('Printed at 9:15 am'), main('Printed at 9:41 am'), true],
  ['the time that it took', main('Generated in 0.02 s'), main('Generated in 0.31 s'), true],
  ['a figure', main('It costs 40.'), main('It costs 41.'), false],
  ['a departure', main('Leaves at 10:00'), main('Leaves at 11:02'), false],
  ['a result', main('Won in 2:01:09'), main('Won in 2:01:39'), false],
  ['an image', main('<img src="1.png">'), main('<img src="2.png">'), false],
  ['a video', main('<iframe src="//v.example/1"></iframe>'), main('<iframe src="//v.example/2"></iframe>'), false],
  ['a file', main('<a href="1.pdf">Form</a>'), main('<a href="2.pdf">Form</a>'), false],
  ['a download', main('<a href="get.php?file=1">Form</a>'), main('<a href="get.php?file=2">Form</a>'), false],
  [
    'a download on a long page',
    ...[1, 2].map((id) =>
      main(`${'<p>High water at noon.'.repeat(60)}<a href="/media/${id}/download?inline">Form</a>`),
    ),
    false,
  ],
  [
    'a frame that speaks of downloads',
    ...[nav('downloads'), ''].map((frame) =>
      main(`${'<p>High water at noon.'.repeat(60)}<a href="?file=1">Form</a>`, frame),
    ),
    true,
  ],
  ['a film', main('<video src="1.mp4">No video</video>'), main('<video src="2.mp4">No video</video>'), false],
  ['a lazy image', main('<img src="0.gif" data-srcset="1.png">'), main('<img src="0.gif" data-srcset="2.png">'), false],
  [
    'an image to enlarge',
    main('<button><img src="1.png"></button>'),
    main('<button><img src="2.png"></button>'),
    false,
  ],
  ['a tick in another column', week('<td>✓<td><td>'), week('<td><td>✓<td>'), false],
  ['an icon in another column', week('<td><img src="y.png"><td>'), week('<td><td><img src="y.png">'), false],
  ['a drawn tick in another column', week('<td><i class="ok"></i><td>'), week('<td><td><i class="ok"></i>'), false],
  ['a tick and a cross the other way round', icons('tick', 'cross'), icons('cross', 'tick'), false],
  ['only ticks, and only crosses', icons('fa-check', 'fa-check'), icons('fa-times', 'fa-times'), false],
  ['one more cross among images', images('y.png', 'n.png', 'y.png'), images('y.png', 'n.png', 'n.png'), false],
  [
    'a column that is not for print',
    main('<table><tr><td class="noprint">Edit<td>Ebb<td>Flood<tr><td class="noprint">Edit<td><td>✓</table>'),
    main('<table><tr><td>Ebb<td>Flood<tr><td><td>✓</table>'),
    true,
  ],
  ['another chart', drawing('M0 9L5 2'), drawing('M0 9L5 7'), false],
  ['one chart under two ids', drawing('M0 9L5 2', 'id="a"'), drawing('M0 9L5 2', 'id="b"'), true],
  ['an icon of no stated size', drawing('M0 9L5 2', 'viewBox="0 0 24 24"'), main('Rain'), true],
  ['an icon that is drawn', drawing('M0 9L5 2', 'width="16"'), main('Rain'), true],
  ['a longer lesson', week('<td colspan=2>Art<td>Latin'), week('<td>Art<td colspan=2>Latin'), false],
  ['a lesson that goes on below', week('<td ROWSPAN="2">Art<td>Latin'), week('<td>Art<td>Latin'), false],
  [
    'one span, spelt twice',
    week('<td colspan=2>Art<td colspan=1>Latin'),
    week('<td class="a" COLSPAN="2">Art<td>Latin'),
    true,
  ],
  ['a cell across the table', week('<td colspan=3>Closed'), week('<td colspan=4>Closed'), true],
  ['empty cells at the end of a row', week('<td>✓<td><td>'), week('<td>✓'), true],
  ['a cell for spacing', main('<table><tr><td><td>High<tr><td><td>water.</table>'), main('High water.'), true],
  ['a read-only field', field('readonly value="Ada"'), field('readonly value="Eva"'), false],
  ['a field to fill in', field('value="Ada"'), field('value="Eva"'), true],
  ['a hidden field', field('type="hidden" readonly value="a"'), field('type="hidden" readonly value="b"'), true],
  [
    'a field to share',
    field('readonly value="https://a.example/?a"'),
    field('readonly value="https://a.example/"'),
    true,
  ],
  ['a background', background('1.jpg'), background('2.jpg'), false],
  ['one background, spelt twice', background('1.jpg'), background('/docs/1.jpg?utm_source=x'), true],
  ['a banner above text', ...['1.jpg', '2.jpg'].map((url) => background(url, 'High water. '.repeat(20))), true],
  ['a lazy background', main('<div data-bg="1.jpg"></div>'), main('<div data-bg="2.jpg"></div>'), false],
  [
    'a custom player',
    main('<lite-youtube videoid="a"></lite-youtube>'),
    main('<lite-youtube videoid="b"></lite-youtube>'),
    false,
  ],
  ['a custom image', main('<amp-img src="1.png"></amp-img>'), main('<amp-img src="2.png"></amp-img>'), false],
  ['a mealtime', main('Served from 11:30'), main('Served from 17:30'), false],
  ['only a title, under one heading', '<title>Ebb</title><h1>App</h1>', '<title>Flood</title><h1>App</h1>', false],
  [
    'only a title, under the name of the site',
    ...['Ebb', 'Flood'].map((name) => `<title>${name} - App</title><h1>App</h1>`),
    false,
  ],
  ['only a title', '<title>Ebb</title>Loading', '<title>Flood</title>Loading', false],
])('pages with %s', (_, one, other, areCopies) => {
  expect(versionOf(one, NOON).signature === versionOf(other, LATER).signature).toBe(areCopies);
});

const dated = (tag: string, day: string, ...texts: string[]) => {
  const start = `<${tag} ${tag === 'span' ? 'title' : 'datetime'}="2024-05-0${day} 09:30:00">`;
  return main(texts.map((text) => `<p>Ada ${start}${text}</${tag}>`).join(''));
};
const link = (href: string) => main(`<a href="${href}">Go</a>`);

test.each([
  ['a code that is drawn anew', drawing('M0 9L5 2'), drawing('M0 9L5 7'), false],
  ['a panel that is named anew', link('#collapse-cba47895'), link('#collapse-77d01e3f'), false],
  ['another section', link('#step-one'), link('#step-two'), true],
  ['a menu', main('High.', nav('a')), main('High.', nav('b')), false],
  ['a sidebar', main('High.', '<aside>Fair</aside>'), main('High.', '<aside>Ball</aside>'), false],
  ['a class', main('<p class="a">High.'), main('<p class="b">High.'), false],
  ['a clock', main('At 12:00:30'), main('At 13:02:33'), false],
  ['the spelling of a link', link('b'), link('https://example.com/docs/b'), false],
  ['a session', link('/b;jsessionid=A1?x=1&PHPSESSID=1'), link('/b;jsessionid=B2?x=1&PHPSESSID=2'), false],
  ['a nonce', link('/b?_wpnonce=9f3b1c22aa'), link('/b?_wpnonce=77ab01c3fe'), false],
  ['a time in a link', link(`/b?t=${NOON}`), link(`/b?t=${LATER}`), false],
  ['a date and time in a link', link('/b?from=20240506120030'), link('/b?from=20240506130233'), false],
  ['an escaped time', link('/b?t=2024-05-06T12%3A00%3A30'), link('/b?t=2024-05-06T13%3A02%3A33'), false],
  ['a time in words', link('/b?from=12%3A00%2C+6+May+2024'), link('/b?from=13%3A02%2C+6+May+2024'), false],
  ['nothing, with a time that was new', link(`/b?v=${NOON}`), link(`/b?v=${NOON}`), false],
  ['a hidden mail address', link('/cdn-cgi/l/email-protection#a1'), link('/cdn-cgi/l/email-protection#b2'), false],
  ['a generated id', main('<h2 id="q-5f3a9c1d">A</h2>'), main('<h2 id="q-77b0e2aa">A</h2>'), false],
  ['a tick', main('<li><input type=checkbox>Go'), main('<li><input type=checkbox checked>Go'), true],
  ['a line through it', main('<p>Talk</p>'), main('<p><del>Talk</del></p>'), true],
  ['the column of a tick', week('<td>✓<td><td>'), week('<td><td>✓<td>'), true],
  ['a tick that became a cross', icons('tick', 'tick'), icons('tick', 'cross'), true],
  ['generated names of icons', icons('css-1ab', 'css-9zz'), icons('css-x7k', 'css-3pq'), false],
  ['the build of its icons', icons('tick-a1', 'cross-a1'), icons('tick-b2', 'cross-b2'), false],
  ['the code of a captcha', field('readonly value="4821"'), field('readonly value="9037"'), false],
  ['a background', background('1.jpg'), background('2.jpg'), false],
  ['ages', dated('time', '1', '3時間前', 'gestern'), dated('time', '1', '4時間前', 'vorgestern'), false],
  ['a bare age', dated('span', '1', '1 min.', '1 min.'), dated('span', '1', '2 hours', '2 hours'), false],
  ['the moment behind an age', dated('span', '1', '5 days'), dated('span', '2', '4 days'), true],
  ['a dated measurement', dated('span', '1', '21 mm'), dated('span', '1', '22 mm'), true],
  ['a word beside an age', dated('time', '1', '3h'), dated('time', '1', '4h').replace('Ada', 'Eva'), true],
  ['inserted words', dated('ins', '1', '20 euros'), dated('ins', '1', '35 euros'), true],
  ['a day ahead', dated('time', '9', 'Friday'), dated('time', '9', 'Saturday'), true],
  ['a word', main('High.'), main('Low.'), true],
  ['a link', link('/b'), link('/c'), true],
  ['a departure in a link', link('/trains?at=14%3A11'), link('/trains?at=14%3A41'), true],
  ['the date in the name of a file', link('/2024-05-06.pdf'), link('/2024-05-07.pdf'), true],
  ["a link's query", link('/b?id=1'), link('/b?id=2'), true],
  ["a link's fragment", link('/b#one'), link('/b#two'), true],
  ['a link that the menu has too', main('<a href="/a">Go</a>', nav('a')), main('<a href="/b">Go</a>', nav('a')), true],
  ['an image', main('<img src="1.png">'), main('<img src="2.png">'), true],
  ['indentation', main('<pre>if a:\n  b\n  c</pre>'), main('<pre>if a:\n  b\nc</pre>'), true],
  ["a heading's level", main('<h2>Neap</h2>'), main('<h3>Neap</h3>'), true],
  ["a heading's anchor", main('<h2 id="neap">A</h2>'), main('<h2 id="spring">A</h2>'), true],
])('a new version that differs in %s', (_, before, after, isChange) => {
  const [was, is] = [versionOf(before, NOON), versionOf(after, LATER)];
  expect(compareVersions(was, is, was.rules, settings.index)).toBe(isChange ? 'changed' : 'same');
});

test.each([
  ['Hits: 99', 'Hits: 100', 'same'],
  ['Post Views: 101', 'Post Views: 102', 'same'],
  ['3 posts • 999 views • by Ada', '3 posts • 1,000 views • by Ada', 'same'],
  ['Topic: Tides (Read 41 times)', 'Topic: Tides (Read 42 times)', 'same'],
  ['This page has been accessed 7 times.', 'This page has been accessed 8 times.', 'same'],
  ['来源：本站 浏览次数：12', '来源：本站 浏览次数：13', 'same'],
  ['3 posts • 41 views', '4 posts • 42 views', 'changed'],
  ['Views: 601', 'Views: 8', 'changed'],
  ['10,000 pageviews', '50,000 pageviews', 'changed'],
  ['It has 14 tables, 6 views, and 3 triggers', 'It has 14 tables, 8 views, and 3 triggers', 'changed'],
  ['Most cache hits: 20', 'Most cache hits: 31', 'changed'],
  ['The meter is read 2 times', 'The meter is read 4 times', 'changed'],
  ['36 views of Mount Fuji', '46 views of Mount Fuji', 'changed'],
])('from %j to %j is %s', (before, after, verdict) => {
  const [was, is] = [versionOf(main(`<p>${before}`), NOON), versionOf(main(`<p>${after}`), LATER)];
  expect(compareVersions(was, is, was.rules, settings.index)).toBe(verdict);
});

test('a version of an older format is compared by its bytes, not by the text that was stored', () => {
  const [was, is] = [
    versionOf(main('10<sup>4</sup>', nav('a')), NOON),
    versionOf(main('10<sup>4</sup>', nav('b')), LATER),
  ];
  was.document = { ...was.document, content: 'a\nTides\n104', outline: [], extraction: BEFORE_EXTRACTION };
  is.document.language = 'en';
  expect(compareVersions(was, is, was.rules, settings.index)).toBe('same');
});
