// Writes a site's text and links as JSON lines, with Crawlee's queue in memory and no ramp-up.
const { createWriteStream } = require('node:fs');

const { CheerioCrawler, Configuration, log } = require(`${process.env.PEERS}/crawlee/node_modules/@crawlee/cheerio`);

const seed = process.argv[2];
const folder = new URL('.', seed).href;
const known = new Set([seed]);
const output = createWriteStream('pages.jsonl');

async function requestHandler({ $, request: { url }, addRequests }) {
  const hrefs = new Set(Array.from($('a[href]'), (anchor) => anchor.attribs.href.split('#', 1)[0]));
  const links = [...hrefs].flatMap((href) => URL.parse(href, url)?.href ?? []);
  output.write(`${JSON.stringify({ url, title: $('title').text(), text: $('body').text(), links })}\n`);
  const fresh = links.filter((link) => link.startsWith(folder) && link.endsWith('.html') && !known.has(link));
  for (const link of fresh) known.add(link);
  if (fresh.length > 0) await addRequests(fresh);
}

log.setLevel(log.LEVELS.OFF);
const options = { requestHandler, minConcurrency: 16, maxConcurrency: 16, useSessionPool: false, maxRequestRetries: 0 };
new CheerioCrawler(options, new Configuration({ persistStorage: false })).run([seed]).then(() => output.end());
