// Joins the modules of each thread that a crawl starts into one file. Node loads a hundred small ES modules several
// times as slowly, and opens them all at once, which fails where file descriptors are few.
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';

const THREADS = ['page-thread', 'store-thread', 'index-thread'];

export async function bundleThreads() {
  const builds = THREADS.map((name) => {
    const file = fileURLToPath(new URL(`../dist/runtime/${name}.js`, import.meta.url));
    return build({ input: file, platform: 'node', external: /^[^./](?!:)/, output: { file, codeSplitting: false } });
  });
  await Promise.all(builds);
}
