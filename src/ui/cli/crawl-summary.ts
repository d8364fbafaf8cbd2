// What the commands say of a crawl while it runs, and afterwards.

import type { Settings } from '../../config/schema.js';
import type { CrawlRun, RunSummary } from '../../crawl/run.js';
import type { Counters } from '../../model/records.js';
import { type CrawlStatus, totalsOf } from '../../operations/status.js';
import { ProgressLine } from './progress-line.js';
import { counted, formatBytes, formatCount, formatDuration, listCounts, PROGRAM } from './terminal.js';

const RATE_WINDOW_MS = 10_000;
const PROGRESS_EVERY_MS = 200;
const LISTED_GROUPS = 10;

/** Each has to read well after any count, 1 included. */
const SKIP_REASONS: Record<string, string> = {
  scope: 'out of scope',
  media: 'media',
  protocol: 'not http or https',
  robots: 'barred by robots.txt',
  depth: 'too deep',
  include: 'not included',
  exclude: 'excluded',
  filter: 'filtered out',
  action: 'that could change the site',
  logout: 'that would log out',
  trap: 'in a trap',
  outage: 'answered during an outage',
  'cannot-open': 'could not be opened',
  'guess-budget': 'over the budget for guesses',
  'private-address': 'at a private address',
};

/** The live line. Its rate is that of the last few seconds. */
class Meter {
  private readonly samples: { at: number; done: number }[] = [];
  private counters: Counters = {};

  constructor(private readonly maxPages = Number.POSITIVE_INFINITY) {}

  /** Call it also while no line is shown, since a rate needs earlier samples. */
  sample(counters: Counters): void {
    this.counters = counters;
    const sample = { at: performance.now(), done: counters.captures ?? 0 };
    if (counters.seeds) this.samples.push(sample);
    while (this.samples.length > 2 && sample.at - (this.samples[1]?.at ?? 0) > RATE_WINDOW_MS) this.samples.shift();
  }

  /** As of the latest sample. */
  line(): string {
    const { counters, samples } = this;
    const { pages, queued, errors } = totalsOf(counters);
    const [first, last] = [samples[0], samples.at(-1)];
    const rate = first && last ? ((last.done - first.done) * 1000) / (last.at - first.at || 1) : 0;
    const left = Math.min(queued, Math.max(0, this.maxPages - (counters.pages ?? 0)));
    const parts = [`${formatCount(pages)} done`, `${formatCount(queued)} queued`];
    parts.push(`${rate < 10 ? rate.toFixed(1) : formatCount(rate)} pages/s`, counted(errors, 'error'));
    if (rate > 0 && left > 0) parts.push(`about ${formatDuration(left / rate)} left`);
    return parts.join(' · ');
  }
}

/** Shows the live line until the run ends. */
export function followRun(run: CrawlRun, isResting = () => false): Promise<RunSummary> {
  const [meter, progress] = [new Meter(run.settings.maxPages), new ProgressLine()];
  const timer = setInterval(() => {
    if (isResting()) return;
    meter.sample(run.counters);
    progress.update(
      () => meter.line(),
      () => totalsOf(run.counters),
    );
  }, PROGRESS_EVERY_MS);
  return run.done.finally(() => {
    clearInterval(timer);
    progress.clear();
  });
}

export interface Closing {
  summary: RunSummary;
  status: CrawlStatus;
  settings: Pick<Settings, 'scope' | 'delay'>;
  /** The first seed. */
  seed: string;
  /** The flags that name this crawl. */
  where: string;
}

function headline({ summary: { ending, before, after, seconds }, status }: Closing): string {
  const responses = (after.captures ?? 0) - (before.captures ?? 0);
  const added = status.pages - totalsOf(before).pages;
  const size = formatBytes(Math.max(0, status.bytes - totalsOf(before).bytes));
  const total = `The crawl holds ${counted(status.pages, 'page')}.`;
  if (responses === 0 && ending === 'finished' && status.complete && !after['wait:next-run'] && !status.heldDeletions)
    return `Nothing is due. ${total} --refresh revisits them now.`;
  const stored = `Stored ${counted(responses, 'response')} (${size}), with ${counted(Math.max(0, added), 'new page')}, in ${formatDuration(seconds)}.`;
  const work = before.documents
    ? `${responses > 0 ? stored : 'Nothing was stored.'} ${total}`
    : `Crawled ${counted(status.pages, 'page')} (${size}) in ${formatDuration(seconds)}.`;
  const left = `${counted(status.queued, 'URL is', 'URLs are')} still queued`;
  const endings = {
    finished: '',
    interrupted: ` Interrupted: ${left}, and the same command resumes.`,
    'page-limit': ` The page limit is reached: ${left}, and a higher --max-pages goes on.`,
    'time-limit': ` The time limit is reached: ${left}, and the same command resumes.`,
    'round-limit': ` The last round is done: ${left}.`,
  };
  return work + endings[ending];
}

