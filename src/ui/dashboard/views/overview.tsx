import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { CrawlStatus } from '../../../operations/status.js';
import type { Throughput } from '../../../operations/views/activity.js';
import type { HostOrder, HostRow } from '../../../storage/queries/hosts.js';
import type { CrawlOverview } from '../../server/responses.js';
import { type Paged, useApi } from '../api.js';
import { counted, formatBytes, formatCount, formatDuration, formatRate, formatTime, sum } from '../format.js';
import { refreshMs } from '../overview-data.js';
import { Bars, QueueChart, Shares, ThroughputChart } from '../parts/charts.js';
import { Card, type Column, Empty, Notice, PagedTable } from '../parts/frames.js';
import { toneOfStatus } from '../parts/urls.js';
import { linkTo, type Route, vary } from '../route.js';
import { Controls, type ControlsProps } from './controls.js';

const RATE_WINDOW_MS = 10_000;

/** Over the last few seconds while the crawl is going, else over the run. */
function rateOf({ start, stepMs, steps }: Throughput, isLive: boolean): number {
  const end = start + steps.length * stepMs;
  if (steps.length === 0 || (isLive && Date.now() - end > RATE_WINDOW_MS)) return 0;
  const counting = isLive && steps.length > 1 ? steps.slice(-1 - Math.ceil(RATE_WINDOW_MS / stepMs), -1) : steps;
  return (1000 * sum(counting.flat())) / (counting.length * stepMs);
}

function Figures({ crawl, isLive }: { crawl: CrawlOverview; isLive: boolean }): VNode {
  const { status, throughput, settings } = crawl;
  const { pages, queued, errors, indexed, bytes, states } = status;
  const rate = rateOf(throughput, isLive);
  const left = Math.min(queued, (settings.maxPages ?? Number.POSITIVE_INFINITY) - pages);
  const queueNote =
    isLive && rate > 0 && left > 0 ? `about ${formatDuration((1000 * left) / rate)} left` : 'URLs waiting';
  const figures = [
    [
      'Pages',
      formatCount(pages),
      `${formatBytes(bytes)} received`,
      'fetched',
      linkTo('structure', { group: 'fetched' }),
    ],
    ['Speed', formatRate(rate), isLive ? 'responses a second' : 'a second, on average', 'plain', undefined],
    ['Queued', formatCount(queued), queueNote, 'queued', linkTo('structure', { group: 'queued' })],
    ['Broken', formatCount(errors), 'gone or failed', 'broken', linkTo('reports', { kind: 'broken' })],
    [
      'Skipped',
      formatCount(states.skipped ?? 0),
      'by scope and rules',
      'skipped',
      linkTo('reports', { kind: 'skipped' }),
    ],
    ['Indexed', formatCount(indexed), 'pages to search', 'plain', linkTo('search')],
  ];
  return (
    <div class="figures">
      {figures.map(([label, value, note, tone, href]) => (
        <a key={label} href={href} class={tone}>
          <span>{label}</span>
          <b>{value}</b>
          <small>{note}</small>
        </a>
      ))}
    </div>
  );
}

function Concerns({ status, warnings }: { status: CrawlStatus; warnings: string[] }): VNode {
  const { sinks, held, heldDeletions, running } = status;
  return (
    <>
      {sinks
        .filter(({ error }) => error)
        .map(({ name, backlog, error }) => (
          <Notice key={name} tone="broken">
            The {name} index is {counted(backlog, 'change')} behind: {error}
          </Notice>
        ))}
      {heldDeletions > 0 && !running && (
        <Notice tone="redirected">
          Holding the changes to {counted(heldDeletions, 'page')}: on {held[0]?.host}, {held[0]?.detail}. If the site
          has really changed so, run <code>dragline crawl --accept-deletions</code>.
        </Notice>
      )}
      {warnings.length > 0 && (
        <details class="notice redirected" open={status.pages === 0}>
          <summary>{counted(warnings.length, 'message')} from this run</summary>
          <ul>
            {warnings.map((warning) => (
              <li key={warning}>{warning}</li>
            ))}
          </ul>
        </details>
      )}
    </>
  );
}

function hostShares({ fetched, failed, queued, known }: HostRow): Record<string, number> {
  return { fetched, broken: failed, queued, skipped: known - fetched - failed - queued };
}

function Hosts({ route, isLive }: { route: Route; isLive: boolean }): VNode {
  const { order = 'fetched', cursor } = route.values;
  const answer = useApi<Paged<HostRow>>('hosts', { order, cursor, limit: 10 }, () => refreshMs(isLive));
  useEffect(answer.reload, [isLive]);
  const figure = (field: Exclude<HostOrder, 'discovery'>, label: string): Column<HostRow> => ({
    label,
    kind: 'figure',
    heading: (
      <a href={vary(route, { order: field, cursor: null })} aria-current={order === field || undefined}>
        {label}
      </a>
    ),
    cell: (host) => <span class={host[field] ? undefined : 'muted'}>{formatCount(host[field])}</span>,
  });
  const name = (host: HostRow): VNode => (
    <div class="host">
      <span>
        {host.name || <span class="muted">(no host)</span>}
        {host.notBefore > Date.now() && <small class="muted"> rests until {formatTime(host.notBefore)}</small>}
      </span>
      <Shares counts={hostShares(host)} />
    </div>
  );
  const columns = [
    { label: 'Host', cell: name },
    figure('fetched', 'Fetched'),
    figure('queued', 'Queued'),
    figure('failed', 'Broken'),
    figure('known', 'Known'),
  ];
  return (
    <Card title="Hosts">
      <PagedTable compact answer={answer} route={route} columns={columns} />
    </Card>
  );
}

function Tallies({ status }: { status: CrawlStatus }): VNode {
  const reportOf = (code: string): string | undefined =>
    +code < 300 || +code === 304 ? undefined : linkTo('reports', { kind: +code < 400 ? 'redirects' : 'broken' });
  return (
    <div class="columns">
      <Card title="Statuses">
        <Bars counts={status.statuses} toneOf={(code) => toneOfStatus(+code)} linkOf={reportOf} />
      </Card>
      <Card title="Media types">
        <Bars counts={status.types} toneOf={() => 'fetched'} />
      </Card>
      <Card title="Skipped, by reason">
        <Bars
          counts={status.skipped}
          toneOf={() => 'skipped'}
          linkOf={(reason) => linkTo('reports', { kind: 'skipped', reason })}
        />
      </Card>
    </div>
  );
}

export function OverviewView(props: ControlsProps & { route: Route }): VNode {
  const { route, crawl, control } = props;
  const { status, throughput, queue } = crawl;
  const isLive = control.phase !== 'idle';
  return (
    <>
      <Controls {...props} />
      <Concerns status={status} warnings={control.warnings} />
      <Figures crawl={crawl} isLive={isLive} />
      <div class="columns">
        <Card title="Responses a second">
          {throughput.steps.length > 0 ? (
            <ThroughputChart throughput={throughput} />
          ) : (
            <Empty title="No response yet" />
          )}
        </Card>
        {(isLive || queue.length > 1) && (
          <Card title="Queue">
            {queue.length > 1 ? <QueueChart samples={queue} /> : <Empty title="Waiting for the queue to change" />}
          </Card>
        )}
      </div>
      <Tallies status={status} />
      <Hosts route={route} isLive={isLive} />
    </>
  );
}
