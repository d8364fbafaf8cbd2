// Sites with and without an end. Each answers a path with the body of a page, or with nothing for 404.
import { createHash } from 'node:crypto';
import { type Reply, redirect } from '../../support/site.js';
import { links, range, words } from './kit.js';

type Answer = (path: string) => string | Reply | undefined | false;
export interface TrapSite {
  start: string;
  answer: Answer;
  /** Paths that must be fetched. */
  reaches: string[];
  /** For an endless site: the most requests, and what its one pattern starts with. */
  most?: number;
  pattern?: string;
}

const TEMPLATE = words(0);
const MONTHS = range(12, (month) => new Date(2001, month).toLocaleString('en', { month: 'long' }));
const MONATE = range(12, (month) => new Date(2001, month).toLocaleString('de', { month: 'long' }));
const NOW = new Date().getFullYear() * 12 + 5;
const numberIn = (path: string) => Number(/-?\d+/.exec(path)?.[0]);
const pad = (number: number) => String(number).padStart(2, '0');
const yearOf = (months: number) => Math.floor(months / 12);
const monthPath = (months: number) => `/events/${yearOf(months)}/${pad((months % 12) + 1)}/`;
const day = (text: string, offset: number) => new Date(Date.parse(text) + offset * 864e5).toISOString().slice(0, 10);
let tokens = 0;
const token = () => createHash('md5').update(String(tokens++)).digest('hex');

/** Month views with a link for each day, and for the months and years either side. */
function calendar(dayText: (months: number, day: number) => string, exists = (_: number) => true): Answer {
  return (path) => {
    const [year = 0, month = 0, date] = (path.match(/\d+/g) ?? []).map(Number);
    const months = year * 12 + month - 1;
    if (!year || !exists(months)) return undefined;
    if (date) return `<h1>${date} ${MONTHS[month - 1]}</h1>${dayText(months, date)} ${links(monthPath(months))}`;
    const days = range(new Date(year, month, 0).getDate(), (i) => `<a href="${pad(i + 1)}/">${i + 1}</a>`);
    const around = [-12, -1, 1, 12].map((step) => monthPath(months + step));
    return `<h1>${MONTHS[month - 1]} ${year}</h1>${TEMPLATE} ${days.join(' ')} ${links(...around)}`;
  };
}

/** Pages 0 to `length - 1`, each of which links to the next alone. */
function series(prefix: string, length: number, body: (n: number) => string, step = 1): TrapSite {
  const answer = (path: string) => {
    const n = numberIn(path) / step;
    if (!path.startsWith(prefix)) return path.startsWith('/photo') && words(n);
    return `${body(n)} ${n + 1 < length ? links(prefix + (n + 1) * step) : ''}`;
  };
  return { start: `${prefix}0`, answer, reaches: Number.isFinite(length) ? [prefix + (length - 1) * step] : [] };
}

const FILTERS = ['colour', 'size', 'brand', 'fit', 'cloth'].flatMap((name) => [...'abc'].map((v) => `${name}=${v}`));

function shop(path: string) {
  if (path.startsWith('/item')) return words(numberIn(path));
  const chosen = path.split('?')[1]?.split('&') ?? [];
  const items = range(20, (i) => i).filter((i) => chosen.every((pair) => (i + FILTERS.indexOf(pair)) % 3 > 0));
  const open = FILTERS.filter((pair) => !chosen.some((other) => other.startsWith(pair.slice(0, -1))));
  const filters = links(...open.map((pair) => `/shop?${[...chosen, pair].join('&amp;')}`));
  return `<h1>Shop: ${chosen.join(', ')}</h1>${items.length} items ${links(...items.map((i) => `/item/${i}`))} ${filters}`;
}

function sessions(spell: (page: string, id: string) => string, pages: number): TrapSite {
  const answer = (path: string) => {
    const n = Number(/page(\d+)/.exec(path)?.[1] ?? 0);
    const id = token();
    const targets = [0, 1, 2, n, (n + 1) % pages];
    return `${words(n)} ${links(...targets.map((to) => spell(`page${to}`, id)))}`;
  };
  return { start: '/', answer, reaches: [`page${pages - 1}`], most: pages + 60, pattern: 'session id' };
}

const endless = (pattern: string, most: number, start: string, answer: Answer, ...reaches: string[]): TrapSite => ({
  ...{ start, answer, reaches, most, pattern },
});

