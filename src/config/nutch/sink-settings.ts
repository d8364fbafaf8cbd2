import { UsageError } from '../../model/errors.js';
import type { SettingsInput } from '../schema.js';
import type { ConfFolder } from './conf-folder.js';
import { splitList } from './properties.js';
import { type ConfElement, childNamed, childrenNamed, rejectOtherChildren, requiredAttribute } from './xml.js';

type Sink = NonNullable<SettingsInput['solr']>;
type Mapping = Pick<Sink, 'copy' | 'rename' | 'remove'>;

const SEARCH_WRITERS = new Map([
  ['ElasticIndexWriter', 'indexer-elastic'],
  ['OpenSearch1xIndexWriter', 'indexer-opensearch-1x'],
]);
const OTHER_INDEXERS = ['cloudsearch', 'csv', 'dummy', 'elastic', 'kafka', 'opensearch-1x', 'rabbit'];

/** The remote indexes, from index-writers.xml or from the `solr.*` properties of earlier versions. */
export function sinkSettings(folder: ConfFolder): Pick<SettingsInput, 'solr' | 'opensearch'> {
  const root = folder.xml(folder.fileName('indexer.indexwriters.file', 'index-writers.xml'), 'writers');
  if (root) rejectOtherChildren(root, ['writer']);
  const solrUrl = folder.properties.text('solr.server.url');
  // Solr was once built in, so a list that names no indexer at all still means Solr.
  const wantsSolr = folder.isEnabled('indexer-solr') || !OTHER_INDEXERS.some((id) => folder.isEnabled(`indexer-${id}`));
  let solr: Sink | undefined;
  let opensearch: Sink | undefined;
  for (const element of root?.children ?? []) {
    const writer = new Writer(element);
    const plugin = SEARCH_WRITERS.get(writer.className);
    if (writer.className === 'SolrIndexWriter' && !solr && (wantsSolr || solrUrl)) solr = solrSink(writer, solrUrl);
    else if (plugin && !opensearch && folder.isEnabled(plugin)) opensearch = searchSink(writer);
    else {
      folder.ignore(
        `writer ${writer.id}`,
        'only the first enabled Solr and OpenSearch or Elasticsearch writers are used',
      );
      continue;
    }
    for (const name of writer.unusedParameters())
      folder.ignore(`${name} of writer ${writer.id}`, 'there is no such setting');
  }
  if (solrUrl) {
    if (!isWebUrl(solrUrl)) folder.properties.fail('solr.server.url', 'must be an http or https URL');
    solr = withSolrProperties(folder, solr ?? { url: solrUrl, batchSize: 250, ...readSolrMapping(folder) });
  }
  for (const sink of [solr, opensearch]) {
    const url = sink && new URL(sink.url);
    if (url) folder.notes.push(`A crawl with these settings sends its pages to ${url.origin}${url.pathname}.`);
  }
  return { solr, opensearch };
}

/** A `<writer>` that remembers which of its parameters were asked for. */
class Writer {
  readonly id: string;
  readonly className: string;
  readonly #element: ConfElement;
  readonly #parameters: ConfElement[];
  readonly #used = new Set<string>();

  constructor(element: ConfElement) {
    this.#element = element;
    this.#parameters = childrenNamed(childNamed(element, 'parameters'), 'param');
    this.className = requiredAttribute(element, 'class').replace(/^.*\./, '');
    this.id = element.attributes.id ?? this.className;
  }

  text(name: string): string | undefined {
    this.#used.add(name);
    return this.#parameter(name)?.attributes.value?.trim() || undefined;
  }

  count(name: string, fallback: number): number {
    const text = this.text(name) ?? `${fallback}`;
    return /^[1-9]\d{0,8}$/.test(text) ? Number(text) : this.fail(name, 'must be a whole number above 0');
  }

