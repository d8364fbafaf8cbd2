import { createRequire } from 'node:module';

/** Loads a library at its first use, since most crawls never need it. Unlike `import()`, it keeps callers synchronous. */
export function lazyLibrary<Library>(name: string): () => Library {
  let library: Library | undefined;
  return () => (library ??= createRequire(import.meta.url)(name) as Library);
}
