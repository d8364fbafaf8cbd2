// What callers may send. These schemas check each request, and describe it in the OpenAPI document.
import { z } from 'zod';
import { settingsSchema } from '../../config/schema.js';
import { FORMATS } from '../../operations/export/format-names.js';
import { REPORT_KINDS } from '../../operations/reports/kind-names.js';
import { GROUPS } from '../../operations/views/structure-tree.js';
import { HOST_ORDERS } from '../../storage/queries/hosts.js';

/** From a query string or a path. */
function whole(least: number, most?: number): z.ZodCoercedNumber {
  const expected = `expected a whole number from ${least}${most === undefined ? ' up' : ` to ${most}`}`;
  return z.coerce
    .number(expected)
    .int(expected)
    .min(least)
    .max(most ?? Number.MAX_SAFE_INTEGER);
}

const cursor = whole(0).describe('The `next` of the page before.');
const paging = (limit: number, most: number) => ({ cursor: cursor.default(0), limit: whole(1, most).default(limit) });
const filter = z.string().max(500).optional();
const id = whole(0).describe("The URL's number, as `/api/why` and search hits give it.");

export const nothing = z.strictObject({});

export const search = z.strictObject({
  q: z.string().max(1000).describe('Words, "a phrase", prefix*, OR, -unwanted, site:, type: and subcollection:.'),
  limit: whole(0, 100).default(10),
  offset: whole(0, 10_000).default(0),
  site: filter.describe('A host or domain, with a path if wanted, or a path alone.'),
  type: filter.describe('A media type, or a short name such as `pdf`.'),
  subcollection: filter,
});

export const suggest = search.omit({ offset: true }).extend({
  q: z.string().max(1000).describe('What has been typed so far.'),
  limit: whole(0, 20).default(8),
});

export const why = z.strictObject({ url: z.string().min(1).describe('A URL, or a path on any of the crawled sites.') });
export const page = z.strictObject({ id });
const section = z.string().max(1000).optional().describe('Only this section, by its anchor, heading or id.');
export const markdown = why.extend({ section });
export const pageMarkdown = page.extend({ section });
export const links = z.strictObject({ id, direction: z.enum(['in', 'out']), ...paging(20, 200) });
export const hosts = z.strictObject({ order: z.enum(HOST_ORDERS).default('fetched'), ...paging(50, 1000) });

export const changes = z.strictObject({
  after: z.string().max(100).optional().describe('The `cursor` of the last change that has been applied.'),
  maxChars: whole(1).optional().describe('Longer sections are cut into several.'),
  limit: whole(1, 1000).default(100),
});

export const body = z.strictObject({
  id: whole(0).describe("The capture's number, from a page's history."),
  as: z.enum(['file', 'text', 'page']).default('file').describe('A download, plain text, or HTML in a sandbox.'),
});

const path = z.string().describe('A host and folders, such as `example.com/docs`. Empty for the whole crawl.');
export const structure = z.strictObject({ path: path.optional() });
export const folderUrls = z.strictObject({
  path: path.default(''),
  group: z.enum(GROUPS).optional(),
  ...paging(50, 1000),
});

export const report = z.strictObject({
  kind: z.enum(REPORT_KINDS),
  reason: filter.describe('For `skipped`: only this reason.'),
  format: z.enum(['csv', 'jsonl']).optional().describe('All rows as a file, in place of one page of them.'),
  cursor: cursor.optional(),
  limit: whole(1, 1000).default(50),
});

export const exported = z.strictObject({ format: z.enum(FORMATS).default('jsonl') });

const seedList = z.array(z.string().max(8192)).max(10_000);
export const seeds = z.strictObject({ seeds: seedList.min(1) });
export const seed = z.strictObject({ url: z.string().min(1).max(8192) });

/** Only settings that name no file, module, proxy, index or secret. */
const { shape } = settingsSchema;
export const start = z.strictObject({
  seeds: seedList.optional().describe('Added to those that the crawl has.'),
  scope: shape.scope.unwrap().optional(),
  maxPages: shape.maxPages.unwrap().nullish().describe('Null lifts the limit.'),
  maxDepth: shape.maxDepth.unwrap().nullish().describe('Null lifts the limit.'),
  delay: shape.delay.unwrap().optional().describe('Seconds between requests to one host.'),
  hostConcurrency: shape.hostConcurrency.unwrap().max(256).optional(),
  assets: shape.assets.unwrap().optional().describe('Also fetch all that pages need to be shown.'),
  checkLinks: shape.checkLinks.unwrap().optional().describe('Also check the links that are not followed.'),
  refresh: z.boolean().optional().describe('Revisit every known page, due or not.'),
  repeat: z.number().min(1).optional().describe('Revisit the pages this many seconds apart, until the run is stopped.'),
});
export type StartRequest = z.output<typeof start>;
