import { STATUS_CODES } from 'node:http';
import type { Exchange, Truncation } from '../../model/exchange.js';
import { type HeaderList, headerValue } from '../../model/headers.js';
import { parseRequest } from '../warc/http-message.js';
import { type Content, type CrawlDatum, PROTOCOL_CODE_KEY } from './writables.js';

/** The usual HTTP status behind each fetch status, for segments that do not keep the real one. */
const HTTP_STATUS_BY_FETCH_STATUS: Readonly<Record<number, number>> = {
  33: 200,
  34: 503,
  35: 302,
  36: 301,
  37: 404,
  38: 304,
};
const NUTCH_KEY = /^(?:_.*_$|nutch\.|http\.content\.truncated)/;
/** Common Crawl's prefix for headers that no longer describe the stored body. */
const STALE_PREFIX = 'X-Crawler-';
const LATEST_DATE = Date.UTC(9999, 11, 31);

export function isFetchStatus(status: number): boolean {
  return status in HTTP_STATUS_BY_FETCH_STATUS;
}

/** `fallbackTime` is for a record that says nothing of when it was fetched. */
export function exchangeOfContent(content: Content, datum: CrawlDatum | undefined, fallbackTime: number): Exchange {
  const value = (name: string): string | undefined => headerValue(content.metadata, name);
  const statusLine = /^(HTTP\/[\d.]+) (\d{3})/i.exec(value('_response.headers_') ?? '');
  const status =
    [statusLine?.[2], value(PROTOCOL_CODE_KEY), datum?.protocolCode].map(Number).find(isHttpStatus) ??
    HTTP_STATUS_BY_FETCH_STATUS[datum?.status ?? Number(value('_fst_'))] ??
    200;
  const times = [datum?.fetchedAt ?? 0, Number(value('nutch.fetch.time')), Date.parse(value('date') ?? '')];
  return {
    url: content.url,
    ...parseRequest(Buffer.from(value('_request_') ?? '')),
    fetchedAt: times.find((time) => time > 0 && time < LATEST_DATE) ?? fallbackTime,
    address: value('_ip_') ?? null,
    protocol: statusLine?.[1]?.toUpperCase() ?? 'HTTP/1.1',
    status,
    statusText: STATUS_CODES[status] ?? '',
    headers: headersOf(content),
    payload: content.body,
    truncated: truncationOf(content, status),
  };
}

const isHttpStatus = (code: number): boolean => Number.isInteger(code) && code >= 100 && code <= 999;

function headersOf({ metadata, body }: Content): HeaderList {
  const headers: [string, string][] = [];
  for (const [name, text] of metadata) {
    if (NUTCH_KEY.test(name)) continue;
    const value = /[\u0100-\uffff]/.test(text) ? Buffer.from(text).toString('latin1') : text;
    const isStale =
      /^(?:content|transfer)-encoding$/i.test(name) ||
      (/^content-length$/i.test(name) && value !== String(body.length));
    headers.push([isStale ? STALE_PREFIX + name : name, value]);
  }
  if (headerValue(headers, 'content-length') === undefined && headerValue(metadata, 'content-length') !== undefined) {
    headers.push(['Content-Length', String(body.length)]);
  }
  return headers;
}

function truncationOf({ metadata, body }: Content, status: number): Truncation | null {
  if (headerValue(metadata, 'http.content.truncated') === 'true') {
    const reason = headerValue(metadata, 'http.content.truncated.reason')?.toLowerCase();
    return reason === 'length' || reason === 'time' || reason === 'disconnect' ? reason : 'unspecified';
  }
  const isComparable = status !== 304 && headerValue(metadata, 'content-encoding') === undefined;
  return isComparable && Number(headerValue(metadata, 'content-length')) > body.length ? 'length' : null;
}
