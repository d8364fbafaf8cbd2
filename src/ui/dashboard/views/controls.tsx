// The head of the overview: what is being crawled, and the buttons that steer it.
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { ControlState, CrawlOverview } from '../../server/responses.js';
import { post } from '../api.js';
import { counted, formatCount, formatTime, withoutScheme } from '../format.js';
import { standingOf } from '../overview-data.js';
import { useAction } from '../parts/action.js';
import { Notice } from '../parts/frames.js';
import { linkTo } from '../route.js';
import { LimitForm, SCOPES, SeedsForm, StartForm } from './start.js';

function Heading({ crawl: { seeds, seedCount, settings, status } }: { crawl: CrawlOverview }): VNode {
  const [seed] = seeds;
  const { startedAt, endedAt } = status.lastRun ?? {};
  const facts = [
    SCOPES[settings.scope],
    `${counted(settings.hostConcurrency, 'connection')} a host${settings.delay ? `, ${settings.delay} s apart` : ''}`,
    settings.maxPages && `up to ${counted(settings.maxPages, 'page')}`,
    startedAt && `started ${formatTime(startedAt)}`,
    endedAt && `ended ${formatTime(endedAt)}`,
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
  const [form, setForm] = useState<'run' | 'limit' | null>(null);
  const { perform, error } = useAction(reload);
  const { phase } = control;
  const isIdle = phase === 'idle';
  const isLocked = phase === 'elsewhere' || phase === 'stopping';
  const { explanation, tone } = standingOf({ crawl, control });
  const { outcome, complete, pages, queued } = crawl.status;
  const isAtLimit = outcome?.ending === 'page-limit';
  const canResume = outcome ? !isAtLimit && outcome.ending !== 'finished' : !complete;
  useEffect(() => setForm(null), [isIdle]);
  const opener = (name: 'run' | 'limit', label: string, kind = ''): VNode => (
    <button
      type="button"
      class={`button ${kind}`}
      disabled={isLocked}
      aria-expanded={form === name}
      onClick={() => setForm(form === name ? null : name)}
    >
      {label}
    </button>
  );
  // Another button may stand in this place by the second click of a double click.
  const steer = (action: string, label: string, kind = ''): VNode => (
    <button
      type="button"
      class={`button ${kind}`}
      disabled={isLocked}
      onClick={({ detail }) => detail < 2 && perform(() => post(`crawl/${action}`))}
    >
      {label}
    </button>
  );
  const finishForm = (): void => {
    setForm(null);
    reload();
  };
  return (
    <>
      <div class="heading">
        <Heading crawl={crawl} />
        <div class="actions">
          {isIdle && canResume && steer('start', 'Resume', 'primary')}
          {isIdle && isAtLimit && opener('limit', 'Raise the limit…', 'primary')}
          {!isIdle && (phase === 'paused' ? steer('resume', 'Resume', 'primary') : steer('pause', 'Pause'))}
          {!isIdle && steer('stop', 'Stop')}
          {opener('run', isIdle ? 'New run…' : 'Add seeds…')}
        </div>
      </div>
      {error && <Notice tone="broken">{error}</Notice>}
      {explanation && <Notice tone={tone}>{explanation}</Notice>}
      {form === 'limit' && <LimitForm reached={crawl.settings.maxPages ?? pages} queued={queued} onDone={finishForm} />}
      {form === 'run' &&
        (isIdle ? <StartForm settings={crawl.settings} onDone={finishForm} /> : <SeedsForm onDone={finishForm} />)}
    </>
  );
}
