// Judges the known URLs again: by themselves, and where that cannot tell, by the stored links to them.
import type { Settings } from '../../config/schema.js';
import { pluginDigest } from '../../plugins/loading/digest.js';
import { offlineContext } from '../../plugins/loading/load.js';
import { createPipeline } from '../pipeline/create.js';
import { limitUserHooks } from '../pipeline/offline-hook-limit.js';
import type { RunParts } from '../setup.js';
import { PULSE } from '../worker/messages.js';
import { applyRules, filterDigest, identityDigest, type RuleChange } from './admission.js';
import { ProbeReplay } from './replay.js';

/** What `meta` holds of the rules by which the known URLs were judged. */
export interface RuleDigests {
  filters: string;
  identity: string;
  /** Null for none. Older crawls lack this and `followLinks`. */
  plugins?: string | null;
  followLinks?: string;
  /** Of the settings that belong to seeds. */
  sites?: string | undefined;
}

export function ruleDigests(settings: Settings, sites?: string): RuleDigests {
  const { followLinks, internalBy } = settings.rules;
  return {
    filters: filterDigest(settings),
    identity: identityDigest(settings),
    plugins: pluginDigest(settings),
    followLinks: `${followLinks} ${internalBy}`,
    sites,
  };
}

/** Whether a known URL might get another verdict. */
export function rulesDiffer(stored: RuleDigests | undefined, now: RuleDigests): boolean {
  return (['filters', 'plugins', 'followLinks', 'sites'] as const).some((name) => stored?.[name] !== now[name]);
}

/** Its own pipeline, since reading a page leaves traces in one: links count as reported, and trap rules remember. */
function linkReviewer({ storage, plan, warn }: RunParts): RuleChange['reviewLinks'] {
  const { settings } = plan;
  return async (records) => {
    const { reviewLinks } = await import('./review-links.js');
    const replay = new ProbeReplay();
    const lookUp = replay.around(async (urls) =>
      (await storage.reader.lookUp(urls)).map(({ url, state, guess }) => ({ url, state, guess: guess === 1 })),
    );
    const watch = { isWaitingOnHost: () => false, pulse: new Float64Array(PULSE.length) };
    const context = { ...offlineContext(settings, warn), lookUp };
    const pipeline = await createPipeline(context, watch, plan.pipeline.urlFilter.scope);
    limitUserHooks(pipeline.hooks, settings);
    return reviewLinks({ ...storage, settings, pipeline, replay }, records).finally(() => pipeline.hooks.close());
  };
}

/** Call it while `meta` still has the earlier digests. */
export async function applyCurrentRules(parts: RunParts): Promise<void> {
  const { storage, store, plan } = parts;
  const { settings, pipeline } = plan;
  const stored = await storage.reader.meta<RuleDigests>('rules');
  const now = ruleDigests(settings);
  const hasLinkHook = pipeline.hooks.userPlugins.some(
    ({ parse, extractLinks, document }) => parse || extractLinks || document,
  );
  await applyRules(store, storage.reader, pipeline.urlFilter, settings, {
    formerPlugins:
      stored?.plugins === undefined
        ? 'unknown'
        : stored.plugins !== null && stored.plugins !== now.plugins
          ? 'changed'
          : 'same',
    isFollowLinksNew: stored?.followLinks !== now.followLinks,
    hasLinkRules: hasLinkHook || settings.rules.followLinks !== 'all',
    reviewLinks: linkReviewer(parts),
  });
}
