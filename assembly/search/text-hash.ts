import { mix } from '../hash';
import { randomNumber } from './host';

/** A page cannot choose words that collide. */
const SEED: u64 = u64(randomNumber());
const STEP_BYTES: usize = 32;
/** STEP_BYTES of ones, and as many of zeros. */
const MASKS: usize = memory.data<i64>([-1, -1, -1, -1, 0, 0, 0, 0]);

/** Nearly every word takes one step, so the processor need not guess its length. */
export function hashOfText(start: usize, bytes: usize): u64 {
  let hash = SEED;
  let done: usize = 0;
  do {
    const at = start + done;
    const mask = MASKS + STEP_BYTES - min(bytes - done, STEP_BYTES);
    hash = mix(hash, load<u64>(at) & load<u64>(mask));
    hash = mix(hash, load<u64>(at, 8) & load<u64>(mask, 8));
    hash = mix(hash, load<u64>(at, 16) & load<u64>(mask, 16));
    hash = mix(hash, load<u64>(at, 24) & load<u64>(mask, 24));
    done += STEP_BYTES;
  } while (done < bytes);
  return hash;
}

/** No two numbers have the same. */
export function hashOfNumber(number: f64): u64 {
  return mix(mix(~SEED, reinterpret<u64>(number)), 0);
}
