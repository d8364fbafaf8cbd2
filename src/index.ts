/// <reference types="node" preserve="true" />
/// <reference lib="esnext.disposable" preserve="true" />
// The library. Whatever is exported here is kept working in every later release.
import type { CheckLinksOptions, LinkCheckResult } from './check-links.js';
import type { MimeCounts } from './formats/commoncrawl/report.js';
import type { Crawl, OpenCrawlOptions } from './open-crawl.js';
import type { DumpCommonCrawlOptions } from './operations/dump/dump.js';
import type { ServeCrawlOptions, ServedCrawl } from './ui/server/library.js';

export type { Settings as ResolvedSettings, SettingsInput as CrawlSettings } from './config/schema.js';
export type { RunOptions } from './crawl/run.js';
export { domLinkExtractor } from './formats/dom/link-extractor.js';
export type { Document as DomDocument } from './formats/dom/parse.js';
export type { HtmlLink, HtmlMeta, HtmlScan, HtmlScript } from './formats/html/scan.js';
export { parseRobots } from './formats/robots/robots.js';
export { jsLinkExtractor } from './formats/script/link-extractor.js';
export { basicUrlNormalizer } from './formats/url/basic-normalizer.js';
export { getDomainName, getDomainSuffix, isSameDomainName } from './formats/url/domain.js';
export { getHost, getHostSegments, getPage, MalformedUrlError, reverseUrl } from './formats/url/parts.js';
export { regexUrlFilter } from './formats/url/regex-filter.js';
export { regexUrlNormalizer } from './formats/url/regex-normalizer.js';
export { chooseRepr } from './formats/url/representative.js';
export type { Fields, Link, OutlineEntry, ParsedDocument, SourceDocument } from './model/document.js';
export type { DomLinkConfig } from './model/dom-rule.js';
export { DraglineError } from './model/errors.js';
export type { Exchange } from './model/exchange.js';
export type { HeaderList } from './model/headers.js';
export type { Cause, Notes, Refusal, UrlKind, UrlState } from './model/records.js';
export type { ChangesOptions, PageChange } from './operations/changes.js';
export type { ExportSummary } from './operations/export/export.js';
export type { ExportOptions, SectionOptions } from './operations/export/request.js';
export type { FetchedPage } from './operations/links/get.js';
export type { CrawledPage, MarkdownOptions } from './operations/page-reader.js';
export type { ReportKind } from './operations/reports/kind-names.js';
export type { ReportOptions, ReportPage } from './operations/reports/report.js';
export type { Story } from './operations/reports/why.js';
export type { SettingsView } from './operations/settings-edit.js';
export type { CrawlStatus } from './operations/status.js';
export type * from './plugins/contract.js';
export type * from './plugins/sink.js';
export type { SearchResult } from './search/hits.js';
export type { SearchOptions, SuggestOptions } from './search/search.js';
export type { SectionRow } from './storage/content/markdown.js';
export type { Crawl, OpenCrawlOptions };

/** Opens a crawl, or creates it. The engine and SQLite are loaded only now. */
export async function openCrawl(options?: OpenCrawlOptions): Promise<Crawl> {
  return (await import('./open-crawl.js')).openCrawl(options);
}

export type { CheckLinksOptions, LinkCheckResult };

/** Crawls a site and checks every link. It keeps nothing unless `dir` or `store` is given. */
export async function checkLinks(options: CheckLinksOptions): Promise<LinkCheckResult> {
  return (await import('./check-links.js')).checkLinks(options);
}

export type { ServeCrawlOptions, ServedCrawl };

/** Serves a crawl's dashboard, HTTP API and search box, as `dragline serve` does. */
export async function serveCrawl(options: ServeCrawlOptions = {}): Promise<ServedCrawl> {
  return (await import('./ui/server/library.js')).serveCrawl(options);
}

export type { DumpCommonCrawlOptions, MimeCounts };

/** Writes the Common Crawl dump of a crawl, of WARC files or of Nutch segments, and resolves to the counts by type. */
export async function dumpCommonCrawl(options: DumpCommonCrawlOptions): Promise<MimeCounts> {
  return (await import('./operations/dump/dump.js')).dumpCommonCrawl(options);
}
