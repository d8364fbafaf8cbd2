// Wraps a user's plugin, so that a bad or late result is a throw of the hook that gave it.

import { messageOf } from '../../model/errors.js';
import type { Exchange } from '../../model/exchange.js';
import type { HookName, OutgoingRequest, Page, Plugin, PluginContext, RequestOptions } from '../contract.js';
import { checkedSink } from './checked-sink.js';
import * as shapes from './result-shapes.js';
import { isPromise, untimed, withinTime } from './time-limit.js';

const { checked, orNothing } = shapes;
const RESULT = 'its result';

type Hook = (...values: unknown[]) => unknown;
/** Calls the user's hook, and gives what the crawl may rely on. */
type Wrapper = (hook: Hook) => (...values: never[]) => unknown;

/** A hook that answers at once stays one. */
function whenDone(result: unknown, check: (value: unknown) => unknown): unknown {
  return isPromise(result) ? Promise.resolve(result).then(check) : check(result);
}

function atOnce(result: unknown): unknown {
  if (!isPromise(result)) return result;
  // Unheard, its rejection would end the thread.
  result.then(undefined, () => undefined);
  throw new TypeError('it returned a promise, and this hook cannot be async');
}

/** Runs `work`, and hands it the function that checks the page and puts it into the expected form. */
function onPage(
  page: Page,
  shape: typeof shapes.page | typeof shapes.pageFacts,
  work: (checkPage: () => void) => unknown,
): unknown {
  const { url } = page;
  const { charset } = page.document;
  // These are the stored response's own.
  Object.assign(page, { headers: page.headers.map((header) => [...header]) });
  return work(() => {
    const { document, ...rest } = checked(shape, page, 'page');
    if (rest.url !== url) throw new TypeError('page.url cannot be changed');
    // This throws for an unknown label.
    if (document.charset !== null && document.charset !== charset) new TextDecoder(document.charset);
    Object.assign(page.document, document);
    Object.assign(page, rest);
  });
}

const pageHook =
  (check: (result: unknown) => unknown): Wrapper =>
  (hook) =>
  (page: Page) =>
    onPage(page, shapes.page, (checkPage) =>
      whenDone(hook(page), (result) => {
        checkPage();
        return check(result);
      }),
    );

/** The hook gets a copy, so that the response can still be stored if it spoils that. */
const exchangeHook =
  (check: (result: unknown) => unknown): Wrapper =>
  (hook) =>
  (exchange: Exchange, ...rest: unknown[]) => {
    const copy = checked(shapes.exchange, exchange, 'exchange');
    return whenDone(hook(copy, ...rest), (result) => {
      Object.assign(exchange, checked(shapes.exchange, copy, 'exchange'));
      return check(result);
    });
  };

const requestHook =
  (check: (result: unknown) => unknown): Wrapper =>
  (hook) =>
  (request: OutgoingRequest) =>
    whenDone(hook(request), (result) => {
      checked(shapes.request, request, 'request');
      return check(result);
    });

/** A generator, since the plugin's may be one, which does its work only when it is read. */
function* checkedLinks(found: unknown, checkPage: () => void): Generator<unknown> {
  if (found !== undefined && found !== null && found !== false) {
    if (typeof found !== 'object' || !(Symbol.iterator in found))
      throw new TypeError(`${RESULT}: expected an array or a generator that is not async`);
    let index = 0;
    for (const link of found as Iterable<unknown>) yield checked(shapes.link, link, `${RESULT}[${index++}]`);
  }
  checkPage();
}

const nothing = (): undefined => undefined;
function resultOf(shape: Parameters<typeof checked>[0]): (result: unknown) => unknown {
  return (result) => checked(shape, result, RESULT);
}

const WRAPPERS: Record<Exclude<HookName, 'sink' | 'close'>, Wrapper> = {
  start: (hook) => () => whenDone(hook(), nothing),
  normalizeUrl: (hook) => (url: string) => {
    const result = hook(url);
    return result === undefined || result === null ? result : checked(shapes.text, result, RESULT);
  },
  filterUrl: (hook) => (candidate: object) => {
    const result = hook({ ...candidate });
    if (result === undefined || result === null || typeof result === 'boolean') return result;
    return checked(shapes.cause, result, RESULT);
  },
  score: (hook) => (url: string, share: number, page: Page) =>
    onPage(page, shapes.pageFacts, (checkPage) => {
      const result = hook(url, share, page);
      checkPage();
      return checked(shapes.score, result, RESULT);
    }),
  beforeRequest: requestHook(nothing),
  protocol: requestHook(resultOf(orNothing(shapes.answer))),
  received: exchangeHook(resultOf(orNothing(shapes.exchange))),
  resend: exchangeHook(resultOf(shapes.flag)),
  response: exchangeHook(resultOf(orNothing(shapes.rejection))),
  beforeParse: pageHook(nothing),
  parse: pageHook(resultOf(shapes.flag)),
  extractLinks: (hook) => (page: Page) =>
    onPage(page, shapes.page, (checkPage) => whenDone(hook(page), (found) => checkedLinks(found, checkPage))),
  document: pageHook(nothing),
  schedule: pageHook(resultOf(orNothing(shapes.seconds))),
};

const SYNCHRONOUS = new Set(['normalizeUrl', 'filterUrl', 'score', 'received', 'schedule']);

export const HOOKS: readonly string[] = [...Object.keys(WRAPPERS), 'sink', 'close'];

/** Throws when the plugin itself is malformed. */
export function checkedPlugin(plugin: Plugin, context: Pick<PluginContext, 'settings' | 'warn'>): Plugin {
  const { name } = plugin;
  const { parseTimeout } = context.settings;
  /** Never rejects: the pages are stored by now, and the other plugins still have to be closed. */
  const close = async (what: string, work: () => unknown): Promise<void> => {
    try {
      await withinTime(parseTimeout, work);
    } catch (error) {
      context.warn(`${what} failed in close: ${messageOf(error)}`);
    }
  };
  const wrappers: Record<HookName, Wrapper> = {
    ...WRAPPERS,
    sink: (hook) => () => checkedSink(hook, name, context.warn, close),
    close: (hook) => () => close(`The plugin ${name}`, hook),
  };
  const hooks = Object.entries(wrappers).flatMap(([key, wrap]) => {
    const hook: unknown = Reflect.get(plugin, key);
    if (!hook) return [];
    if (typeof hook !== 'function') throw new TypeError(`its "${key}" must be a function`);
    const call: Hook = hook.bind(plugin);
    if (SYNCHRONOUS.has(key)) return [[key, wrap((...values) => atOnce(call(...values)))]];
    // A sink may be slow to connect, and `close` has a limit that no plugin lifts.
    if (plugin.keepsOwnTime || key === 'sink' || key === 'close') return [[key, wrap(call)]];
    return [[key, wrap((...values) => withinTime(parseTimeout, () => call(...values)))]];
  });
  return { ...checked(shapes.plugin, plugin, 'plugin'), ...Object.fromEntries(hooks) };
}

/** A bad argument is the caller's fault, and must not get as far as the coordinator. */
export function checkedContext(context: PluginContext): PluginContext {
  return {
    ...context,
    warn: (message) => context.warn(String(message)),
    request: (url, options = {}) =>
      untimed(() =>
        context.request(
          String(url),
          checked(shapes.requestOptions, options, "the request's options") as RequestOptions,
        ),
      ),
    lookUp: async (urls) => context.lookUp(checked(shapes.urls, urls, 'the URLs to look up')),
  };
}
