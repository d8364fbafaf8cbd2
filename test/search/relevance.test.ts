import { describe, expect, test } from 'vitest';
import { dragline } from '../support/cli.js';
import { storedCrawl } from './feed/stored-crawl.js';

const marked = ({ snippet, highlights }) => highlights.map((range) => snippet.slice(...range));

/** Lines such as "## Title {anchor}" are headings, and ": Name {anchor}" terms. */
function outlined(title: string, ...lines: string[]) {
  const page = { title, text: '', outline: [] };
  for (const line of lines) {
    const [, mark, text, anchor = null] = /^(?:(#+|:) )?(.*?)(?: \{(.*)\})?$/.exec(line);
    if (mark)
      page.outline.push({
        kind: mark === ':' ? 'term' : 'heading',
        level: mark.length,
        text,
        anchor,
        start: page.text.length,
      });
    page.text += `${text}\n`;
  }
  return page;
}

describe('word forms', () => {
  test.each([
    ['en', 'The office renews permits.', 'permit', 'permits'],
    ['', 'We are using queries.', 'uses', 'using'],
    ['de-AT', 'Alte Häuser am See', 'Haus', 'Häuser'],
    ['fr', 'Les chevaux mangent', 'cheval', 'chevaux'],
    ['es', 'Tres canciones', 'canción', 'canciones'],
    ['ru', 'Красная площадь', 'красный', 'Красная'],
    ['ar', 'قرأت الكتاب', 'كتاب', 'الكتاب'],
    ['fr', 'Une application', 'appliquer', 'application'],
    ['nl', 'Uw naam', 'namen', 'naam'],
    ['sr', 'Нове књиге', 'књига', 'књиге'],
    ['ga', 'An chomhad', 'comhad', 'chomhad'],
    ['ta', 'இடத்தில்', 'இடம்', 'இடத்தில்'],
    ['id', 'Kami memilih', 'pilihan', 'memilih'],
    ['ar', 'بصورة', 'صورة', 'بصورة'],
    ['tr', 'Eski kitaplar', 'kitap', 'kitaplar'],
  ])('in "%s", %s is found by %s, but not in quotes', async (language, text, query, word) => {
    const { search } = await storedCrawl({ '/': { language, text } });
    const result = await search(query);
    expect([result.hits.map(marked), result.corrected]).toEqual([[[word]], undefined]);
    expect((await search(`"${query}"`)).total).toBe(0);
  });

  test('follow the language of each page, and the form as typed comes first', async () => {
    const { paths } = await storedCrawl({
      '/de': { language: 'de', text: 'die Kinder' },
      '/en': { language: 'en', text: 'a kinder word' },
      '/many': { language: 'en', text: 'new permits' },
      '/one': { language: 'en', text: 'news permit' },
    });
    expect(await paths('kind')).toEqual(['/de']);
    expect(await paths('news')).toEqual(['/one']);
    expect(await paths('permit')).toEqual(['/one', '/many']);
    expect(await paths('permit -permits')).toEqual(['/one']);
  });
});

test('a word that no page has is corrected, unless it is quoted, short or has a digit', async () => {
  const { search, put } = await storedCrawl({
    '/a': { text: 'A dictionary of the Straße. Call pg_restore on x509 files in a fox form.' },
    '/b': { text: 'The dictionery is a rare word. Wooden bark.' },
    '/c': { text: 'A bank account. secretive' },
    '/d': { text: 'A bank holiday. dictionary' },
  });
  const corrected = async (query: string) => (await search(query)).corrected;
  const found = await search('dictonary site:example.com');
  expect([found.corrected, found.hits.flatMap(marked)]).toEqual([
    'dictionary site:example.com',
    ['dictionary', 'dictionary'],
  ]);
  for (const typo of ['dictoinary', 'dicttionary', 'fictionary', 'ictionary', 'dicshionary'])
    expect(await corrected(typo)).toBe('dictionary');
  expect(await corrected('Strase')).toBe('straße');
  expect(await corrected('pg_resotre')).toBe('pg_restore');
  expect([await corrected('bawk'), await corrected('wooden bawk')]).toEqual(['bank', 'wooden bark']);
  for (const query of ['dictionery', '"dictonary"', 'x508', 'fix', 'dicton*', 'form -dictonary'])
    expect(await corrected(query)).toBeUndefined();
  await put({ '/c': 404 });
  expect(await search('secretve')).toEqual({ total: 0, hits: [] });
});

test('pages with every word come first, and where they are few the best of the others follow', async () => {
  const otters = Object.fromEntries(Array.from({ length: 40 }, (_, i) => [`/${i}`, { text: `otter river ${i}` }]));
  const { search, paths } = await storedCrawl({
    ...otters,
    '/both': { text: 'An otter ate clams, among much else that it came across.' },
    '/clam': { title: 'Clams', text: 'clam' },
  });
  const { total, hits } = await search('where can I find out about otter clams?', { limit: 100 });
  expect([total, hits.length]).toEqual([30, 30]);
  expect(hits.slice(0, 2)).toMatchObject([
    { url: 'https://example.com/both', partial: false },
    { url: 'https://example.com/clam', partial: true },
  ]);
  expect(await paths('otter clams', { offset: 28 })).toHaveLength(2);
  expect((await search('otter river')).total).toBe(40);
  expect(await paths('otter "clams"')).toEqual(['/both', '/clam']);
  expect((await search('river OR clam')).total).toBe(42);
  expect(await paths('"otter" "ate" OR "absent"')).toEqual(['/both']);
});

test('names are found whole and by their parts', async () => {
  const { paths, search } = await storedCrawl({
    '/c': { title: 'Vitamin C', text: 'vitamin C and F major' },
    '/cpp': { text: 'Written in C++17 and F#.' },
    '/api': { text: 'Call parseShippingLabel, then json.dumps(x).' },
    '/class': { title: 'String', text: 'Its format method. It dumps json.' },
  });
  for (const query of ['C++', 'f#', '"in c++"']) expect(await paths(query)).toEqual(['/cpp']);
  expect((await search('C++')).hits.map(marked)).toEqual([['C++']]);
  for (const query of [
    'shipping label',
    'labels',
    'parseshippinglabel',
    'json.dumps',
    'shippingLabel',
    'json -label -string',
  ])
    expect(await paths(query)).toEqual(['/api']);
  expect(await paths('"label"')).toEqual([]);
  expect(await paths('String.format')).toEqual(['/class']);
  expect((await search('String.format')).hits.map(marked)).toEqual([['format']]);
  expect((await search('shippingLabel')).hits.map(marked)).toEqual([['parseShippingLabel']]);
});

test('a file is found by its name and by the texts of the links to it, as those change', async () => {
  const file = { contentType: 'application/pdf', title: 'Untitled 1', text: 'Step one' };
  const { paths, put } = await storedCrawl({ '/': { links: { '/get': 'Induction checklist' } } });
  await put({ '/get': { redirect: '/files/fire%20safety.pdf' }, '/files/fire%20safety.pdf': file });
  const finds = async (query: string) => (await paths(query)).includes('/files/fire%20safety.pdf');
  expect([await finds('"fire safety"'), await finds('induction checklist')]).toEqual([true, true]);
  await put({
    '/': { text: 'new', links: { '/get': 'Starter pack' } },
    '/b': { text: 'b', links: { '/get': 'Welcome' } },
  });
  expect([await finds('induction'), await finds('starter'), await finds('welcome')]).toEqual([false, true, true]);
});

test('the page that defines a name beats short ones that mention it, and lists do not beat their articles', async () => {
  const filler = 'Many other settings are described here at length. '.repeat(60);
  const { paths } = await storedCrawl({
    '/note': { title: 'Notes', text: 'Fixed work_mem.' },
    '/settings': outlined('Settings', '# Settings', filler, ': work_mem (integer) {w}', 'Sets the memory.'),
    '/tag/compost/': outlined('Compost', '# Compost', 'Making compost. Turning compost.'),
    '/contents': { ...outlined('Compost', '# Compost', 'Making compost. Using compost.'), linkShare: 0.95 },
    '/article': outlined('Making compost', '# Making compost', 'Good compost takes a year.', filler),
  });
  expect((await paths('work_mem'))[0]).toBe('/settings');
  expect((await paths('compost'))[0]).toBe('/article');
});

test('a tag that is named as the query does not beat the post that it lists', async () => {
  const tag = outlined('hoses', '# Tag: hoses', '## Winter storage', 'Store the hoses coiled.');
  tag.outline[1].linked = true;
  const { paths } = await storedCrawl({
    '/tag/hoses/': tag,
    '/tags/hoses/': { ...outlined('hoses', '# hoses', 'Winter storage'), linkShare: 0.7 },
    '/winter': outlined('Winter storage', '# Winter storage', 'Store the hoses coiled. Mice like rubber.'),
    '/docs/tags/loop': outlined('The loop tag', '# The loop tag', 'It repeats a block.'),
    '/docs/intro': outlined('Introduction', '# Introduction', 'A template may have a loop.'),
  });
  const [first, ...lists] = await paths('hoses');
  expect([first, ...lists.sort()]).toEqual(['/winter', '/tag/hoses/', '/tags/hoses/']);
  expect((await paths('loop'))[0]).toBe('/docs/tags/loop');
});

test('a hit opens the section that fits, and its snippet comes from there', async () => {
  const { search, dir } = await storedCrawl({
    '/': outlined(
      'Garden guide',
      '# Garden guide {top}',
      'This covers pruning and the timer.',
      '## Trees {trees}',
      '### Pruning {prüfen 100%}',
      'Cut in winter.',
      '### Feeding',
      'Use bone meal.',
      '## Tools {tools}',
      ': timer(seconds) {timer}',
      'Waters the garden.',
    ),
  });
  const opened = async (query: string) => {
    const [{ url, sectionUrl, headingPath, snippet }] = (await search(query)).hits;
    return [sectionUrl.replace(url, ''), headingPath.join(' > '), snippet];
  };
  expect(await opened('prune')).toEqual([
    '#pr%C3%BCfen%20100%25',
    'Garden guide > Trees > Pruning',
    'Pruning Cut in winter.',
  ]);
  expect(await opened('bone meal')).toEqual(['#trees', 'Garden guide > Trees > Feeding', 'Use bone meal.']);
  expect((await opened('what is the timer')).slice(0, 2)).toEqual(['#timer', 'Garden guide > Tools > timer(seconds)']);
  expect((await opened('garden')).slice(0, 2)).toEqual(['', 'Garden guide']);
  expect((await dragline('search', 'bone', 'meel', 'zebra', '--dir', dir)).stdout).toBe(
    'Showing results for: bone meal zebra\n\n1. Garden guide › Trees › Feeding (lacks some of the words)\n' +
      '   https://example.com/#trees\n   Use bone meal.\n\n1 page matches.\n',
  );
});

test('suggestions complete the last word, and each has hits', async () => {
  const { indexes, settings, put } = await storedCrawl({
    '/a': { title: 'Connections', text: 'pool connections' },
    '/b': { text: 'confidential café 検索' },
    'https://other.example/': { text: 'pool concrete' },
  });
  const suggest = (text: string, options = {}) => indexes.suggest(settings, text, options);
  expect(await suggest('Con', { limit: 1 })).toEqual(['Connections']);
  expect(await suggest('pool con')).toEqual(['pool connections', 'pool concrete']);
  expect(await suggest('pool con', { site: 'other.example' })).toEqual(['pool concrete']);
  expect(await suggest('"pool conn')).toEqual(['"pool connections"']);
  expect([await suggest('cafe'), await suggest('conections'), await suggest('検')]).toEqual([
    ['café'],
    ['connections'],
    ['検索'],
  ]);
  for (const text of ['', 'zzz', 'pool site:exa', 'pool -con']) expect(await suggest(text)).toEqual([]);
  await put({ '/b': 404 });
  expect(await suggest('conf')).toEqual([]);
});
