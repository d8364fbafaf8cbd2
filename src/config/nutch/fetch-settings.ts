import type { SettingsInput } from '../schema.js';
import type { ConfFolder } from './conf-folder.js';
import type { Properties } from './properties.js';

/** The largest values that the settings allow, which stand for Nutch's "no limit". */
const MOST_BYTES = 1 << 30;
const MOST_SECONDS = 2_000_000;

/** Who we say we are, how fast we ask, and how much we take. */
export function fetchSettings(folder: ConfFolder): SettingsInput {
  const { properties } = folder;
  const timeoutSeconds = properties.count('http.timeout', 10_000) / 1000;
  return {
    ...agentSettings(folder),
    ...politenessSettings(folder),
    ...proxySettings(properties),
    timeout: secondsOrMost(properties.limit('http.time.limit', -1) || timeoutSeconds),
    maxBytes: Math.max(1, Math.min(properties.limit('http.content.limit', 1 << 20) ?? MOST_BYTES, MOST_BYTES)),
    // Nutch counts failures, the first try among them.
    retries: Math.max(0, properties.count('db.fetch.retry.max', 3) - 1),
    parseTimeout: secondsOrMost(properties.limit('parser.timeout', 30)),
    http2: properties.flag('http.useHttp2', false),
    // Nutch's default is not to check. Here only the user's own word turns checking off.
    insecure:
      properties.isUsers('http.tls.certificates.check') && !properties.flag('http.tls.certificates.check', true),
  };
}

function secondsOrMost(seconds: number | undefined): number {
  return Math.min(seconds || MOST_SECONDS, MOST_SECONDS);
}

function agentSettings({ properties, notes }: ConfFolder): SettingsInput {
  const oneLine = (part: string): string | undefined => properties.text(`http.agent.${part}`)?.replace(/\s+/g, ' ');
  const robotsAgents = properties.list('http.robots.agents').filter((agent) => agent !== '*');
  const [name, url, email] = [oneLine('name'), oneLine('url'), oneLine('email')];
  const contact = email ?? url;
  if (!name) {
    notes.push('http.agent.name is not set, so the crawler goes by its own name.');
    return { robotsAgents, contact };
  }
  const product = [name, oneLine('version')].filter(Boolean).join('/');
  const details = [oneLine('description'), url, email].filter(Boolean).join('; ');
  return { agentName: name, robotsAgents, contact, userAgent: details ? `${product} (${details})` : product };
}

function politenessSettings(folder: ConfFolder): SettingsInput {
  const { properties } = folder;
  const seconds = (name: string, fallback: number): number => properties.number(name, fallback, { max: MOST_SECONDS });
  const threadsName = properties.isUsers('fetcher.threads.per.host') ? 'host' : 'queue';
  const hostConcurrency = properties.count(`fetcher.threads.per.${threadsName}`, 1, 1);
  // With several threads to a queue Nutch goes by its minimum delay. A delay that the user chose is kept all the same.
  const hasOnlyPlainDelay =
    properties.isUsers('fetcher.server.delay') && !properties.isUsers('fetcher.server.min.delay');
  const usesMinimum = hostConcurrency > 1 && !hasOnlyPlainDelay;
  const mode = properties.choice('fetcher.queue.mode', ['byHost', 'byDomain', 'byIP'], 'byHost');
  if (mode === 'byDomain') folder.ignore('fetcher.queue.mode', 'requests are spaced by host and limited by IP address');
  return {
    delay: usesMinimum ? seconds('fetcher.server.min.delay', 0) : seconds('fetcher.server.delay', 5),
    hostConcurrency,
    addressConcurrency: mode === 'byIP' ? hostConcurrency : undefined,
    concurrency: properties.count('fetcher.threads.fetch', 10, 1),
    maxCrawlDelay: Math.min(properties.limit('fetcher.max.crawl.delay', 30) ?? MOST_SECONDS, MOST_SECONDS),
  };
}

function proxySettings(properties: Properties): SettingsInput {
  const host = properties.text('http.proxy.host');
  if (!host) return {};
  properties.choice('http.proxy.type', ['HTTP'], 'HTTP');
  const port = properties.number('http.proxy.port', 8080, { min: 1, max: 65_535, whole: true });
  const proxy = URL.parse(`http://${host}:${port}`) ?? properties.fail('http.proxy.host', 'must be a host name');
  proxy.username = encodeURIComponent(properties.text('http.proxy.username') ?? '');
  proxy.password = encodeURIComponent(properties.text('http.proxy.password') ?? '');
  return { proxy: proxy.href, noProxy: properties.list('http.proxy.exception.list') };
}
