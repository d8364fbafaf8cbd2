// JavaScript that runs inside a page. It is text, since it is for the browser's globals and not for Node's.

/** A page may be waiting this long before it draws itself. */
const AWAITED_TIMER_MS = 2000;

/** Runs before the page's own scripts. It notes activity, and takes away what has no place in a crawl. */
export const PRELUDE = `(() => {
  for (const name of ['RTCPeerConnection', 'webkitRTCPeerConnection', 'WebTransport', 'SharedWorker']) delete window[name];
  delete Navigator.prototype.serviceWorker;
  if (window === top && location.protocol !== 'about:') sessionStorage.clear(), (window.name = '');
  const state = { changes: 0, timers: new Set() };
  Object.defineProperty(window, '__dragline', { value: state });
  new MutationObserver(() => state.changes++).observe(document, { childList: true, characterData: true, subtree: true });
  const { setTimeout: set, clearTimeout: clear } = window;
  window.setTimeout = (work, delay, ...rest) => {
    const id = set(work, delay, ...rest);
    if (delay > ${AWAITED_TIMER_MS}) return id;
    state.timers.add(id);
    set(() => state.timers.delete(id), delay);
    return id;
  };
  window.clearTimeout = (id) => void (state.timers.delete(id), clear(id));
})()`;

export interface Activity {
  isLoaded: boolean;
  /** Counts up as the tree changes. */
  changes: number;
  timers: number;
}

export const READ_ACTIVITY = `({
  isLoaded: document.readyState === 'complete', changes: __dragline.changes, timers: __dragline.timers.size })`;

/** The markup, with open shadow trees in place, or null if it is longer than `maxLength`. */
export function readMarkup(maxLength: number): string {
  return `(() => {
    const shadowRoots = [];
    for (let i = -1, root = document; root; root = shadowRoots[++i]) {
      for (const element of root.querySelectorAll('*')) if (element.shadowRoot) shadowRoots.push(element.shadowRoot);
    }
    for (const notice of document.querySelectorAll('noscript')) if (!/<a\\s/i.test(notice.textContent)) notice.remove();
    const root = document.documentElement;
    let markup = root.outerHTML;
    if (shadowRoots.length > 0 && root.getHTML) {
      markup = root.cloneNode().outerHTML.replace(/<\\/html>$/, () => root.getHTML({ shadowRoots }) + '</html>');
    }
    if (document.doctype) markup = new XMLSerializer().serializeToString(document.doctype) + markup;
    return markup.length > ${maxLength} ? null : markup;
  })()`;
}
