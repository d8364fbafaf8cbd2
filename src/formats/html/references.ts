import { lazyLibrary } from '../../model/lazy-library.js';

const entities = lazyLibrary<typeof import('entities/decode')>('entities/decode');

/** Decodes character references. The table of their names is loaded at first use, since most threads never need it. */
export function decodeReferences(written: string, inAttribute: boolean): string {
  if (!written.includes('&')) return written;
  return inAttribute ? entities().decodeHTMLAttribute(written) : entities().decodeHTML(written);
}
