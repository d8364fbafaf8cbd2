import fc from 'fast-check';
import { expect, it } from 'vitest';
import { dumpNames } from '../../../src/formats/commoncrawl/names.js';
import { propertyRuns } from '../../support/property.js';

const piece = fc.constantFrom(
  '.',
  '..',
  '/',
  '\\',
  '%2e',
  '%2f',
  '?',
  ':',
  '[::1]',
  'é',
  '*',
  '\0',
  'a',
  'b'.repeat(300),
  'c.'.repeat(900),
);
const anyUrl = fc
  .tuple(fc.constantFrom('http://', 'file://', 'x://', 'x:', ''), fc.array(piece))
  .map(([scheme, rest]) => scheme + rest.join(''));

it('keeps every path inside the folder and within the limits of file systems', () => {
  fc.assert(
    fc.property(anyUrl, fc.boolean(), (url, epochFilename) => {
      const { path } = dumpNames(url, 1e12, { epochFilename, gzip: true });
      expect(path.length).toBeLessThan(600);
      for (const name of path.split('/')) expect(name).toMatch(/^[\w-][\w.-]{0,99}$/);
    }),
    propertyRuns(500),
  );
});

it('gives two URLs two files, also where names ignore case', () => {
  fc.assert(
    fc.property(anyUrl, fc.boolean(), (url, epochFilename) => {
      const [lower, upper] = ['a', 'A'].map((end) => dumpNames(url + end, 1, { epochFilename }).path.toLowerCase());
      expect(lower).not.toBe(upper);
    }),
    propertyRuns(100),
  );
});
