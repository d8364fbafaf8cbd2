// The page being read.

import { GREATER_THAN } from '../ascii';
import { allocate, SLACK_BYTES } from './arena';

export let pageStart: usize = 0;
export let pageEnd: usize = 0;

export function allocatePage(bytes: usize): void {
  pageStart = allocate(bytes);
  pageEnd = pageStart + bytes;
  // This ends any name, value or run of spaces, so those loops need not look out for the end of the page.
  memory.fill(pageEnd, GREATER_THAN, SLACK_BYTES);
}