  unusedParameters(): string[] {
    const given = this.#parameters.filter((parameter) => parameter.attributes.value);
    return given.map((parameter) => requiredAttribute(parameter, 'name')).filter((name) => !this.#used.has(name));
  }

  mapping(): Mapping {
    const fields = (step: string): ConfElement[] =>
      childrenNamed(childNamed(childNamed(this.#element, 'mapping'), step), 'field');
    return {
      copy: copiesOf(fields('copy')),
      rename: Object.fromEntries(fields('rename').map(sourceAndDestination)),
      remove: fields('remove').map((field) => requiredAttribute(field, 'source')),
    };
  }

  fail(name: string, problem: string): never {
    throw new UsageError(`${(this.#parameter(name) ?? this.#element).place}: ${name} ${problem}`);
  }

  #parameter(name: string): ConfElement | undefined {
    return this.#parameters.findLast((parameter) => parameter.attributes.name === name);
  }
}

function solrSink(writer: Writer, overridingUrl: string | undefined): Sink {
  // A SolrCloud node forwards updates to the right shard, so one node's URL and the collection are enough.
  const [node = ''] = splitList(writer.text('url') ?? '', ',');
  const collection = writer.text('collection');
  const isCloud = writer.text('type')?.toLowerCase() === 'cloud';
  const url = isCloud && collection ? `${node.replace(/\/$/, '')}/${collection}` : node;
  if (!overridingUrl && !isWebUrl(url)) writer.fail('url', 'must be an http or https URL');
  const sink = { url: overridingUrl ?? url, batchSize: writer.count('commitSize', 1000), ...writer.mapping() };
  if (writer.text('auth')?.toLowerCase() !== 'true') return sink;
  const [scheme, token] = [writer.text('auth.header.name'), writer.text('auth.header.value')];
  if (scheme && token) return { ...sink, authorization: `${scheme} ${token}` };
  return { ...sink, username: writer.text('username'), password: writer.text('password') };
}

function searchSink(writer: Writer): Sink {
  const [host = 'localhost'] = splitList(writer.text('host') ?? '', ',');
  const url = `${writer.text('scheme') ?? 'http'}://${host}:${writer.count('port', 9200)}/${writer.text('index') ?? 'nutch'}`;
  if (!isWebUrl(url)) writer.fail('host', 'and scheme must make an http or https URL');
  const password = writer.text('auth')?.toLowerCase() === 'false' ? undefined : writer.text('password');
  const username = password && writer.text('username');
  return { url, username, password, batchSize: writer.count('max.bulk.docs', 250), ...writer.mapping() };
}

function withSolrProperties({ properties }: ConfFolder, sink: Sink): Sink {
  const sized = { ...sink, batchSize: properties.count('solr.commit.size', sink.batchSize ?? 250, 1) };
  if (!properties.flag('solr.auth', false)) return sized;
  return { ...sized, username: properties.text('solr.auth.username'), password: properties.text('solr.auth.password') };
}

function readSolrMapping(folder: ConfFolder): Mapping {
  const root = folder.xml(folder.fileName('solr.mapping.file', 'solrindex-mapping.xml'), 'mapping');
  if (!root) return {};
  const why = 'a document is always keyed by its fetched URL, in `id`';
  const key = childNamed(root, 'uniqueKey');
  if (key && key.text.trim() !== 'id') folder.ignore(key.place, why);
  const changing = (name: string): ConfElement[] =>
    childrenNamed(childNamed(root, 'fields'), name).filter((field) => {
      const [source, destination] = sourceAndDestination(field);
      if (source !== destination && destination === 'id') folder.ignore(field.place, why);
      return source !== destination && destination !== 'id';
    });
  return {
    copy: copiesOf(changing('copyField')),
    rename: Object.fromEntries(changing('field').map(sourceAndDestination)),
  };
}

function copiesOf(fields: ConfElement[]): Record<string, string[]> {
  const copies = new Map<string, string[]>();
  for (const [source, destinations] of fields.map(sourceAndDestination)) {
    const others = splitList(destinations, ',').filter((destination) => destination !== source);
    copies.set(source, [...(copies.get(source) ?? []), ...others]);
  }
  return Object.fromEntries(copies);
}

function sourceAndDestination(field: ConfElement): [source: string, destination: string] {
  return [requiredAttribute(field, 'source'), requiredAttribute(field, 'dest')];
}

function isWebUrl(text: string): boolean {
  return /^https?:\/\//i.test(text) && URL.canParse(text);
}
