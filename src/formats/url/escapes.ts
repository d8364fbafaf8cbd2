const ESCAPE_OR_UNSAFE = /%[\da-fA-F]{2}|[^\w!#$&'()*+,./:;=?@\\~-]/gu;
const UNRESERVED = /[\w.~-]/;

/**
 * Gives equivalent paths and queries one spelling (RFC 3986, section 6.2.2): unreserved characters are
 * decoded, other escapes are upper-cased, and whatever a URL may not hold, a stray `%` included, is escaped.
 */
export function normalizeEscapes(text: string): string {
  return text.replace(ESCAPE_OR_UNSAFE, (found) => {
    if (found.length < 3) return Buffer.from(found).toString('hex').toUpperCase().replace(/../g, '%$&');
    const char = String.fromCharCode(Number.parseInt(found.slice(1), 16));
    return UNRESERVED.test(char) ? char : found.toUpperCase();
  });
}
