import { DraglineError, messageOf } from '../../model/errors.js';
import type { Cause } from '../../model/records.js';
import type { HookName, Page, Plugin } from '../../plugins/contract.js';
import type { PluginSet } from '../../plugins/loading/plugin-set.js';
import { PULSE } from '../worker/messages.js';

export type PluginWith<Name extends HookName> = Plugin & Required<Pick<Plugin, Name>>;

/** A hook threw, hung or gave a bad result. Where there is a page to blame, it fails that page and not the crawl. */
export class HookError extends DraglineError {
  readonly failure: Cause;

  constructor(plugin: Plugin, hook: HookName, fault: unknown) {
    super(`the plugin ${plugin.name} failed in ${hook}: ${messageOf(fault)}`, { cause: fault });
    this.failure = { reason: 'plugin', detail: this.message };
  }
}

export function appliesTo({ mediaTypes, urlPattern }: Plugin, page: Page): boolean {
  return (!mediaTypes || mediaTypes.includes(page.mediaType)) && (!urlPattern || page.url.search(urlPattern) >= 0);
}

/** The plugins of one thread, as chains that are built once. */
export class Hooks {
  private readonly chains: Partial<Record<HookName, Plugin[]>> = {};

  constructor(
    readonly plugins: PluginSet,
    private readonly pulse: Float64Array = new Float64Array(PULSE.length),
  ) {}

  having<Name extends HookName>(hook: Name): readonly PluginWith<Name>[] {
    this.chains[hook] ??= this.plugins.chainOf(hook);
    return this.chains[hook] as PluginWith<Name>[];
  }

  /** Shows the watchdog whose page this thread is on. */
  workOn(ticketId: number): void {
    this.pulse[PULSE.ticketId] = ticketId;
  }

  callSync<Value>(plugin: Plugin, hook: HookName, call: () => Value): Value {
    this.pulse[PULSE.plugin] = this.plugins.all.indexOf(plugin);
    try {
      return call();
    } catch (error) {
      throw new HookError(plugin, hook, error);
    }
  }

  call<Value>(plugin: Plugin, hook: HookName, call: () => Value | Promise<Value>): Value | Promise<Value> {
    const value = this.callSync(plugin, hook, call);
    if (!(value instanceof Promise)) return value;
    const ticketId = this.pulse[PULSE.ticketId] ?? -1;
    return value
      .catch((error) => Promise.reject(new HookError(plugin, hook, error)))
      .finally(() => this.workOn(ticketId));
  }

  /** A plugin's own advice to the user is passed on as it is. */
  async start(): Promise<void> {
    try {
      for (const plugin of this.having('start')) await this.call(plugin, 'start', () => plugin.start());
    } catch (error) {
      const { cause } = error as HookError;
      throw cause instanceof DraglineError ? cause : new DraglineError(messageOf(error));
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.having('close').map((plugin) => plugin.close()));
  }
}
