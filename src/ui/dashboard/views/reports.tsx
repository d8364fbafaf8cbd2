import type { VNode } from 'preact';
import type { Format } from '../../../operations/export/format-names.js';
import { causeInWords, skipLabelOf } from '../../../operations/reports/causes.js';
import type { ReportKind } from '../../../operations/reports/kind-names.js';
import type { ReportRows } from '../../../operations/reports/kinds.js';
import type { CrawlStatus } from '../../../operations/status.js';
import { type Paged, useApi } from '../api.js';
import { counted, formatCount } from '../format.js';
import { Card, Choices, type Column, PagedTable } from '../parts/frames.js';
import { StateBadge, StatusBadge, UrlLink } from '../parts/urls.js';
import { cursorOf, linkTo, queryOf, type Route } from '../route.js';

interface Report<Row> {
  title: string;
  about: string;
  none: string;
  columns: Column<Row>[];
}

const SHOWN_REFERRERS = 3;
const CHANGE_TONES = { added: 'fetched', changed: 'redirected', removed: 'broken' };
const URL_COLUMN = { label: 'URL', cell: ({ url }: { url: string }) => <UrlLink url={url} /> };

function Referrers({ url, referrers, anchors }: ReportRows['broken']): VNode {
  return (
    <ul class="plain-list">
      {referrers.slice(0, SHOWN_REFERRERS).map((referrer, i) => (
        <li key={referrer}>
          <UrlLink url={referrer} /> {anchors[i]?.text && <q>{anchors[i].text}</q>}
        </li>
      ))}
      {referrers.length > SHOWN_REFERRERS && (
        <li>
          <a href={linkTo('page', { url, tab: 'in' })}>and more</a>
        </li>
      )}
    </ul>
  );
}

function Outcome({ loop, targetState, targetStatus }: ReportRows['redirects']): VNode {
  return loop ? (
    <span class="badge broken">loop</span>
  ) : (
    <StateBadge state={targetState ?? 'unknown'} status={targetStatus} />
  );
}

const REPORTS: { [Kind in ReportKind]: Report<ReportRows[Kind]> } = {
  broken: {
    title: 'Broken links',
    about: 'URLs that are gone or could not be fetched, with the pages that link to them.',
    none: 'No link is broken',
    columns: [
      {
        label: 'Status',
        kind: 'brief',
        cell: ({ status, reason }) =>
          status && status >= 400 ? <StatusBadge status={status} /> : <span class="badge fault">{reason}</span>,
      },
      URL_COLUMN,
      { label: 'Linked from', cell: (row) => <Referrers {...row} /> },
    ],
  },
  unchecked: {
    title: 'Not checked',
    about: 'Links that may or may not work: their site would not tell, or was not to be asked.',
    none: 'No link was passed over',
    columns: [
      {
        label: 'Reason',
        kind: 'brief',
        cell: ({ status, reason }) => <span class="badge skipped">{status ?? reason}</span>,
      },
      URL_COLUMN,
      { label: 'Linked from', cell: (row) => <Referrers {...row} /> },
    ],
  },
  problems: {
    title: 'Problems',
    about: 'URLs whose latest try went wrong, whether or not a page links to them.',
    none: 'No URL has a problem',
    columns: [
      { label: 'State', kind: 'brief', cell: ({ state, status }) => <StateBadge state={state} status={status} /> },
      URL_COLUMN,
      { label: 'Cause', cell: (row) => causeInWords(row) },
    ],
  },
  redirects: {
    title: 'Redirects',
    about: 'URLs that lead elsewhere, and where each chain ends.',
    none: 'No URL redirects',
    columns: [
      { label: 'Status', kind: 'brief', cell: ({ status }) => status && <StatusBadge status={status} /> },
      URL_COLUMN,
      { label: 'Hops', kind: 'figure', cell: ({ hops }) => hops.length - 1 },
      { label: 'Ends at', cell: ({ target }) => target && <UrlLink url={target} /> },
      { label: 'Outcome', kind: 'brief', cell: (row) => <Outcome {...row} /> },
    ],
  },
  duplicates: {
    title: 'Duplicates',
    about: 'Pages that are indexed under another URL, since they have its content or name it as canonical.',
    none: 'No page is a duplicate',
    columns: [
      { label: 'Reason', kind: 'brief', cell: ({ reason }) => <span class="badge skipped">{reason}</span> },
      URL_COLUMN,
      { label: 'Original', cell: ({ original }) => <UrlLink url={original} /> },
    ],
  },
  skipped: {
    title: 'Skipped',
    about: 'URLs that were found and not fetched, with the rule that decided.',
    none: 'No URL was skipped',
    columns: [
      { label: 'Reason', kind: 'brief', cell: ({ reason }) => <span class="badge skipped">{reason}</span> },
      URL_COLUMN,
      { label: 'Rule', cell: (row) => causeInWords(row) },
      { label: 'Found on', cell: ({ referrer }) => referrer && <UrlLink url={referrer} /> },
    ],
  },
  traps: {
    title: 'Traps',
    about: 'Endless URL spaces, such as calendars, that the crawl cut off.',
    none: 'The crawl met no trap',
    columns: [
      {
        label: 'Cut off',
        kind: 'brief',
        cell: ({ count }) => <span class="badge skipped">{counted(count, 'URL')}</span>,
      },
      { label: 'Pattern', cell: ({ pattern }) => <code>{pattern}</code> },
      { ...URL_COLUMN, label: 'Example' },
    ],
  },
  orphans: {
    title: 'Orphans',
    about: 'URLs that a sitemap lists and no page links to.',
    none: 'No page is an orphan',
    columns: [
      { label: 'State', kind: 'brief', cell: ({ state, status }) => <StateBadge state={state} status={status} /> },
      URL_COLUMN,
      { label: 'Title', cell: ({ title }) => title },
    ],
  },
  changes: {
    title: 'Changes',
    about: 'Pages that the latest run found added, changed or removed.',
    none: 'The latest run found no change',
    columns: [
      {
        label: 'Change',
        kind: 'brief',
        cell: ({ change }) => <span class={`badge ${CHANGE_TONES[change]}`}>{change}</span>,
      },
      URL_COLUMN,
      { label: 'Title', cell: ({ title }) => title },
      {
        label: 'Difference',
        kind: 'brief',
        cell: ({ url, change }) =>
          change === 'changed' && <a href={linkTo('page', { url, tab: 'change' })}>What changed</a>,
      },
    ],
  },
};

