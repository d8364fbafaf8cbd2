/** A fault that the user can mend. Its message is one line that names the cause; no stack trace is shown. */
export class DraglineError extends Error {
  override name = 'DraglineError';
}

/** Wrong usage or configuration, found before any work is done. */
export class UsageError extends DraglineError {
  override name = 'UsageError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system or driver error, such as `ENOSPC`. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}
