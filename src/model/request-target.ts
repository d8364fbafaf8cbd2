/** The path and query that a request for `url` names (RFC 9112, section 3.2.1). */
export function requestTarget({ href, pathname, search }: URL): string {
  // `search` does not tell `/a?` from `/a`.
  const hasEmptyQuery = search === '' && /^[^#?]*\?/.test(href);
  return pathname + (hasEmptyQuery ? '?' : search);
}
