// Compiles each assembly/NAME/index.ts into dist/wasm/NAME.wasm. The compiler checks their types too.
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import asc from 'assemblyscript/asc';
import binaryen from 'assemblyscript/binaryen';

const baseDir = fileURLToPath(new URL('..', import.meta.url));
/** No garbage collector: these modules work on memory that their callers lay out. */
const FLAGS = ['--baseDir', baseDir, '-O3', '--runtime', 'stub', '--enable', 'simd', '--use', 'abort=', '--noAssert'];

/** V8 inlines no WebAssembly, and the compiler has no flag for this limit, which it sets to 12. */
const inlineSmallFunctions = {
  afterCompile(module) {
    binaryen.setOptimizeLevel(3);
    binaryen.setAlwaysInlineMaxSize(40);
    module.optimize();
  },
};

/** zstddec has the reference decoder inside its script. That script loads it asynchronously, and heeds no errors. */
function extractZstd() {
  const script = new URL(import.meta.resolve('zstddec/stream'));
  const [base64] = /AGFzbQ[\w+/=]+/.exec(readFileSync(script, 'latin1'));
  writeFileSync(`${baseDir}dist/wasm/zstd.wasm`, base64, 'base64');
  copyFileSync(new URL('../LICENSE', script), `${baseDir}dist/wasm/zstd.LICENSE`);
}

export async function buildWasm() {
  const folders = readdirSync(new URL('../assembly', import.meta.url), { withFileTypes: true });
  for (const { name } of folders.filter((entry) => entry.isDirectory())) {
    const files = [`assembly/${name}/index.ts`, '--outFile', `dist/wasm/${name}.wasm`];
    const { error } = await asc.main([...files, ...FLAGS], {
      stderr: process.stderr,
      transforms: [inlineSmallFunctions],
    });
    if (error) throw error;
  }
  extractZstd();
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await buildWasm();
