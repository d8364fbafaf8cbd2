// The head of the overview: what is being crawled, and the buttons that steer it.
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { ControlState, CrawlOverview } from '../../server/responses.js';
import { post } from '../api.js';
import { counted, formatCount, formatDuration, formatTime, withoutScheme } from '../format.js';
import { standingOf } from '../overview-data.js';
import { useAction } from '../parts/action.js';
import { Notice } from '../parts/frames.js';
import { linkTo } from '../route.js';
import { SCOPES, SeedsForm, StartForm } from './start.js';

function Heading({ crawl: { seeds, seedCount, settings, status } }: { crawl: CrawlOverview }): VNode {
  const [seed] = seeds;
  const { startedAt, endedAt } = status.lastRun ?? {};
  const facts = [
    SCOPES[settings.scope],
    `${counted(settings.hostConcurrency, 'connection')} a host${settings.delay ? `, ${settings.delay} s apart` : ''}`,
    settings.maxPages && `up to ${counted(settings.maxPages, 'page')}`,
    startedAt && `started ${formatTime(startedAt)}`,
    startedAt && endedAt && `took ${formatDuration(Date.parse(endedAt) - Date.parse(startedAt))}`,
  ];
  return (
    <div>
      <h1>
        {seed ? <a href={linkTo('page', { url: seed })}>{withoutScheme(seed).replace(/\/$/, '')}</a> : 'The crawl'}
        {seedCount > 1 && <small title={seeds.slice(1).join('\n')}> and {formatCount(seedCount - 1)} more</small>}
      </h1>
      <p class="muted">{facts.filter(Boolean).join(' · ')}</p>
    </div>
  );
}

export type ControlsProps = { crawl: CrawlOverview; control: ControlState; reload(): void };

export function Controls({ crawl, control, reload }: ControlsProps): VNode {
  const [isFormOpen, setFormOpen] = useState(false);
  const { perform, error } = useAction(reload);
  const { phase } = control;
  const isIdle = phase === 'idle';
  const isLocked = phase === 'elsewhere' || phase === 'stopping';
  const { explanation, tone } = standingOf({ crawl, control });
  useEffect(() => setFormOpen(false), [isIdle]);
  const steer = (action: string, label: string, kind = ''): VNode => (
    <button
      type="button"
      class={`button ${kind}`}
      disabled={isLocked}
      onClick={() => perform(() => post(`crawl/${action}`))}
    >
      {label}
    </button>
  );
  const finishForm = (): void => {
    setFormOpen(false);
    reload();
  };
  return (
    <>
      <div class="heading">
        <Heading crawl={crawl} />
        <div class="actions">
          {isIdle && !crawl.status.complete && steer('start', 'Resume', 'primary')}
          {!isIdle && (phase === 'paused' ? steer('resume', 'Resume', 'primary') : steer('pause', 'Pause'))}
          {!isIdle && steer('stop', 'Stop')}
          <button
            type="button"
            class="button"
            disabled={isLocked}
            aria-expanded={isFormOpen}
            onClick={() => setFormOpen(!isFormOpen)}
          >
            {isIdle ? 'New run…' : 'Add seeds…'}
          </button>
        </div>
      </div>
      {error && <Notice tone="broken">{error}</Notice>}
      {explanation && <Notice tone={tone}>{explanation}</Notice>}
      {isFormOpen &&
        (isIdle ? <StartForm settings={crawl.settings} onDone={finishForm} /> : <SeedsForm onDone={finishForm} />)}
    </>
  );
}
