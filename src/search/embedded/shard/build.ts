// From pages to a shard.
import { stemmerCodeOf } from '../../language/languages.js';
import { Tokenizer } from '../../language/tokenizer.js';
import type { PageBody, SearchPage } from '../../search-index.js';
import { facetsOf, linkKey } from '../facets.js';
import { bodyFields, type Field, headFields, namesOf, weightOf } from '../page-text.js';
import { encodeRecord, FULL, type ShardBytes, ShardWriter } from './format.js';

/** A stretch of the kernel's tokens. */
interface Tokens {
  start: number;
  end: number;
}

interface ReadField extends Tokens {
  wordCount: number;
  /** As in a page's record, but counted from the start of the field. */
  names: number[];
}

/** Makes one shard. It keeps no page's body, whose text would outlive several collections of garbage. */
export class ShardBuilder {
  readonly pages: SearchPage[] = [];
  private readonly bodies: ReadField[][] = [];
  private readonly tokenizer: Tokenizer;

  /** It takes a tokenizer from `idle`, and puts it back with what it has learnt. */
  constructor(private readonly idle: Tokenizer[] = []) {
    this.tokenizer = idle.pop() ?? new Tokenizer();
  }

  add(page: SearchPage, body: PageBody): void {
    this.bodies.push(bodyFields(body).map((field) => this.read(page, field)));
    this.pages.push(page);
  }

  /** The last call. With no pages there is no shard. */
  finish(): ShardBytes | undefined {
    const shard = this.pages.length > 0 ? this.build() : undefined;
    this.tokenizer.clear();
    if (!this.tokenizer.isStretched) this.idle.push(this.tokenizer);
    return shard;
  }

  private build(): ShardBytes {
    const { kernel } = this.tokenizer;
    const { calls } = kernel;
    const writer = new ShardWriter(kernel);
    const pages = this.pages.map((page, i) => {
      const fields = headFields(page)
        .map((field) => this.read(page, field))
        .concat(this.bodies[i] as ReadField[]);
      describe(page, fields, writer);
      return { fields, keys: this.readKeys(page) };
    });
    for (const beginPass of [calls.beginMeasuring, calls.beginWriting]) {
      beginPass();
      for (const { fields, keys } of pages) {
        for (const { start, end } of fields) calls.addField(start, end);
        calls.addKeys(keys.start, keys.end);
        calls.endPage();
      }
    }
    const { parts, ...shape } = writer.finish();
    return { ...shape, bytes: Buffer.concat(parts) };
  }

  private read(page: SearchPage, field: Field): ReadField {
    const { tokenizer } = this;
    const { calls, tokens } = tokenizer.kernel;
    const start = calls.lengthOf(tokens);
    tokenizer.read(field.text);
    const record: number[] = [];
    let done = 0;
    for (const name of namesOf(page, field)) {
      const first = Math.max(done, tokenizer.positionAt(name.start));
      const end = tokenizer.positionAt(name.end);
      if (end <= first) continue;
      const weight = Math.round(FULL * name.weight);
      calls.setProminence(first, end, Math.ceil(weight / Math.sqrt(end - first)));
      record.push(first, end - first, weight);
      done = end;
    }
    return { start, end: calls.lengthOf(tokens), wordCount: tokenizer.wordCount, names: record };
  }

  /** Its facets and links. */
  private readKeys(page: SearchPage): Tokens {
    const { tokenizer } = this;
    const { calls, tokens } = tokenizer.kernel;
    const { links, fingerprints } = page;
    const start = calls.lengthOf(tokens);
    for (const facet of facetsOf(page)) calls.addPart(tokenizer.numberOf(facet));
    for (let i = 0; i < links.length; i++) {
      const target = links[i] as number;
      if (fingerprints.includes(target) || calls.addKnownLink(target)) continue;
      calls.addNewLink(target, tokenizer.numberOf(linkKey(target)));
    }
    return { start, end: calls.lengthOf(tokens) };
  }
}

/** Writes the page's record and its part of the header. */
function describe(page: SearchPage, fields: readonly ReadField[], writer: ShardWriter): void {
  const names: number[] = [];
  let length = 0;
  for (const field of fields) {
    for (let i = 0; i < field.names.length; i++) names.push((field.names[i] as number) + (i % 3 === 0 ? length : 0));
    // One position stands empty after each field.
    length += field.wordCount + 1;
  }
  encodeRecord({ fingerprints: page.fingerprints, names }, writer.records);
  const weight = Math.ceil(FULL * weightOf(page));
  writer.endPage({ urlId: page.urlId, length, language: stemmerCodeOf(page.language), weight });
}
