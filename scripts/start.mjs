// `npm start -- ARGUMENTS` is `dragline ARGUMENTS`. Without arguments it runs the example.
import { setUp } from './setup.mjs';

setUp();
// npm runs scripts in the project's folder, but paths are meant from where the user stands.
if (process.env.INIT_CWD) process.chdir(process.env.INIT_CWD);
await import(process.argv.length > 2 ? '../dist/ui/cli/main.js' : '../examples/first-crawl/run.mjs');
