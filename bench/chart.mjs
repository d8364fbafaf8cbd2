// Draws the table of crawlers in docs/performance.md as docs/images/speed.svg.
import { readFileSync, writeFileSync } from 'node:fs';

const page = readFileSync(new URL('../docs/performance.md', import.meta.url), 'utf8');
const table = page.slice(page.indexOf('| Crawler')).split('\n\n', 1)[0];
const rows = [...table.matchAll(/^\| *([^|]+?) *\|[^|]*\| *([\d.]+) s/gm)].map(([, name, seconds]) => [
  name.replaceAll('`', ''),
  seconds,
]);
const longest = Math.max(...rows.map(([, seconds]) => seconds));

const bars = rows.map(([name, seconds], i) => {
  const [y, width] = [44 + 30 * i, Math.round((440 * seconds) / longest)];
  return `<text x="168" y="${y + 15}" text-anchor="end">${name}</text>
<rect x="178" y="${y}" width="${width}" height="20" fill="${name.startsWith('Dragline') ? '#1b7f79' : '#a9b0b8'}"/>
<text x="${186 + width}" y="${y + 15}">${seconds} s</text>`;
});
writeFileSync(
  new URL('../docs/images/speed.svg', import.meta.url),
  `<svg xmlns="http://www.w3.org/2000/svg" width="700" height="${54 + 30 * rows.length}" font-family="sans-serif" font-size="14">
<rect width="100%" height="100%" fill="#fff"/>
<text x="178" y="26" font-weight="bold">Time to crawl the JDK documentation</text>
${bars.join('\n')}
</svg>
`,
);
