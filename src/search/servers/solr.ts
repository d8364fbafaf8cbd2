import type { Refusal } from '../../model/records.js';
import type { SinkBatch } from '../../plugins/sink.js';
import { documentKey, type FieldMapper, fitValue, kindsOf, MAX_TERM_BYTES } from './field-mapping.js';
import { type RemoteSink, sendIsolating } from './remote-sink.js';
import type { Server } from './server.js';
import { SolrSchema } from './solr-schema.js';

const keyOf = (url: string): string => documentKey(url, MAX_TERM_BYTES);

export class SolrSink implements RemoteSink {
  private readonly schema: SolrSchema;

  constructor(
    private readonly server: Server,
    private readonly map: FieldMapper,
    warn: (message: string) => void,
  ) {
    this.schema = new SolrSchema(server, warn);
  }

  async holds(ids: readonly string[]): Promise<boolean> {
    await this.schema.read();
    if (ids.length === 0) return true;
    // Real-time get sees what is not committed yet. It splits `ids` at commas, and a backslash escapes those.
    const list = ids.map((id) => keyOf(id).replace(/[\\,]/g, '\\$&')).join();
    const body = { params: { ids: list, fl: this.schema.uniqueKey } };
    const { response } = await this.server.call<{ response: { numFound: number } }>('/get?wt=json', { body });
    return response.numFound >= ids.length;
  }

  async write({ upserts, deletes }: SinkBatch): Promise<Refusal[]> {
    const { schema } = this;
    const mapped = new Map(upserts.map((document) => [document, this.map(document)]));
    const kinds = kindsOf(mapped.values());
    await schema.declare(kinds);
    const shapes = new Map([...kinds.keys()].map((name) => [name, schema.shapeOf(name)]));
    if (deletes.length > 0) await this.update({ delete: deletes.map(({ id }) => keyOf(id)) });
    return sendIsolating(upserts, async (documents) => {
      const body = documents.map((document) => {
        const fields = [...(mapped.get(document) ?? [])].flatMap(([name, { value }]) => {
          const shape = shapes.get(name);
          return shape ? [[name, fitValue(value, shape)]] : [];
        });
        return { ...Object.fromEntries(fields), [schema.uniqueKey]: keyOf(document.id) };
      });
      await this.update(body);
      return [];
    });
  }

  commit(): Promise<void> {
    return this.update({ commit: {} });
  }

  async close(): Promise<void> {
    this.server.close();
  }

  private async update(body: object): Promise<void> {
    await this.server.call('/update?wt=json', { body, slow: true });
  }
}
