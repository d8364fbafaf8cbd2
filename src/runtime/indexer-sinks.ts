// The sinks that the settings name: search servers, and those of plugins.
import type { Settings } from '../config/schema.js';
import type { SinkTarget } from '../indexing/sink-feed.js';
import { fieldMapper } from '../sinks/field-mapping.js';
import { OpenSearchSink } from '../sinks/opensearch.js';
import { REMOTE_SINKS, type RemoteName, type RemoteSettings, Server } from '../sinks/server.js';
import { SolrSink } from '../sinks/solr.js';
import type { Storage } from './storage.js';

type Warn = (message: string) => void;

export interface Sinks {
  targets: SinkTarget[];
  close(): Promise<void>;
}

function remoteTarget(name: RemoteName, remote: RemoteSettings, settings: Settings, warn: Warn): SinkTarget {
  const secret = (key: 'username' | 'password' | 'authorization'): string | undefined =>
    remote[key] || process.env[`DRAGLINE_${name}_${key}`.toUpperCase()];
  const credentials = {
    username: secret('username'),
    password: secret('password'),
    authorization: secret('authorization'),
  };
  const server = new Server(name, { ...remote, ...credentials });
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

export async function openSinks(_storage: Storage, settings: Settings, warn: Warn): Promise<Sinks> {
  const targets = REMOTE_SINKS.flatMap((name) =>
    settings[name] ? remoteTarget(name, settings[name], settings, warn) : [],
  );
  return { targets, close: async () => {} };
}
