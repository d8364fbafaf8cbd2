import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { page, redirect, serveSite, typed } from '../../support/site.js';
import { configuredCrawl, links, words } from './kit.js';

const article = ({ path }: { path: string }) => page(path, words(path.length));
const credentialsFor = ({ origin }: { origin: string }) => [{ origin, token: 'be4rer-token' }];

test('a logged-in crawl requests nothing that acts, however it is found, until a pattern lets it', async () => {
  const other = await serveSite({ '*': article });
  const site = await serveSite({
    '/robots.txt': { status: 404 },
    '/sitemap.xml': ({ origin }) =>
      typed('application/xml', `<urlset><url><loc>${origin}/recipes/7/add</loc></url></urlset>`),
    '/': page(
      'Home',
      `${links('/posts/1/delete', '/recipes/7/add', '/go', '/soon', '/notes.txt', '/more', `${other.origin}/2/edit`)}
       <a href="/posts/1" data-method="delete">x</a> <a href="/posts/1">Tea</a>
       <a href="/posts/2" data-method="delete">x</a> <a href="/seen?a=1&amp;b=2" DATA-TURBO-METHOD=POST>x</a>
       <a href="/star" hx-post="/star">x</a> <a href="/plain" data-method="get">x</a>
       <button data-url="/posts/3?do=approve">x</button> <script src="/js/app.js"></script>
       <script>location.href = '/posts/4/publish.html?action=trash'; location.href = '/star';</script>`,
    ),
    '/more': page('More', `${links('/posts/2')} <script>location.href = '/star';</script>`),
    '/js/app.js': typed('text/javascript', `var menu = ['tools/a.html?do=purge', 'tools/b.html?do=purge'];`),
    '/go': redirect(302, '/wp-admin/'),
    '/soon': page('Soon', '', '<meta http-equiv="refresh" content="0; url=/posts/5/approve">'),
    '/notes.txt': ({ origin }) => typed('text/plain', `See ${origin}/posts/6/destroy for more.`),
    '*': article,
  });
  const settings = {
    seeds: [site.origin, `${site.origin}/drafts/9/edit`, other.origin],
    credentials: credentialsFor(site),
    domLinks: [{ linkSelectors: [{ selector: 'button', extract: 'attr(data-url)' }] }],
  };
  const crawl = configuredCrawl(settings);
  const { stdout, stderr } = await crawl.run();
  const pages = '/ /drafts/9/edit /go /js/app.js /more /notes.txt /plain /posts/1 /posts/2 /recipes/7/add /soon';
  expect(site.paths().sort()).toEqual(pages.split(' '));
  expect(other.paths()).toContain('/2/edit');
  expect(stdout + stderr).toMatch(/\d+ that could change the site/);
  const known = await crawl.known();
  for (const path of ['/posts/1/delete', '/wp-admin/', '/star', '/posts/3?do=approve', '/posts/5/approve'])
    expect(known.get(site.origin + path), path).toMatchObject({ state: 'skipped', reason: 'action' });
  expect((await crawl.command('why', '/posts/1/delete')).stdout).toMatch(/could change the site.*allowActions/s);

  site.log.length = 0;
  writeFileSync(crawl.config, JSON.stringify({ ...settings, delay: 0, allowActions: ['/posts/5/', '/seen'] }));
  await crawl.run();
  expect(site.paths().sort()).toEqual(['/posts/5/approve', '/seen?a=1&b=2']);
});

test('links that were queued or fetched without credentials are not requested with them', async () => {
  const site = await serveSite({
    '/': page(
      'Home',
      `${links('/a?action=edit', '/logout')} <a href="/about" data-method="delete">x</a>
       ${links('/posts/1/delete', '/team')} <a href="/seen" data-method="post">x</a>`,
    ),
    '/a?action=edit': page('Editor', links('/about')),
    '*': article,
  });
  const crawl = configuredCrawl({ seeds: [site.origin], sitemaps: false });
  await crawl.run('--max-pages', 4);
  expect(site.paths()).toEqual(['/', '/a?action=edit', '/logout', '/about']);
  site.log.length = 0;
  const settings = JSON.parse(readFileSync(crawl.config, 'utf8'));
  writeFileSync(crawl.config, JSON.stringify({ ...settings, credentials: credentialsFor(site) }));
  await crawl.run('--refresh');
  expect(site.paths().sort()).toEqual(['/', '/about', '/team']);
});
