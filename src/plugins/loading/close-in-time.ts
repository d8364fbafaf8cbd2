import { messageOf } from '../../model/errors.js';

/** Never rejects: the pages are stored by now, and the other plugins still have to be closed. */
export async function closeInTime(
  what: string,
  close: () => unknown,
  seconds: number,
  warn: (message: string) => void,
): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise((_, reject) => {
    timer = setTimeout(reject, seconds * 1000, `no answer in ${seconds} s (parseTimeout)`);
  });
  try {
    await Promise.race([late, close()]);
  } catch (error) {
    warn(`${what} failed in close: ${messageOf(error)}`);
  } finally {
    clearTimeout(timer);
  }
}
