// OpenSearch, and Elasticsearch from version 7, which have these calls in common.

import type { Refusal } from '../../model/records.js';
import type { IndexDocument, SinkBatch } from '../../plugins/sink.js';
import { documentKey, type FieldKind, type FieldMapper, fitValue, kindsOf, type MappedField } from './field-mapping.js';
import { type RemoteSink, sendIsolating } from './remote-sink.js';
import { describeFault, type Fault, hasStatus, type Server, ServerError } from './server.js';

interface Mapping {
  type?: string;
  properties?: Record<string, Mapping>;
}

/** By the name of the index, since the URL may name an alias. */
export type Mappings = Record<string, { mappings?: Mapping }>;

interface BulkItem {
  status: number;
  error?: Fault;
}

/** One longer `_id` fails the whole bulk request. */
const MAX_ID_BYTES = 512;
const TYPE_NAMES: Record<FieldKind['type'], string> = { exact: 'keyword', text: 'text', date: 'date', number: 'float' };

const keyOf = (url: string): string => documentKey(url, MAX_ID_BYTES);

function flatten({ properties = {} }: Mapping, prefix = ''): [name: string, type: string][] {
  return Object.entries(properties).flatMap(([name, field]) =>
    field.properties ? flatten(field, `${prefix}${name}.`) : [[prefix + name, field.type ?? 'object']],
  );
}

export function fieldTypesOf(indexes: Mappings): Map<string, string> {
  return new Map(Object.values(indexes).flatMap(({ mappings = {} }) => flatten(mappings)));
}

export class OpenSearchSink implements RemoteSink {
  private readonly undeclarable = new Set<string>();

  constructor(
    private readonly server: Server,
    private readonly map: FieldMapper,
  ) {}

  async holds(ids: readonly string[]): Promise<boolean> {
    await this.openIndex();
    if (ids.length === 0) return true;
    const body = { ids: ids.map(keyOf) };
    const answer = await this.server.call<{ docs: { found?: boolean; error?: Fault }[] }>('/_mget?_source=false', {
      body,
    });
    const fault = answer.docs.find(({ error }) => error)?.error;
    if (fault) throw new ServerError(this.server.url, 503, describeFault(fault));
    return answer.docs.every(({ found }) => found);
  }

  async write({ upserts, deletes }: SinkBatch): Promise<Refusal[]> {
    const mapped = new Map(upserts.map((document) => [document, this.map(document)]));
    const types = await this.declare(kindsOf(mapped.values()));
    if (deletes.length > 0) await this.bulk(deletes.map(({ id }) => ({ delete: { _id: keyOf(id) } })));
    const fit = ([name, { value }]: [string, MappedField]): [string, unknown] => [
      name,
      fitValue(value, { exact: types.get(name) !== 'text', multiple: true }),
    ];
    const linesOf = (document: IndexDocument): object[] => [
      { index: { _id: keyOf(document.id) } },
      Object.fromEntries([...(mapped.get(document) ?? [])].map(fit)),
    ];
    return sendIsolating(upserts, async (documents) => {
      const items = await this.bulk(documents.flatMap(linesOf));
      return documents.flatMap(({ urlId }, i) => {
        const error = items[i]?.error;
        return error ? [{ urlId, reason: describeFault(error) }] : [];
      });
    });
  }

  async commit(): Promise<void> {
    // A user who may only write sees the documents at the server's next refresh.
    await this.server.call('/_refresh', { method: 'POST', slow: true }).catch((error: unknown) => {
      if (!hasStatus(error, 403)) throw error;
    });
  }

  async close(): Promise<void> {
    this.server.close();
  }

  private async bulk(lines: object[]): Promise<BulkItem[]> {
    const body = `${lines.map((line) => JSON.stringify(line)).join('\n')}\n`;
    const answer = await this.server.call<{ items: Record<string, BulkItem>[] }>('/_bulk', { body, slow: true });
    const items = answer.items.flatMap((item) => Object.values(item));
    // Only a 400 is the document's own fault. A full queue or a read-only index passes.
    const passing = items.find(
      ({ status, error }) => (error && status !== 400) || error?.type === 'index_closed_exception',
    );
    if (passing?.error) throw new ServerError(this.server.url, 503, describeFault(passing.error));
    return items;
  }

  /** Creates the index if need be, and reads the type of each field. */
  private async openIndex(): Promise<Map<string, string>> {
    const read = (): Promise<Mappings> => this.server.call('/_mapping');
    const indexes = await read().catch(async (error: unknown) => {
      if (!hasStatus(error, 404)) throw error;
      await this.server.call('', { method: 'PUT', body: {}, slow: true }).catch((failure: unknown) => {
        if (!(failure instanceof ServerError && failure.reason.includes('already_exists'))) throw failure;
      });
      return read();
    });
    return fieldTypesOf(indexes);
  }

  /** Left to itself, the server would take a field whose first value looks like a date for a date field. */
  private async declare(kinds: ReadonlyMap<string, FieldKind>): Promise<Map<string, string>> {
    // Afresh each time, since the index may have been made anew.
    const types = await this.openIndex();
    for (const [name, kind] of kinds) {
      if (types.has(name)) continue;
      const type = TYPE_NAMES[kind.type];
      types.set(name, type);
      if (this.undeclarable.has(name)) continue;
      const body = { properties: { [name]: { type } } };
      // One at a time, so that a name that the server will not have costs only the documents that use it.
      await this.server.call('/_mapping', { method: 'PUT', body, slow: true }).catch((error: unknown) => {
        if (!hasStatus(error, 400, 403)) throw error;
        this.undeclarable.add(name);
      });
    }
    return types;
  }
}
