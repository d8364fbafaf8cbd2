import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { bareHost } from './ip-address.js';

/** The addresses of each name in a hosts file. A file that cannot be read names nothing. */
export function readHostsFile(path: string = systemHostsFile()): Map<string, string[]> {
  const hosts = new Map<string, string[]>();
  for (const row of textOf(path).split('\n')) {
    const [address = '', ...names] = row.split('#', 1)[0]?.match(/\S+/g) ?? [];
    if (!isIP(address)) continue;
    for (const name of names.map((spelling) => bareHost(spelling.toLowerCase()))) {
      hosts.set(name, [...new Set(hosts.get(name)).add(address)]);
    }
  }
  return hosts;
}

function systemHostsFile(): string {
  if (process.platform !== 'win32') return '/etc/hosts';
  return `${process.env.SystemRoot ?? 'C:\\Windows'}\\System32\\drivers\\etc\\hosts`;
}

function textOf(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}