function Rows<Kind extends ReportKind>({
  kind,
  route,
  outcome,
}: {
  kind: Kind;
  route: Route;
  outcome: CrawlStatus['outcome'];
}): VNode {
  const { reason } = route.values;
  const { columns, none } = REPORTS[kind];
  const answer = useApi<Paged<ReportRows[Kind]>>(`reports/${kind}`, { cursor: cursorOf(route), reason, limit: 25 });
  const nothing = kind === 'changes' && outcome?.needsAttention ? outcome.summary : none;
  return <PagedTable answer={answer} route={route} columns={columns} none={nothing} />;
}

const EXPORTS: Record<Format, string> = {
  jsonl: 'Pages as JSON lines',
  csv: 'Pages as CSV',
  parquet: 'Parquet',
  markdown: 'Markdown',
  sections: 'Sections',
  'llms-txt': 'llms.txt',
  graph: 'Link graph',
  warc: 'WARC',
  wacz: 'WACZ',
  wet: 'WET',
  wat: 'WAT',
};

export function Exports(): VNode {
  return (
    <Card title="Download the crawl">
      <nav class="chips" aria-label="Exports">
        {Object.entries(EXPORTS).map(([format, label]) => (
          <a key={format} href={`api/export?format=${format}`} download>
            {label}
          </a>
        ))}
      </nav>
    </Card>
  );
}

export function ReportsView({ route, status }: { route: Route; status: CrawlStatus }): VNode {
  const kinds = Object.keys(REPORTS) as ReportKind[];
  const kind = kinds.find((name) => name === route.values.kind) ?? 'broken';
  const tabs = kinds.map((name) => ({
    label: REPORTS[name].title,
    href: linkTo('reports', { kind: name }),
    isCurrent: name === kind,
  }));
  const reasons = [undefined, ...Object.keys(status.skipped)].map((reason) => ({
    label: reason ? (
      <>
        {skipLabelOf(reason)} <b>{formatCount(status.skipped[reason] ?? 0)}</b>
      </>
    ) : (
      'all'
    ),
    href: linkTo('reports', { kind, reason }),
    isCurrent: reason === route.values.reason,
  }));
  const download = (format: string, label: string): VNode => (
    <a href={`api/reports/${kind}${queryOf({ format, reason: route.values.reason })}`} download>
      {label}
    </a>
  );
  return (
    <div class="card">
      <h1 class="unseen">{REPORTS[kind].title}</h1>
      <Choices kind="tabs" label="Reports" choices={tabs} />
      <p class="muted">
        {REPORTS[kind].about} Download all rows as {download('csv', 'CSV')} or {download('jsonl', 'JSON lines')}.
      </p>
      {kind === 'skipped' && <Choices kind="chips" label="Reasons" choices={reasons} />}
      <Rows key={kind} kind={kind} route={route} outcome={status.outcome} />
    </div>
  );
}
