// The library. Whatever is exported here is kept working in every later release.
import type { MimeCounts } from './commoncrawl/report.js';
import type { Crawl, OpenCrawlOptions } from './runtime/crawl.js';
import type { DumpCommonCrawlOptions } from './runtime/dump.js';

export type { SettingsInput as CrawlSettings } from './config/schema.js';
export type { FoundLink, Page, Plugin, PluginContext, PluginFactory } from './contracts/plugin.js';
export type { Sink } from './contracts/sink.js';
export { domLinkExtractor } from './dom/link-extractor.js';
export type { CrawledPage } from './jobs/page-rows.js';
export type { Link, SourceDocument } from './model/document.js';
export type { DomLinkConfig } from './model/dom-rule.js';
export { DraglineError } from './model/errors.js';
export { parseRobots } from './robots/robots.js';
export type { RunOptions } from './runtime/crawl-run.js';
export type { SettingsView } from './runtime/settings-edit.js';
export type { CrawlStatus } from './runtime/status.js';
export type { Story } from './runtime/why.js';
export { jsLinkExtractor } from './script/link-extractor.js';
export type { SearchResult } from './search/hits.js';
export { basicUrlNormalizer } from './url/basic-normalizer.js';
export { getDomainName, getDomainSuffix, isSameDomainName } from './url/domain.js';
export { getHost, getHostSegments, getPage, MalformedUrlError, reverseUrl } from './url/parts.js';
export { regexUrlFilter } from './url/regex-filter.js';
export { regexUrlNormalizer } from './url/regex-normalizer.js';
export { chooseRepr } from './url/representative.js';
export type { Crawl, OpenCrawlOptions };

/** Opens a crawl, or creates it. The engine and SQLite are loaded only now. */
export async function openCrawl(options?: OpenCrawlOptions): Promise<Crawl> {
  return (await import('./runtime/crawl.js')).openCrawl(options);
}

export type { DumpCommonCrawlOptions, MimeCounts };

/** Writes the Common Crawl dump of a crawl, of WARC files or of Nutch segments, and resolves to the counts by type. */
export async function dumpCommonCrawl(options: DumpCommonCrawlOptions): Promise<MimeCounts> {
  return (await import('./runtime/dump.js')).dumpCommonCrawl(options);
}
