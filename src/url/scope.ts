import { domainOfHost } from './domain.js';
import { hostNameOf, originOf } from './fingerprint.js';

export type ScopeMode = 'prefix' | 'host' | 'domain' | 'any';

const withoutWww = (host: string): string => (host.startsWith('www.') ? host.slice(4) : host);

/** Host and port. A site, its `www` twin and its https twin share it. */
function siteOf(url: string): string {
  const origin = originOf(url);
  return withoutWww(origin.slice(origin.indexOf('//') + 2));
}

function pathOf(url: string): string {
  const query = url.indexOf('?');
  return url.slice(originOf(url).length, query < 0 ? undefined : query);
}

/** The part of the web that the seeds span. All URLs are normalised http or https. */
export class Scope {
  /** Sites and folders, hosts, or domains, depending on the mode. */
  private readonly keys = new Set<string>();
  /** Goes up when the scope changes, which outdates cached verdicts. */
  version = 0;

  constructor(readonly mode: ScopeMode) {}

  add(seed: string): void {
    if (this.contains(seed)) return;
    const key = this.keyOf(seed);
    this.keys.add(key);
    if (this.mode === 'prefix') this.keys.add(key + pathOf(seed).replace(/[^/]*$/, ''));
    this.version++;
  }

  clear(): void {
    this.keys.clear();
    this.version++;
  }

  /** With `wholeSite`, a prefix counts as its whole site. */
  contains(url: string, wholeSite = false): boolean {
    if (this.mode === 'any') return true;
    const key = this.keyOf(url);
    if (!this.keys.has(key)) return false;
    if (this.mode !== 'prefix' || wholeSite) return true;
    const path = `${pathOf(url)}/`;
    for (let slash = 0; slash >= 0; slash = path.indexOf('/', slash + 1)) {
      if (this.keys.has(key + path.slice(0, slash + 1))) return true;
    }
    return false;
  }

  private keyOf(url: string): string {
    if (this.mode === 'prefix') return siteOf(url);
    // With the private suffixes, one site on github.io does not bring in all the others.
    return this.mode === 'host'
      ? withoutWww(hostNameOf(url))
      : domainOfHost(hostNameOf(url), { privateSuffixes: true });
  }
}
