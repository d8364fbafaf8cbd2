// One thread's browser: started when needed, replaced when it dies, and shared by a few tabs at a time.
import type { Browser } from 'playwright-core';
import type { PluginContext } from '../contracts/plugin.js';
import { Limiter } from '../http/limiter.js';
import { briefly, findChromium, launchChromium } from './chromium.js';
import { Gateway } from './gateway.js';
import { type PageSource, type Rendering, Tab } from './tab.js';

const MAX_TABS = 3;
/** A browser that takes this long to open or close a tab is beyond help. */
const STUCK_MS = 60_000;

export class Renderer {
  private readonly gateway: Gateway;
  private readonly tabs = new Limiter(MAX_TABS, Number.POSITIVE_INFINITY);
  private browser: Promise<Browser> | undefined;
  private isClosed = false;

  constructor(private readonly context: PluginContext) {
    this.gateway = new Gateway(context);
  }

  /** Throws, with advice, if there is no browser or it does not start. */
  async open(): Promise<Browser> {
    if (this.isClosed) throw new Error('the crawl has stopped');
    const { settings, warn } = this.context;
    if (this.browser) return this.browser;
    const launching = launchChromium(findChromium(settings.browser), warn);
    const forget = (): void => {
      if (this.browser === launching) this.browser = undefined;
    };
    launching.then((browser) => browser.once('disconnected', forget), forget);
    this.browser = launching;
    return launching;
  }

  async render(source: PageSource): Promise<Rendering | { failure: string }> {
    try {
      const rendering = await this.tabs.run(() => this.renderOrRetry(source), new AbortController().signal);
      return rendering ?? { failure: 'no tab was free' };
    } catch (error) {
      return { failure: briefly(error) };
    }
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await (await this.browser?.catch(() => undefined))?.close();
  }

  /** When the whole browser dies, the fault may lie with another page. */
  private async renderOrRetry(source: PageSource): Promise<Rendering> {
    const browser = await this.open();
    try {
      return await this.renderIn(browser, source);
    } catch (error) {
      if (browser.isConnected()) throw error;
      return this.renderIn(await this.open(), source);
    }
  }

  /** Each page has a context of its own, so that none sees the storage of another or shares its fate. */
  private async renderIn(browser: Browser, source: PageSource): Promise<Rendering> {
    const { parseTimeout, maxBytes } = this.context.settings;
    const watched = <Value>(step: Promise<Value>): Promise<Value> => {
      const timer = setTimeout(() => void browser.close().catch(() => undefined), STUCK_MS);
      return step.finally(() => clearTimeout(timer));
    };
    const context = await watched(browser.newContext({ acceptDownloads: false, serviceWorkers: 'block' }));
    try {
      const tab = new Tab(source, this.gateway, { timeoutMs: parseTimeout * 1000, maxLength: maxBytes });
      return await tab.render(await watched(context.newPage()));
    } finally {
      await watched(context.close()).catch(() => undefined);
    }
  }
}
