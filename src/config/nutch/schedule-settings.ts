import type { SettingsInput } from '../schema.js';
import type { ConfFolder } from './conf-folder.js';

const DAY_SECONDS = 86_400;
const FRACTION = { max: 1 };
const INTERVAL = { min: 1 };

/** When pages fall due again. */
export function scheduleSettings(folder: ConfFolder): SettingsInput['schedule'] {
  const { properties } = folder;
  const className = properties.text('db.fetch.schedule.class')?.replace(/^.*\./, '') ?? 'DefaultFetchSchedule';
  const isAdaptive = className.endsWith('AdaptiveFetchSchedule');
  if (className !== 'DefaultFetchSchedule' && className !== 'AdaptiveFetchSchedule') {
    folder.ignore('db.fetch.schedule.class', `the ${isAdaptive ? 'adaptive' : 'fixed'} schedule is used in its place`);
  }
  const common = {
    interval: properties.number('db.fetch.interval.default', 30 * DAY_SECONDS, INTERVAL),
    maxInterval: properties.number('db.fetch.interval.max', 90 * DAY_SECONDS, INTERVAL),
    conditional: properties.flag('http.enable.if.modified.since.header', true),
  };
  if (!isAdaptive) return { type: 'fixed', ...common };
  const prefix = 'db.fetch.schedule.adaptive';
  return {
    type: 'adaptive',
    ...common,
    increaseRate: properties.number(`${prefix}.inc_rate`, 0.4),
    decreaseRate: properties.number(`${prefix}.dec_rate`, 0.2, FRACTION),
    adaptiveMin: properties.number(`${prefix}.min_interval`, 60, INTERVAL),
    adaptiveMax: properties.number(`${prefix}.max_interval`, 365 * DAY_SECONDS, INTERVAL),
    syncDelta: properties.flag(`${prefix}.sync_delta`, true),
    syncDeltaRate: properties.number(`${prefix}.sync_delta_rate`, 0.3, FRACTION),
  };
}
