import { hash } from 'node:crypto';
import { reverseUrl } from '../url/parts.js';
import type { DumpOptions } from './options.js';

const MAX_BASE_CHARS = 32;
const MAX_EXTENSION_CHARS = 5;
/** The limits of DNS, which the URL parser does not enforce. The hash keeps cut names apart. */
const MAX_LABEL_CHARS = 63;
const MAX_HOST_CHARS = 253;
const WINDOWS_DEVICE = /^(?:con|prn|aux|nul|com\d|lpt\d)$/;

export interface DumpNames {
  key: string;
  /** Relative to the output directory, with `/` between its parts. */
  path: string;
}

export function dumpNames(url: string, fetchedAt: number, options: Omit<DumpOptions, 'outputDir'>): DumpNames {
  const identity = [...reversedLabels(url), hash('sha1', url), fetchedAt];
  const { base, extension } = lastSegment(url);
  const stem = options.epochFilename ? identity.join('/') : hashedStem(url, base);
  return {
    key: (options.keyPrefix ? `${options.keyPrefix}-` : '') + identity.join('_'),
    path: `${stem}.${options.extension?.replace(/^\./, '') ?? extension}${options.gzip ? '.gz' : ''}`,
  };
}

const safe = (name: string): string => name.replace(/[^\w.-]/g, '_');

/** No label has a dot in it or is empty, so none can name a parent folder or the root. */
function reversedLabels(url: string): string[] {
  const labels = (reverseUrl(url) ?? '').slice(0, MAX_HOST_CHARS).split('/');
  return labels.map((label) => {
    const isReserved = label === '' || (process.platform === 'win32' && WINDOWS_DEVICE.test(label));
    return isReserved ? `${label}_` : safe(label.slice(0, MAX_LABEL_CHARS));
  });
}

function hashedStem(url: string, base: string): string {
  const md5 = hash('md5', url);
  return `${md5[0]}${md5[8]}/${md5[16]}${md5[24]}/${md5}_${base}`;
}

function lastSegment(url: string): { base: string; extension: string } {
  const path = URL.parse(url)?.pathname ?? '';
  const name = safe(path.slice(path.lastIndexOf('/') + 1));
  const dot = name.includes('.') ? name.lastIndexOf('.') : name.length;
  return {
    base: name.slice(0, Math.min(dot, MAX_BASE_CHARS)),
    extension: name.slice(dot + 1, dot + 1 + MAX_EXTENSION_CHARS) || 'html',
  };
}
