import { DraglineError, messageOf } from '../../model/errors.js';
import type { Cause } from '../../model/records.js';
import type { Page, Plugin } from '../../plugins/contract.js';
import { PULSE } from '../worker/messages.js';

export type HookName = Exclude<keyof Plugin, 'name' | 'mediaTypes' | 'urlPattern' | 'keepsOwnTime'>;
export type PluginWith<Name extends HookName> = Plugin & Required<Pick<Plugin, Name>>;

/** A hook threw, hung or gave a bad result. Where there is a page to blame, it fails that page and not the crawl. */
export class HookError extends DraglineError {
  readonly failure: Cause;

  constructor(plugin: Plugin, hook: HookName, fault: unknown) {
    super(`the plugin ${plugin.name} failed in ${hook}: ${messageOf(fault)}`, { cause: fault });
    this.failure = { reason: 'plugin', detail: this.message };
  }
}

export interface HookOptions {
  timeoutMs: number;
  /** True while a plugin may be waiting its turn at a host, which is not its fault. */
  isWaitingOnHost(): boolean;
  pulse: Float64Array;
}

/** Where the first answer wins, the user's plugins are asked before the built-in ones. */
const FIRST_WINS = new Set<HookName>(['protocol', 'parse', 'schedule']);

export function appliesTo({ mediaTypes, urlPattern }: Plugin, page: Page): boolean {
  return (!mediaTypes || mediaTypes.includes(page.mediaType)) && (!urlPattern || page.url.search(urlPattern) >= 0);
}

/** The plugins of one thread, as chains that are built once. */
export class Hooks {
  readonly plugins: readonly Plugin[];
  private readonly chains = new Map<HookName, Plugin[]>();

  constructor(
    private readonly builtIns: readonly Plugin[],
    readonly userPlugins: readonly Plugin[],
    private readonly options: HookOptions,
  ) {
    this.plugins = [...builtIns, ...userPlugins];
  }

  having<Name extends HookName>(hook: Name): readonly PluginWith<Name>[] {
    let chain = this.chains.get(hook);
    if (!chain) {
      const ordered = FIRST_WINS.has(hook) ? [...this.userPlugins, ...this.builtIns] : this.plugins;
      chain = ordered.filter((plugin) => plugin[hook]);
      this.chains.set(hook, chain);
    }
    return chain as PluginWith<Name>[];
  }

  /** Shows the watchdog whose page this thread is on. */
  workOn(ticketId: number): void {
    this.options.pulse[PULSE.ticketId] = ticketId;
  }

  callSync<Value>(plugin: Plugin, hook: HookName, call: () => Value): Value {
    this.options.pulse[PULSE.plugin] = this.plugins.indexOf(plugin);
    try {
      return call();
    } catch (error) {
      throw new HookError(plugin, hook, error);
    }
  }

  /** A hook that answers at once costs no timer. */
  call<Value>(plugin: Plugin, hook: HookName, call: () => Value | Promise<Value>): Value | Promise<Value> {
    const value = this.callSync(plugin, hook, call);
    return value instanceof Promise ? this.guard(plugin, hook, value) : value;
  }

  async close(): Promise<void> {
    // A user's plugin is wrapped in its time limit as it is loaded.
    await Promise.all(this.having('close').map((plugin) => plugin.close()));
  }

  private guard<Value>(plugin: Plugin, hook: HookName, promise: Promise<Value>): Promise<Value> {
    const { timeoutMs, isWaitingOnHost, pulse } = this.options;
    const ticketId = pulse[PULSE.ticketId] ?? -1;
    return new Promise<Value>((resolve, reject) => {
      const timer = setTimeout(() => {
        if (plugin.keepsOwnTime || isWaitingOnHost()) timer.refresh();
        else reject(new HookError(plugin, hook, `no answer in ${timeoutMs / 1000} s`));
      }, timeoutMs);
      promise.then(resolve, (error) => reject(new HookError(plugin, hook, error))).finally(() => clearTimeout(timer));
    }).finally(() => this.workOn(ticketId));
  }
}
