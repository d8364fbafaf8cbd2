// `/docs` may be a page in `/`, or the folder `/docs/` without its slash. Only the server's answer tells.
import { pathOf, withoutQuery } from './shape.js';

const FILE_NAME = /\.(?:[sx]?html?|php\d?|aspx?|jspx?|cfm|cgi|xml|txt|md|pdf|rss|atom|gz)$/i;

export function mayBeFolder(url: string): boolean {
  const path = pathOf(url);
  return !path.endsWith('/') && !FILE_NAME.test(path);
}

/** What a seed brings into scope before it has answered. */
export function narrowRootOf(seed: string): string {
  return mayBeFolder(seed) ? `${withoutQuery(seed)}/` : seed;
}

export function liesBelow(url: string, folder: string): boolean {
  return pathOf(url).startsWith(`${pathOf(folder)}/`);
}

/** Whether the two differ in their paths by a final slash at most. */
export function haveOnePath(first: string, second: string): boolean {
  return pathOf(first).replace(/\/$/, '') === pathOf(second).replace(/\/$/, '');
}
