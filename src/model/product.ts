import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';

const require = createRequire(import.meta.url);
/** By the package's own name, which holds from src/, from dist/ and from a bundle at any depth. */
const MANIFEST = require.resolve('dragline/package.json');

export const PRODUCT_NAME = 'Dragline';
export const PRODUCT_VERSION: string = require(MANIFEST).version;

/** `path` is relative to dist/. */
export const builtFile = (path: string): URL => new URL(`dist/${path}`, pathToFileURL(MANIFEST));
