// A page's file name follows from its URL alone, so it is the same in every export. Each mark that is added ("+", "@",
// a final ".md") is one that an unmarked name cannot have, which keeps the names of different URLs apart.
import { hash } from 'node:crypto';
import { unescape as percentDecode } from 'node:querystring';

/** No dot at either end: Windows drops a final one, and a first one hides the file or leaves the folder. */
const PORTABLE = /^(?!\.)[\w.-]{1,80}(?<!\.)$/;
const WINDOWS_DEVICE = /^(?:con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³])(?:\.|$)/i;
const URL_PARTS = /^([^:/]*):\/\/([^/?#]*)\/([^?#]*)(.*)$/s;
const MAX_STEM_BYTES = 48;
/** Leaves some of Windows' 260 characters for the output folder. */
const MAX_PATH_BYTES = 200;
/** More than the 20 digits that mark the capitals of 80 characters, so the two marks cannot be confused. */
const HASH_DIGITS = 24;

const isPortable = (name: string): boolean => PORTABLE.test(name) && !WINDOWS_DEVICE.test(name);

/** What can be kept of `readable`, and a hash of `identity`. */
function hashed(readable: string, identity = readable): string {
  let stem = '';
  for (const character of percentDecode(readable).replace(/^\.|[^\p{L}\p{N}._-]+/gu, '_')) {
    if (Buffer.byteLength(stem + character) > MAX_STEM_BYTES) break;
    stem += character;
  }
  return `${WINDOWS_DEVICE.test(stem) ? '_' : ''}${stem}+${hash('sha256', identity).slice(0, HASH_DIGITS)}`;
}

/** The places of the capitals, as the bits of a number, keep `Map` and `map` apart where names ignore case. */
function nameOf(segment: string): string {
  if (!isPortable(segment)) return hashed(segment);
  const bits = [...segment].map((character) => Number(character !== character.toLowerCase()));
  const capitals = BigInt(`0b${bits.reverse().join('')}`);
  return capitals === 0n ? segment : `${segment}+${capitals.toString(16)}`;
}

function siteFolder(scheme: string, authority: string): string {
  const [, host = '', port] = /^([a-z\d._-]+)(?::(\d{1,5}))?$/.exec(authority) ?? [];
  if (!isPortable(host) || !/^https?$/.test(scheme)) return hashed(authority, `${scheme}://${authority}`);
  return scheme === 'https' && !port ? host : `${host}@${scheme}${port ? `-${port}` : ''}`;
}

/** Relative to the output folder, with `/` between its parts. */
export function markdownPath(url: string): string {
  const [matched, scheme = '', authority = '', path = '', query = ''] = URL_PARTS.exec(url) ?? [];
  const site = siteFolder(scheme, authority);
  const segments = path.split('/');
  const last = segments.pop() + query;
  if (matched && path.length <= 3 * MAX_PATH_BYTES) {
    const folders = segments.map((segment) => (/\.md$/i.test(segment) ? hashed(segment) : nameOf(segment)));
    const file = last === '' ? 'index' : last === 'index' ? hashed(last) : nameOf(last);
    const whole = [site, ...folders, `${file}.md`].join('/');
    if (Buffer.byteLength(whole) <= MAX_PATH_BYTES) return whole;
  }
  return `${site}/${hashed(last, url)}.md`;
}
