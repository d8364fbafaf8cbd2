import type { Command } from 'commander';
import { UsageError } from '../../../model/errors.js';
import { formatTable, print, printJson } from '../terminal.js';

interface Options {
  privateSuffixes?: boolean;
  temporary?: boolean;
  json?: boolean;
}

async function run(first: string, second: string | undefined, options: Options): Promise<void> {
  const [parts, domain, { chooseRepr }, { shownSeed }] = await Promise.all([
    import('../../../formats/url/parts.js'),
    import('../../../formats/url/domain.js'),
    import('../../../formats/url/representative.js'),
    import('../../../formats/url/seed-url.js'),
  ]);
  const suffixes = { privateSuffixes: options.privateSuffixes ?? false };
  const describe = (url: string): Record<string, unknown> => {
    if (!parts.parseUrl(url))
      throw new UsageError(`${JSON.stringify(shownSeed(url))} is a malformed URL; write it as https://host/path.`);
    return {
      url,
      domain: domain.getDomainName(url, suffixes),
      suffix: domain.getDomainSuffix(url, suffixes),
      host: parts.getHost(url),
      segments: parts.getHostSegments(url),
      page: parts.getPage(url),
      reversed: parts.reverseUrl(url),
    };
  };
  const urls = (second === undefined ? [first] : [first, second]).map(describe);
  const pair = second !== undefined && {
    sameDomain: domain.isSameDomainName(first, second, suffixes),
    representative: chooseRepr(first, second, options.temporary ?? false),
  };
  if (options.json) return printJson(pair ? { urls, ...pair } : urls[0]);
  const show = (value: unknown): string => (Array.isArray(value) ? value.join(' ') : String(value ?? '(none)'));
  const label = (name: string): string => (name === 'sameDomain' ? 'same domain' : name);
  const blocks = [...urls, ...(pair ? [pair] : [])].map(Object.entries);
  print(blocks.map((facts) => formatTable(facts.map(([name, value]) => [label(name), show(value)]))).join('\n\n'));
}

export function define(command: Command): void {
  command
    .description("show a URL's domain, suffix, host and page; for two URLs, which one stands for a redirect")
    .argument('<url>')
    .argument('[target]', 'a second URL, read as where the first redirects')
    .option('--temporary', 'the redirect is temporary')
    .option('--private-suffixes', 'treat github.io and its like as public suffixes')
    .option('--json', 'print results as JSON')
    .action(run);
}
