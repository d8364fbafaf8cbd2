/** A server's URL as it may be shown: without its password, and without its query, which can hold one too. */
export function shownUrl(text: string): string {
  const url = URL.parse(text);
  // Where a password has an unescaped "/", "?" or "#", the parser takes part of it for the host or the path.
  if (!url || `${url.pathname}${url.search}${url.hash}`.includes('@')) {
    return text.replace(/^(\w+:\/\/)?(.*@)?/s, '$1').replace(/[?#\s].*/s, '');
  }
  return Object.assign(url, { password: '', search: '', hash: '' }).href;
}
