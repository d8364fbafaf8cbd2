// Why a URL was, or was not, crawled.

import type { Given } from '../../config/layers.js';
import { isRendering } from '../../config/rendering.js';
import type { Settings } from '../../config/schema.js';
import { offlinePipeline } from '../../crawl/pipeline/create.js';
import type { Pipeline } from '../../crawl/pipeline/pipeline.js';
import type { UrlFilter } from '../../crawl/pipeline/url-filter.js';
import { attachmentsAmong } from '../../crawl/rules/referrals.js';
import { SeedFollower } from '../../crawl/rules/seed-follower.js';
import { previewSettings, updateOf } from '../../crawl/rules/seed-settings.js';
import { parseRobots, type RobotsVerdict } from '../../formats/robots/robots.js';
import { originOf } from '../../formats/url/fingerprint.js';
import { hasRoute } from '../../formats/url/fragments.js';
import { withoutFragment } from '../../formats/url/resolve.js';
import { UsageError } from '../../model/errors.js';
import type { CrawlSearch } from '../../search/search.js';
import { unlessAction } from '../../storage/policy/action-guard.js';
import { type CommandSettings, settingsAfter } from '../../storage/settings.js';
import type { Storage } from '../../storage/storage.js';
import { readStored } from '../../storage/stored-settings.js';
import { knownAmong, readingsOf, secretsOf } from './pasted.js';
import type { Reports } from './report.js';
import { type Story, tellStory } from './sentences.js';
import { type StoryFacts, storedFacts, unknownFacts } from './story.js';

export type { Story };

interface Rules {
  /** What it was built from, as JSON. */
  key: string;
  pipeline: Promise<Pipeline>;
  seeds: SeedFollower;
}

async function closeRules(rules: Rules | undefined): Promise<void> {
  await (await rules?.pipeline.catch(() => undefined))?.hooks.close();
}

async function similarTo(storage: Storage, url: string): Promise<string[]> {
  const [, host, path, query = ''] = /^https?:\/\/(?:www\.)?([^/]*)([^?]*)(\?.*)?/.exec(url) ?? [];
  if (path === undefined) return [];
  const stem = path.replace(/\/(?:index\.html?)?$/, '');
  const origins = ['https://', 'https://www.', 'http://', 'http://www.'].map((start) => start + host);
  const paths = [stem, `${stem}/`, `${stem}/index.html`].flatMap((variant) => [variant, variant + query]);
  const records = await storage.reader.lookUp(origins.flatMap((origin) => paths.map((rest) => origin + rest)));
  return records.map((record) => record.url);
}

async function robotsVerdict(storage: Storage, settings: Settings, url: string): Promise<RobotsVerdict | null> {
  const record = /^https?:\/\//.test(url) && (await storage.reader.robots(originOf(url)));
  if (!record) return null;
  return parseRobots(Buffer.from(record.body, 'base64'), [settings.agentName, ...settings.robotsAgents]).decide(url);
}

/** Keeps the URL rules between questions, since building them loads the plugins. */
export class UrlExplainer {
  private rules: Rules | undefined;

  constructor(
    private readonly storage: Storage,
    private readonly given: Given,
    private readonly reports: Reports,
    private readonly search: CrawlSearch,
  ) {}

  /** `text` is a URL as a user would paste it: with or without scheme and fragment, or a path on any crawled site. */
  async explain(text: string): Promise<Story> {
    const { storage, given } = this;
    const { readings: written, isPath } = await readingsOf(storage, text);
    const command = settingsAfter(await readStored(storage.database), given);
    const { settings } = command;
    const hasRoutes = isRendering(settings) || (await storage.reader.counters())['seeds:rendered'];
    const readings = written.flatMap((url) => (hasRoutes || !hasRoute(url) ? url : [withoutFragment(url), url]));
    const urlFilter = await this.urlFilter(command);
    const [asked = text] = readings;
    const target = urlFilter.check(asked, 'page', false);
    const spellings = readings.flatMap((url) => [url, urlFilter.check(url, 'page', false).url]);
    const [record, ...others] = await knownAmong(storage, spellings);
    const facts: StoryFacts = record ? await storedFacts(this.reports.source(), record) : unknownFacts(target.url);
    const robots = urlFilter.scope.at(facts.url).robots ? await robotsVerdict(storage, settings, facts.url) : null;
    facts.isOnCrawledSite = urlFilter.scope.contains(facts.url, true);
    if (isPath) facts.similar = others.map(({ url }) => url);
    else if (!readings.includes(facts.url) && !facts.normalizedFrom.includes(asked))
      facts.normalizedFrom.unshift(asked);
    facts.indexRule = urlFilter.scope.notIndexed(facts.url);
    if (record) {
      const verdict = target.isWeb ? urlFilter.check(record.url, record.kind, record.seed === 1).skip : target.skip;
      const skip = record.inSitemap ? unlessAction(verdict) : verdict;
      // Scope decides which URLs come in. One that was imported, or fetched under a wider scope, stays and is revisited.
      const rule = skip?.reason === 'scope' && record.state !== 'skipped' && facts.triedAt !== null ? null : skip;
      const keptOutOfScope =
        rule !== skip && (await attachmentsAmong([record], storage.reader, urlFilter.scope)).size === 0;
      return tellStory({
        ...facts,
        rule,
        keptOutOfScope,
        robots,
        indexes: await this.search.states(settings, record.id),
      });
    }
    const barred = robots?.allowed === false && {
      reason: 'robots',
      detail: `robots.txt line ${robots.line}: ${robots.rule}`,
    };
    const similar = await similarTo(storage, facts.url);
    return tellStory({ ...facts, ...(target.skip ?? barred), rule: target.skip, robots, similar });
  }

  /** For a command that changes what it names. */
  async explainOne(text: string): Promise<Story> {
    const story = await this.explain(text);
    if (story.id === null || story.similar.length === 0) return story;
    throw new UsageError(`${text} may be ${story.url} or ${story.similar[0]}. Give the whole URL.`);
  }

  close(): Promise<void> {
    return closeRules(this.rules);
  }

  private async urlFilter({ shared, changes, settings }: CommandSettings): Promise<UrlFilter> {
    const { database } = this.storage;
    const key = JSON.stringify(settings);
    let outdated: Rules | undefined;
    if (this.rules?.key !== key) {
      const pipeline = offlinePipeline(settings, () => {});
      const seeds = new SeedFollower(database, async (stored) =>
        previewSettings(
          database,
          updateOf({ shared, changes, seeds: [], secrets: await secretsOf(this.storage), pipeline: await pipeline }),
          stored,
        ),
      );
      [outdated, this.rules] = [this.rules, { key, pipeline, seeds }];
    }
    const { pipeline, seeds } = this.rules;
    const [{ urlFilter }] = await Promise.all([pipeline, closeRules(outdated)]);
    await seeds.catchUp((news) => urlFilter.scope.learn(news));
    return urlFilter;
  }
}
