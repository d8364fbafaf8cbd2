// What the reader and its child process agree on. The child sends 'ready' once, then one reply for each request.
import type { DocumentResult } from './content.js';

export interface ParseRequest {
  body: Uint8Array;
  maxBytes: number;
  /** False reads a PDF's text without drawing its pages. */
  mayDraw: boolean;
}

export interface ParseReply {
  result: DocumentResult;
  /** The process has grown so much that the next document could be blamed for it. */
  bloated: boolean;
}

export const OUT_OF_MEMORY_EXIT_CODE = 3;
