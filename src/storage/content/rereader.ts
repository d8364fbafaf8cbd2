// The part of settling that reads stored pages. It takes and gives plain data, so other threads can do it.
import { setImmediate } from 'node:timers/promises';
import type { RepeatedBlocks } from '../../formats/content/repetition/places.js';
import type { Capture } from '../../model/records.js';
import { readDocumentText, recordReader } from '../segments/captures.js';
import type { SegmentStore } from '../segments/segment-store.js';
import type { ContentRules, ContentSettings } from './rules.js';
import { repeatedIn, type SamplePage, unlessLost } from './sample.js';
import { signatureOf } from './signature.js';
import { extractFrom, isExtracted, readMarkup, withExtraction } from './stored-content.js';

export interface RuledPage {
  capture: Capture;
  rules: ContentRules;
}

/** Each gives one answer for each item, in order. */
export interface Rereader {
  learn(samples: readonly SamplePage[][], settings: ContentSettings): Promise<RepeatedBlocks[]>;
  /** Null for a damaged page, and where the signature depends on no rules. */
  sign(pages: readonly RuledPage[]): Promise<(string | null)[]>;
}

/** Hides the round trips to an object store. */
const READ_AT_ONCE = 8;

async function storedSignature(segments: SegmentStore, { capture, rules }: RuledPage): Promise<string | null> {
  const stored = await readDocumentText(segments, capture);
  if (stored.text === '') return null;
  const markup = await readMarkup(stored, capture, rules.maxBytes, recordReader(segments, capture));
  const extraction = markup && extractFrom(markup, stored.contentType, rules);
  const document = extraction && isExtracted(stored) ? withExtraction(stored, extraction, rules) : stored;
  return signatureOf(document, extraction, capture);
}

/** Works in the calling thread. */
export function rereaderOf(segments: SegmentStore): Rereader {
  const signOne = async (page: RuledPage): Promise<string | null> =>
    (await unlessLost(segments, page.capture, storedSignature(segments, page))) ?? null;
  return {
    async learn(samples, settings) {
      const learnt: RepeatedBlocks[] = [];
      for (const sample of samples) learnt.push(await repeatedIn(segments, sample, settings));
      return learnt;
    },
    async sign(pages) {
      const signatures: (string | null)[] = [];
      for (let start = 0; start < pages.length; start += READ_AT_ONCE) {
        signatures.push(...(await Promise.all(pages.slice(start, start + READ_AT_ONCE).map(signOne))));
        // Signals come through the event loop.
        await setImmediate();
      }
      return signatures;
    },
  };
}
