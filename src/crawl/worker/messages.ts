// The messages between the coordinator and a page worker. They travel in arrays, as many as are ready.

import type { SeedNews } from '../../config/sites.js';
import type { Ticket } from '../../model/batch.js';
import type { Cause, RobotsRecord } from '../../model/records.js';
import type { PackedError } from '../../model/threads/channel.js';
import type { Route } from '../../net/http/request.js';
import type { PluginContext } from '../../plugins/contract.js';
import type { Rereader } from '../../storage/content/rereader.js';
import type { PackedBatch } from '../../storage/store/crawl-store.js';

/** The right to one request, now, to addresses that the guard has checked. */
export interface Permit {
  slot: number;
  addresses: readonly string[];
  /** The site's certificate is not checked. */
  insecure?: boolean;
  /** The host has a delay. */
  isPaced?: boolean;
  /** The host has one connection, and its pages keep their order. */
  isSerial?: boolean;
}

/** How a request ended, as far as politeness cares. */
export interface Release {
  slot: number;
  /** Null when there was no answer. */
  status: number | null;
  failure: Cause | null;
  latencyMs: number;
  retryAfterMs: number | null;
}

export type RobotsReply = { record: RobotsRecord } | { cause: Cause; retryAfterMs: number | null };

/** What a worker may ask of the coordinator. */
export interface CoordinatorCalls {
  /** `forRobots` requests are not themselves subject to robots.txt. `onBehalfOf` is the origin whose file is read. */
  permit(url: string, forRobots: boolean, onBehalfOf?: string): Promise<Permit | { cause: Cause }>;
  /** The addresses for a certificate that the origin `onBehalfOf` leaves out, if the guard allows them. */
  route(url: string, onBehalfOf: string): Promise<Route>;
  lookUp: PluginContext['lookUp'];
  /** The stored robots.txt. */
  robots(origin: string): Promise<RobotsRecord | null>;
  openSegment(): Promise<number>;
}

/** What the coordinator may ask of a worker. One that has stopped still reads stored pages. */
export interface WorkerCalls extends Rereader {
  /** Runs the plugins' `start` hooks. */
  start(): Promise<void>;
  /** Fetches robots.txt, and notes the origin's sitemaps. */
  readRobots(origin: string): Promise<RobotsReply>;
  /** Notes the usual place of a sitemap, when robots.txt is not read. */
  noteSitemap(origin: string): Promise<void>;
  /** Resolves once every finished page has been sent in a batch. */
  flush(): Promise<void>;
  /** Drops the work in hand, flushes, and closes files. */
  stop(): Promise<void>;
  closePlugins(): Promise<void>;
}

export type Order =
  /** A `blame` stores the response unparsed: reading it brought a worker down before. */
  | { type: 'fetch'; ticket: Ticket; permit: Permit; blame: Cause | null }
  | ({ type: 'seeds' } & SeedNews)
  | { type: 'cookies'; url: string; lines: string[] }
  /** The frontier waits for links, so batches should go out at once. */
  | { type: 'early-commit'; isNeeded: boolean };

export type WorkerMessage =
  | { type: 'ready'; plugins: string[] }
  | ({ type: 'release' } & Release)
  | { type: 'load'; waitingBodies: number; heldBytes: number }
  | { type: 'batch'; packed: PackedBatch; ticketIds: number[] }
  | Extract<Order, { type: 'cookies' }>
  | { type: 'warning'; message: string }
  | { type: 'fatal'; error: PackedError };

/** The cells of the Float64Array in which a worker shows the watchdog that it lives, and what it is doing. */
export const PULSE = { beats: 0, ticketId: 1, plugin: 2, length: 3 } as const;