function* counts({ status }: Closing): Generator<string> {
  const sum = (group: Record<string, number>): number => Object.values(group).reduce((a, b) => a + b, 0);
  if (sum(status.skipped) > 0)
    yield `Skipped ${counted(sum(status.skipped), 'URL')}: ${listCounts(status.skipped, SKIP_REASONS)}.`;
  if (sum(status.problems) > 0) yield `Problems: ${listCounts(status.problems, { http: 'with an HTTP error' })}.`;
  for (const { name, backlog, refused, error } of status.sinks) {
    if (error && backlog > 0)
      yield `The ${name} index is ${counted(backlog, 'change')} behind (${error}); "${PROGRAM} index" catches up.`;
    if (refused > 0)
      yield `The ${name} index refused ${counted(refused, 'document')}; "${PROGRAM} index --resend" tries again.`;
  }
}

function onePageHint({ status: { skipped }, settings: { scope }, seed }: Closing): string {
  if (skipped.depth) return 'Its links are too deep: raise --max-depth.';
  if (skipped.robots) return 'robots.txt bars its links.';
  const wider = { prefix: '--scope host or --scope domain', host: '--scope domain', domain: '--scope any', any: '' };
  return skipped.scope
    ? `Its links are out of scope: try ${wider[scope]}.`
    : `To see what it links to: ${PROGRAM} links ${seed}`;
}

function* advice(closing: Closing): Generator<string> {
  const { summary, status, settings, where } = closing;
  const { ending, politeSeconds, seconds, after } = summary;
  const waiting = after['wait:next-run'] ?? 0;
  if (waiting > 0 && status.pages > 0)
    yield `${counted(waiting, 'URL was', 'URLs were')} out of reach. Run the same command again later.`;
  // Pages that are out of reach, or have gone since, were found all right.
  if (status.pages === 1 && ending === 'finished' && waiting === 0 && !status.notIndexed.gone)
    yield `Only one page was found. ${onePageHint(closing)}`;
  if (seconds > 1 && politeSeconds > seconds / 2) {
    const share = Math.min(100, Math.round((100 * politeSeconds) / seconds));
    const cause =
      settings.delay > 0
        ? 'the delay between requests. On a site you own, use --fast.'
        : 'waits that the site asked for, by Crawl-delay, 429 or 503.';
    yield `Politeness was the bottleneck: ${share}% of the time went on ${cause}`;
  }
  if (status.errors > 0) yield `To list the broken links: ${PROGRAM} report broken${where}`;
  if (status.pages > 0) yield `Next: ${PROGRAM} search "some words"${where}`;
}

export function closingLines(closing: Closing): string[] {
  return [headline(closing), ...counts(closing), ...advice(closing)];
}

/** `where` has the flags that name the crawl. */
export function heldLines(
  { held, heldDeletions }: Pick<CrawlStatus, 'held' | 'heldDeletions'>,
  where: string,
): string[] {
  if (heldDeletions === 0) return [];
  const listed = held.slice(0, LISTED_GROUPS);
  const rest = heldDeletions - listed.reduce((sum, { pages }) => sum + pages, 0);
  return [
    `Holding the changes to ${counted(heldDeletions, 'page')}; what was published stays, and the next crawl asks again:`,
    ...listed.map(
      ({ host, pages, url, detail }) => `  ${counted(pages, 'page')} of ${host}, such as ${url}: ${detail}`,
    ),
    ...(rest > 0 ? [`  and ${rest} more; "${PROGRAM} index${where}" lists them all`] : []),
    `If the site has really changed so: ${PROGRAM} crawl --accept-deletions${where}`,
  ];
}
