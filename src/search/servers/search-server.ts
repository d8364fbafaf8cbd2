// The search server that stands in for the built-in index.
import type { Settings } from '../../config/schema.js';
import { withSecrets } from '../../config/secrets.js';
import type { Storage } from '../../storage/storage.js';
import { Outbox } from '../../storage/store/outbox.js';
import { fieldMapper } from './field-mapping.js';
import { OpenSearchSearcher } from './opensearch-search.js';
import { ServerSearch } from './search-remote.js';
import { REMOTE_SINKS, type RemoteName, Server } from './server.js';
import { SolrSearcher } from './solr-search.js';

/** Undefined when searches go to the built-in index. */
export function searchedServer(settings: Settings): RemoteName | undefined {
  return settings.index.embedded ? undefined : REMOTE_SINKS.find((name) => settings[name]);
}

export function serverSearchOf(storage: Storage, settings: Settings): ServerSearch | undefined {
  const name = searchedServer(settings);
  // Only this server's secrets are filled in, since a search needs none of the crawl's others.
  const remote = name && withSecrets({ [name]: settings[name] }, process.env)[name];
  if (!remote) return undefined;
  const server = new Server(name, remote);
  const searcher = name === 'solr' ? new SolrSearcher(server) : new OpenSearchSearcher(server);
  return new ServerSearch(searcher, fieldMapper(remote, []), settings.index, new Outbox(storage.database));
}