export const ENDLESS: Record<string, TrapSite> = {
  'a calendar with days, months and years': endless(
    'calendar',
    280,
    monthPath(NOW),
    calendar(() => 'Free all day'),
  ),
  'a calendar by month name, with a clock': endless('calendar', 115, `/termine/may-${yearOf(NOW)}`, (path) => {
    const month = MONTHS.findIndex((name) => path.includes(name.toLowerCase()));
    const months = Math.abs(numberIn(path)) * 12 + month;
    const at = (to: number) => `/termine/${MONTHS[to % 12]?.toLowerCase()}-${yearOf(to)}`;
    return `${MONATE[month]} ${TEMPLATE} ${new Date().toISOString().slice(11)} ${links(at(months - 1), at(months + 1))}`;
  }),
  'a diary by day': endless('calendar', 150, '/diary?on=2024-02-27', (path) => {
    const date = path.slice(-10);
    const next = [-1, 1].map((step) => `?on=${day(date, step)}`);
    return `${new Date(date).toDateString()} ${TEMPLATE} ${links(...next, `/enter?back=${encodeURIComponent(path)}`)}`;
  }),
  'a calendar with a changing quotation': endless('calendar', 160, `/c?year=${yearOf(NOW)}&month=6`, (path) => {
    const [year = 0, month = 0] = (path.match(/\d+/g) ?? []).map(Number);
    const at = (to: number) => `/c?year=${yearOf(to)}&amp;month=${(to % 12) + 1}`;
    return `No events. ${words(tokens++)} ${links(at(year * 12 + month), at(year * 12 + month - 2))}`;
  }),
  'a calendar with events after two empty years': endless(
    'calendar',
    130,
    '/cal?month=0',
    (path) => {
      const n = numberIn(path);
      if (!path.startsWith('/cal')) return words(1);
      const event = n === 24 || n === 48 ? links(`/concert-${n}`) : '';
      return `Month ${n} ${TEMPLATE} ${event} ${links(`?month=${n - 1}`, `?month=${n + 1}`)}`;
    },
    '/concert-48',
  ),
  'a calendar with numbered weeks and a small grid': endless(
    'calendar',
    170,
    `/diary?on=${yearOf(NOW)}-06-01`,
    (path) => {
      const date = new Date(path.slice(-10));
      const week = Math.floor(date.getTime() / 864e5 / 7) % 52;
      const grid = range(35, (i) => Number(day(path.slice(-10), i - date.getUTCDate()).slice(-2)));
      const next = [-1, 1].map((step) => `?on=${day(path.slice(-10), step)}`);
      return `${date.toDateString()}, week ${week}. Room 12, open 9 to 17. Go to ${grid.join(' ')} ${TEMPLATE} ${links(...next)}`;
    },
  ),
  'a calendar that says it is empty, with an image for each month': endless('calendar', 80, '/cal?month=0', (path) => {
    const n = numberIn(path);
    return `No events. <img src="/art/${n}.png"> ${TEMPLATE} ${links(`?month=${n - 1}`, `?month=${n + 1}`)}`;
  }),
  'pages with images that change on every request': {
    ...series('/list?page=', Infinity, (n) => {
      const sources = [`/logo.png?${token()}`, `/ads/${token()}.gif`, `/captcha/${token()}`, `/head${n % 7}.jpg`];
      return `${TEMPLATE} ${sources.map((source) => `<img src="${source}">`).join('')} <img width=1 src="/${token()}">`;
    }),
    ...{ most: 80, pattern: 'endless series' },
  },
  'a relative link that nests, with breadcrumbs': endless(
    'nesting path',
    15,
    '/',
    (path) => (path === '/contact' ? words(1) : `You are at ${path}. ${TEMPLATE} ${links('more/', '/contact')}`),
    '/contact',
  ),
  'numbered folders that nest': endless('nesting path', 15, '/', () => TEMPLATE + links('v1/', 'v2/')),
  'pages that always promise one more': {
    ...series('/list?page=', Infinity, (n) => `Page ${n} of ${n + 1} ${TEMPLATE}`),
    ...{ most: 70, pattern: 'endless series' },
  },
  'a folder that links to itself': endless(
    'nesting path',
    40,
    '/',
    (path) => `${words(path.split('/').at(-1)?.length ?? 0)} ${links('a.html', 'bb.html', 'ccc.html', 'loop/')}`,
    '/ccc.html',
  ),
  'two folders that nest in turn': endless('nesting path', 15, '/a/', (path) =>
    path.endsWith('a/') ? `${words(1)} ${links('b/')}` : `${words(2)} ${links('a/')}`,
  ),
  'a path that is appended to': endless(
    'nesting path',
    20,
    '/x',
    (path) => `Level ${path.length} ${links(`${path}/x`)}`,
  ),
  'one page for every path': endless('nesting path', 60, '/', () =>
    [TEMPLATE, links('news/', 'shop/', 'help/faq.html', 'team/', 'jobs/', 'about.html')].join(' '),
  ),
  'one page with random links': endless('endless series', 450, '/', () =>
    [TEMPLATE, links(...range(3, () => `/n/${token()}`))].join(' '),
  ),
  'a query that repeats itself': endless('growing query', 12, '/find?q=a', (path) =>
    [`You asked for ${path}`, TEMPLATE, links(`${path}&amp;q=a`)].join(' '),
  ),
  'a return address that wraps itself': endless('growing query', 12, '/lang?back=home', (path) =>
    [TEMPLATE, links(`/lang?back=${encodeURIComponent(path)}`)].join(' '),
  ),
  'a query that gains new parameters': endless('filter combinations', 12, '/v?a=1', (path) =>
    [TEMPLATE, links(`${path}&amp;k${path.length}=1`)].join(' '),
  ),
  'filters in every combination and order': endless('filter combinations', 220, '/shop', shop, '/item/19'),
  'filters on pages that link to themselves': endless(
    'filter combinations',
    220,
    '/shop',
    (path) => `${shop(path)} ${links(path.replaceAll('&', '&amp;'))}`,
    '/item/19',
  ),
  'filters on pages that tell how long they took': endless(
    'filter combinations',
    220,
    '/shop',
    (path) => `${shop(path)} Page: ${numberIn(token()) % 900}ms`,
    '/item/19',
  ),
  'a session id under an unknown name': sessions((page, id) => `/${page}?zq=${id}`, 40),
  'a session id as a folder': sessions((page, id) => `/s/${id}/${page}`, 40),
  'pagination that goes on past its last item': {
    ...series('/list?page=', Infinity, (n) => (n < 30 ? words(n) : `Page ${n}. No results.`)),
    ...{ reaches: ['/list?page=29'], most: 70, pattern: 'endless series' },
  },
  'offsets past the last item': {
    ...series('/list?start=', Infinity, (n) => `${TEMPLATE} Items ${n * 20 + 1} to ${n * 20 + 20}`, 20),
    ...{ most: 70, pattern: 'endless series' },
  },
  'an archive by year': endless('calendar', 30, '/archive/2020', (path) =>
    [numberIn(path), TEMPLATE, links(...[-1, 1].map((step) => String(numberIn(path) + step)))].join(' '),
  ),
  'bookings by Unix time': endless('calendar', 150, '/book?t=1704067200', (path) => {
    const around = [-86_400, 86_400].map((step) => `?t=${numberIn(path) + step}`);
    return `${new Date(numberIn(path) * 1000).toUTCString()} ${TEMPLATE} ${links(...around)}`;
  }),
  'a name that grows': endless('endless series', 110, '/x', (path) => TEMPLATE + links(`${path}x`)),
  'filters as folders': endless('filter combinations', 110, '/shop/', (path) => {
    const open = ['red', 'blue', 'wool', 'large', 'cheap', 'new'].filter((name) => !path.includes(name));
    return TEMPLATE + links(...open.map((name) => `${name}/`));
  }),
  'refreshes without end': endless('endless refreshes', 25, '/go/a', (path) => {
    return `<meta http-equiv="refresh" content="0; url=${path}a">`;
  }),
  'a series through redirects': endless('endless series', 230, '/next/1', (path) =>
    path.startsWith('/next')
      ? redirect(302, `/view/${numberIn(path)}`)
      : TEMPLATE + links(`/next/${numberIn(path) + 1}`),
  ),
};

