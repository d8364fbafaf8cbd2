export interface HeaderLink {
  href: string;
  /** In lower case. Several relations are separated by spaces. */
  rel: string;
  type: string;
}

/** Reads a Link header (RFC 8288), passing over what is malformed. */
export function parseLinkHeader(value: string): HeaderLink[] {
  const links: HeaderLink[] = [];
  const target = /<([^<>]*)>/g;
  const parameter = /\s*;\s*([^\s=;,]*)\s*(?:=\s*(?:"((?:[^"\\]|\\.)*)"?|([^;,]*)))?/y;
  for (let link = target.exec(value); link; link = target.exec(value)) {
    const parameters = new Map<string, string>();
    parameter.lastIndex = target.lastIndex;
    for (let match = parameter.exec(value); match; match = parameter.exec(value)) {
      const [, written = '', quoted, bare = ''] = match;
      const name = written.toLowerCase();
      if (!parameters.has(name)) parameters.set(name, (quoted?.replace(/\\(.)/g, '$1') ?? bare).trim().toLowerCase());
      target.lastIndex = parameter.lastIndex;
    }
    links.push({ href: (link[1] ?? '').trim(), rel: parameters.get('rel') ?? '', type: parameters.get('type') ?? '' });
  }
  return links;
}
