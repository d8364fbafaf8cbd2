// How long the smallest jobs take, beside a bare Node.
import { madeUpWeb } from './made-up-web.mjs';
import { check, crawl, dragline, measure, median, scratch, show } from './measure.mjs';

const RUNS = 9;

// Node would read these certificates at every start, the bare one too, which flatters the ratios.
delete process.env.NODE_EXTRA_CA_CERTS;

async function typical(run) {
  const results = [];
  for (let i = 0; i < RUNS; i++) results.push(await run());
  check(
    results.every(({ code }) => code === 0),
    'a command failed',
  );
  return median(results);
}

const bare = await typical(() => measure([process.execPath, '-e', '0']));
show('node -e 0', bare);
for (const args of [['--help'], ['url', 'https://www.example.co.uk/']]) {
  const result = await typical(() => measure(dragline(...args)));
  show(`dragline ${args[0]}`, result, `${(result.seconds / bare.seconds).toFixed(1)}x a bare Node`);
}
const web = await madeUpWeb({ pages: 10, fanOut: 3, offset: 0 });
const small = await typical(() => crawl(...web.flags(1), '--dir', scratch(), '--fast'));
web.close();
check(small.status.pages === 10, 'pages are missing');
show('a crawl of ten pages', small);
