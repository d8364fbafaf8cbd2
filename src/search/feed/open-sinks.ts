// The sinks that the settings name: search servers, and those of plugins.
import type { Settings } from '../../config/schema.js';
import { UsageError } from '../../model/errors.js';
import type { Plugin } from '../../plugins/contract.js';
import { loadUserPlugins, offlineContext } from '../../plugins/loading/load.js';
import type { Sink } from '../../plugins/sink.js';
import { fieldMapper } from '../servers/field-mapping.js';
import { OpenSearchSink } from '../servers/opensearch.js';
import { REMOTE_SINKS, type RemoteName, type RemoteSettings, Server } from '../servers/server.js';
import { SolrSink } from '../servers/solr.js';
import { EMBEDDED } from './search-feed.js';
import type { SinkTarget } from './sink-feed.js';

type Warn = (message: string) => void;

export interface Sinks {
  targets: SinkTarget[];
  close(): Promise<void>;
}

const PLUGIN_BATCH_SIZE = 250;

function remoteTarget(name: RemoteName, remote: RemoteSettings, settings: Settings, warn: Warn): SinkTarget {
  const server = new Server(name, remote);
  const map = fieldMapper(
    remote,
    settings.index.subcollections.map(({ field }) => field),
  );
  return {
    name,
    sink: name === 'solr' ? new SolrSink(server, map, warn) : new OpenSearchSink(server, map),
    batchSize: remote.batchSize,
    identity: [server.url, remote.copy, remote.rename, remote.remove],
  };
}

/** Opens the sink at its first batch, so that one which cannot connect yet is tried again like any other. */
function pluginTarget(plugin: Plugin): SinkTarget {
  let opened: Sink | undefined;
  const open = async (): Promise<Sink> => {
    opened ??= (await plugin.sink?.()) as Sink;
    return opened;
  };
  const sink: Sink = {
    write: async (batch) => (await open()).write(batch),
    commit: async () => (await open()).commit?.(),
    close: async () => opened?.close?.(),
  };
  return { name: plugin.name, sink, batchSize: PLUGIN_BATCH_SIZE, identity: null };
}

export async function openSinks(settings: Settings, warn: Warn): Promise<Sinks> {
  const plugins = await loadUserPlugins(settings, offlineContext(settings, warn));
  const ofPlugins = plugins.filter((plugin) => plugin.sink).map(pluginTarget);
  const taken = new Set<string>([EMBEDDED, ...REMOTE_SINKS]);
  for (const { name } of ofPlugins) {
    if (taken.has(name)) throw new UsageError(`the sink "${name}" needs a plugin name that no other index has.`);
    taken.add(name);
  }
  const remote = REMOTE_SINKS.flatMap((name) =>
    settings[name] ? remoteTarget(name, settings[name], settings, warn) : [],
  );
  return {
    targets: [...remote, ...ofPlugins],
    async close() {
      await Promise.all(plugins.map((plugin) => plugin.close?.()));
    },
  };
}
