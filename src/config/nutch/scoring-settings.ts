import type { SettingsInput } from '../schema.js';
import type { Properties } from './properties.js';

/** OPIC and LinkRank. */
export function scoringSettings(properties: Properties): SettingsInput['scoring'] {
  return {
    seedScore: properties.number('db.score.injected', 1),
    internalFactor: properties.number('db.score.link.internal', 1),
    externalFactor: properties.number('db.score.link.external', 1),
    countFiltered: properties.flag('db.score.count.filtered', false),
    iterations: properties.count('link.analyze.num.iterations', 10, 1),
    damping: properties.number('link.analyze.damping.factor', 0.85, { max: 1 }),
    initialScore: properties.number('link.analyze.initial.score', 1),
    ignoreInternalHost: properties.flag('link.ignore.internal.host', true),
    ignoreInternalDomain: properties.flag('link.ignore.internal.domain', true),
    limitPage: properties.flag('link.ignore.limit.page', true),
    limitDomain: properties.flag('link.ignore.limit.domain', true),
  };
}