const MIRRORS = ['/v1/', '/v2/', '/old/v1/', ...range(8, (i) => `/copy${i}/docs/`)];

/** Three branches at each of three levels, on pages that say no more than where they are. */
function tree(start: string, branch: (i: number) => string): TrapSite {
  const leaf = (i: number) => start + branch(i).repeat(3);
  const answer = (path: string) =>
    `Node ${path} ${path.length < leaf(0).length ? links(...range(3, (i) => path + branch(i))) : ''}`;
  return { start, answer, reaches: range(3, leaf) };
}

/** A page for each of 200 days, which links to the next. */
function daily(body: (n: number, date: string) => string): TrapSite {
  const answer = (path: string) => {
    const date = path.slice(-10);
    const n = (Date.parse(date) - Date.parse('2019-01-01')) / 864e5;
    return n < 200 && `<h1>${date}</h1> ${body(n, date)} <p>${TEMPLATE} ${links(day(date, 1))}`;
  };
  return { start: '/day/2019-01-01', answer, reaches: [`/day/${day('2019-01-01', 199)}`] };
}

/** Months with posts, then months without, then one more with a post. */
function archive(step: 1 | -1, full: number, empty: number): TrapSite {
  const first = step === 1 ? NOW - 300 : NOW - 12;
  const answer = (path: string) => {
    const months = numberIn(path) * 12 + Number(path.slice(-3, -1)) - 1;
    const n = (months - first) * step;
    const posts = n < full || n === full + empty ? words(months) : 'No posts found.';
    return n <= full + empty && `${TEMPLATE} ${posts} ${links(monthPath(months + step))}`;
  };
  return { start: monthPath(first), answer, reaches: [monthPath(first + step * (full + empty))] };
}

