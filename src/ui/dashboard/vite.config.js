import { defineConfig } from 'vite';

const outDir = '../../../dist/ui/dashboard';

/** One classic script, since sites embed it with a plain script tag. */
const searchBox = {
  publicDir: false,
  build: {
    outDir,
    emptyOutDir: false,
    lib: { entry: 'search-box.ts', name: 'draglineSearchBox', formats: ['iife'], fileName: () => 'search-box.js' },
  },
};

/** Nothing is inlined, since the Content-Security-Policy allows only files. */
const dashboard = {
  base: './',
  build: {
    outDir,
    emptyOutDir: true,
    assetsInlineLimit: 0,
    modulePreload: false,
    license: { fileName: 'licenses.md' },
  },
};

export default defineConfig(({ mode }) => (mode === 'search-box' ? searchBox : dashboard));
