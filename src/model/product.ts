import { createRequire } from 'node:module';

export const PRODUCT_NAME = 'Dragline';
export const PRODUCT_VERSION: string = createRequire(import.meta.url)('../../package.json').version;
