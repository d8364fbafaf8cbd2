// A tab in a browser context of its own. It is wiped and used again, since opening one costs more than most pages do.
import type { Browser, CDPSession, Page } from 'playwright-core';
import { PRELUDE } from '../../net/browser/page-scripts.js';
import type { PageLoad, Rendering } from './page-load.js';

/** A browser that takes this long to open, wipe or close a tab is beyond help. */
const STUCK_MS = 60_000;
const LEAVE_MS = 5000;
/** Whatever a tab leaks is given back after this many pages. */
const MAX_USES = 100;

function watched<Value>(browser: Browser, step: Promise<Value>): Promise<Value> {
  const timer = setTimeout(() => void browser.close().catch(() => undefined), STUCK_MS);
  return step.finally(() => clearTimeout(timer));
}

export class Tab {
  private uses = 0;

  private constructor(
    private readonly browser: Browser,
    private readonly page: Page,
  ) {}

  static async open(browser: Browser): Promise<Tab> {
    const context = await watched(browser, browser.newContext({ acceptDownloads: false, serviceWorkers: 'block' }));
    await context.addInitScript(PRELUDE);
    return new Tab(browser, await watched(browser, context.newPage()));
  }

  get isReady(): boolean {
    return this.browser.isConnected() && !this.page.isClosed();
  }

  /** A tab whose page failed, opened others or will not leave is closed. */
  async render(load: PageLoad): Promise<Rendering> {
    const { browser, page } = this;
    const context = page.context();
    let isClean = false;
    try {
      const session = await watched(browser, context.newCDPSession(page));
      const rendering = await load.render(page, session);
      if (++this.uses < MAX_USES && context.pages().length === 1) {
        isClean = await watched(browser, this.wipe(session, load.source.url)).catch(() => false);
      }
      return rendering;
    } finally {
      if (!isClean) await watched(browser, context.close()).catch(() => undefined);
    }
  }

  /** Frames are never loaded, so only the page's own origin can have stored anything. */
  private async wipe(session: CDPSession, url: string): Promise<true> {
    await this.page.goto('about:blank', { timeout: LEAVE_MS });
    await session.send('Storage.clearDataForOrigin', { origin: new URL(url).origin, storageTypes: 'all' });
    await session.detach();
    return true;
  }
}
