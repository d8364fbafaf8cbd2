import { type HeaderList, headerValues } from '../../model/headers.js';

/**
 * The first Location that is not empty, not yet resolved. Bytes outside ASCII are percent-encoded one by one, so the
 * server gets back the bytes that it sent, whether they were UTF-8 or a legacy encoding.
 */
export function locationOf(headers: HeaderList): string | null {
  const location = headerValues(headers, 'location').find((value) => value !== '');
  return location?.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`) ?? null;
}
