import { createRequire } from 'node:module';
import type * as Entities from 'entities/decode';

let entities: typeof Entities | undefined;

/** Decodes character references. The table of their names is loaded at first use, since many crawls never need it. */
export function decodeReferences(written: string, inAttribute: boolean): string {
  if (!written.includes('&')) return written;
  entities ??= createRequire(import.meta.url)('entities/decode') as typeof Entities;
  return inAttribute ? entities.decodeHTMLAttribute(written) : entities.decodeHTML(written);
}