export const FINITE: Record<string, TrapSite> = {
  'scanned pages': series('/register?page=', 130, (n) => `Page ${n} <img src="/scans/${n}.jpg"> ${TEMPLATE}`),
  'pages of measurements': series('/checks?page=', 130, (n) => `Latency ${500 + 7 * n} ms ${TEMPLATE}`),
  'slides with the same text, loaded lazily': series(
    '/slide/',
    130,
    (n) => `<img src="/blank.gif" data-src="/show?slide=${n}"> ${TEMPLATE}`,
  ),
  'downloads through a script': series('/issue?page=', 90, (n) => TEMPLATE + links(`/get?file=/files/${n}.pdf`)),
  'days that differ in small figures': daily((n) => `High ${10 + (n % 9)} C, rain ${n % 4} mm`),
  'days that differ in a table': daily((n) => `<table><tr><th>High<th>Low<tr><td>${20 + (n % 7)}<td>${n % 5}</table>`),
  'days that differ in a picture': daily((_, date) => `<div style="background: url(/strips/${date}.png)"></div>`),
  'days that differ in a dated file': daily((_, date) => links(`/bulletins/${date}.pdf`)),
  'maps chosen by three parameters': {
    start: '/map?a=0&b=0&c=0',
    answer: (path) => {
      const [a = 0, b = 0, c = 0] = (path.match(/\d/g) ?? []).map(Number);
      const others = range(4, (i) => [`a=${i}&b=${b}&c=${c}`, `a=${a}&b=${i}&c=${c}`, `a=${a}&b=${b}&c=${i}`]).flat();
      return `${TEMPLATE} <img src="/maps/${a}${b}${c}.png"> ${links(...others.map((query) => `?${query}`))}`;
    },
    reaches: range(64, (i) => `/map?a=${i % 4}&b=${(i >> 2) % 4}&c=${i >> 4}`),
  },
  'albums whose photographs are named by hashes': {
    start: '/lakes?shot=a1b2c3d4e0',
    answer: (path) => {
      const n = Number(path.split('e').at(-1));
      const next = ['lakes', 'hill'].map((album) => `/${album}?shot=a1b2c3d4e${n + 1}`);
      return n < 20 && `${words(path.indexOf('?'))} <img src="/img/${path[1]}${n}.jpg"> ${links(...next)}`;
    },
    reaches: ['/lakes?shot=a1b2c3d4e19', '/hill?shot=a1b2c3d4e19'],
  },
  'an archive that has been idle for five years': archive(-1, 0, 60),
  'an archive with a gap of twelve years, read from its start': archive(1, 5, 144),
  'an archive of bare grids with a gap of four months': {
    start: monthPath(NOW - 24),
    answer: calendar(
      (months, date) => (months === NOW - 24 || months === NOW - 29 ? words(months * 31 + date) : 'Nothing here'),
      (months) => months <= NOW - 24 && months >= NOW - 29,
    ),
    reaches: [`${monthPath(NOW - 29)}01/`, `${monthPath(NOW - 29)}28/`],
  },
  'a tree of numbered folders': tree('/t/', (i) => `${i}/`),
  'a tree of folders with numbered names': tree('/', (i) => `part${i}/`),
  'a tree in a parameter': tree('/node?id=1', (i) => `.${i}`),
  'events whose numbers look like years': {
    start: '/calendar/event/2100',
    answer: (path) => words(numberIn(path)) + (numberIn(path) < 2120 ? links(String(numberIn(path) + 1)) : ''),
    reaches: ['/calendar/event/2120'],
  },
  'old news beside an empty box of events': {
    start: monthPath(NOW - 40),
    answer: (path) => {
      const months = numberIn(path) * 12 + Number(path.slice(-3, -1)) - 1;
      return `No upcoming events. ${words(months)} ${months > NOW - 80 ? links(monthPath(months - 1)) : ''}`;
    },
    reaches: [monthPath(NOW - 80)],
  },
  'a list under an empty cart': series('/parts?page=', 40, (n) => `Cart: 0 items. Part ${900 + n * 5}`),
  'pages that count to their end': series('/scan?page=', 80, (n) => `Page ${n + 1} of 80 ${TEMPLATE}`),
  'the days of a course': series('/day/', 50, (n) => `Day ${n}`),
  'brands, which are no random numbers': {
    start: '/hats?brand=a',
    answer: (path) => {
      const next = String.fromCharCode(path.charCodeAt(path.length - 1) + 1);
      const text = path.startsWith('/hats') ? 'Warm' : 'Fast';
      return next < 'h' ? `${text} ${links(`/hats?brand=${next}`, `/shoes?brand=${next}`)}` : text;
    },
    reaches: ['/shoes?brand=g'],
  },
  'long pagination': series('/news?page=', 150, (n) => `${TEMPLATE} ${words(n + 1)}`),
  'pagination of numeric rows': series(
    '/log?page=',
    150,
    (n) => `${TEMPLATE} ${range(3, (i) => n * 3 + i + 500).join(' ')}`,
  ),
  'offsets of numbered rows': series(
    '/rows?offset=',
    150,
    (n) => `${TEMPLATE} ${range(10, (i) => n * 10 + i + 1).join(' ')}`,
    10,
  ),
  'a gallery without captions': series('/gallery?page=', 120, (n) => `${TEMPLATE} ${links(`/photo/${n}`)}`),
  'products that differ in their number': series('/product/', 200, (n) => `<h1>Product ${n}</h1>${TEMPLATE}`),
  'tiny numbered pages': series('/?page=', 200, (n) => `Page ${n}`),
  'pages with nothing but a link': series('/step/', 150, () => ''),
  'an archive whose months are bare grids': {
    start: monthPath(NOW - 24),
    answer: calendar(
      (months, date) => words(months * 31 + date),
      (months) => months <= NOW - 24 && months > NOW - 64,
    ),
    reaches: [`${monthPath(NOW - 63)}28/`],
  },
  'daily readings': {
    start: '/weather/2021-01-01',
    answer: (path) => {
      const date = path.slice(-10);
      return date < '2021-05' && `${date}: ${(Date.parse(date) / 864e6) % 30} mm ${links(day(date, 1))}`;
    },
    reaches: ['/weather/2021-04-30'],
  },
  'mirrored folders': {
    start: '/',
    answer: (path) => {
      const rest = MIRRORS.find((mirror) => path.startsWith(mirror))?.length;
      if (rest === undefined) return path === '/' && links(...MIRRORS);
      const below = path.slice(rest);
      const children = below === '' ? ['docs/'] : below === 'docs/' ? range(6, (i) => `part${i}/text.html`) : [];
      return `${words(below.length)} ${links(...children)}`;
    },
    reaches: MIRRORS.map((mirror) => `${mirror}docs/part5/text.html`),
  },
  'deep folders of one name': {
    start: '/',
    answer: (path) => `${words(path.length)} ${path.length < 60 ? links('sub/') : ''}`,
    reaches: [`/${'sub/'.repeat(15)}`],
  },
  'documents named by hashes': {
    start: '/doc?id=a1b2c3d4e0',
    answer: (path) => {
      const n = Number(path.split('e').at(-1));
      return `${words(n)} ${n < 60 ? links(...['doc', 'print'].map((view) => `/${view}?id=a1b2c3d4e${n + 1}`)) : ''}`;
    },
    reaches: ['/doc?id=a1b2c3d4e60', '/print?id=a1b2c3d4e60'],
  },
  'tables chosen by three parameters': {
    start: '/table?a=0&b=0&c=0',
    answer: (path) => {
      const [a = 0, b = 0, c = 0] = (path.match(/\d/g) ?? []).map(Number);
      const others = range(5, (i) => [`a=${i}&b=${b}&c=${c}`, `a=${a}&b=${i}&c=${c}`, `a=${a}&b=${b}&c=${i}`]).flat();
      return `${TEMPLATE} Total ${1000 + a * 25 + b * 5 + c} ${links(...others.map((query) => `?${query}`))}`;
    },
    reaches: range(125, (i) => `/table?a=${i % 5}&b=${Math.floor(i / 5) % 5}&c=${Math.floor(i / 25)}`),
  },
};
