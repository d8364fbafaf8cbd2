import fc from 'fast-check';
import { expect, it } from 'vitest';
import { textOfUtf8 } from '../../../src/formats/html/utf8-text.js';
import { propertyRuns } from '../../support/property.js';

const valid = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('\ufeff', '\0', 'é', 'word '.repeat(500)));
const piece = fc.oneof({ weight: 12, arbitrary: valid.map((text) => Buffer.from(text)) }, fc.uint8Array());

it('decodes as Buffer does, with marks, NULs and broken bytes', () => {
  fc.assert(
    fc.property(fc.array(piece), fc.nat(3000), (pieces, tail) => {
      const bytes = Buffer.concat([...pieces, Buffer.alloc(tail, 'x')]);
      expect(textOfUtf8(bytes) === bytes.toString()).toBe(true);
    }),
    propertyRuns(300),
  );
});
