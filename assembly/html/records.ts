// What a scan has found, in document order. src/formats/html/findings.ts reads it.
import { Output } from './arena';

/** A record is one of these and five numbers. Those are pooled strings, but for a role and for offsets in the page. */
export enum Finding {
  /** href, role, rel, type, text */
  Link,
  /** The same, for an anchor with no text or another element. The last is the alternative text. */
  LinkWithAlt,
  /** srcset, role, rel, type, alt */
  Srcset,
  Heading,
  /** content, name, property, http-equiv */
  Meta,
  /** start, end, type */
  InlineScript,
  Handler,
  ScriptHref,
  /** start, end */
  StyleElement,
  StyleAttribute,
  Title,
  Base,
  Language,
}

const RECORD_BYTES: usize = 24;

export const records = Output.at(memory.data(offsetof<Output>(), 4));

/** Returns the record's offset. */
export function addRecord(finding: Finding, first: u32, second: u32 = 0, third: u32 = 0, fourth: u32 = 0): usize {
  const record = records.reserve(RECORD_BYTES);
  store<u32>(record, finding);
  store<u32>(record, first, 4);
  store<u32>(record, second, 8);
  store<u32>(record, third, 12);
  store<u32>(record, fourth, 16);
  records.length += RECORD_BYTES;
  return records.length - RECORD_BYTES;
}

/** A link's text is known only when its element ends. */
export function completeLink(offset: usize, finding: Finding, text: u32): void {
  store<u32>(records.start + offset, finding);
  store<u32>(records.start + offset, text, 20);
}
