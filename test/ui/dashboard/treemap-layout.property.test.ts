import fc from 'fast-check';
import { expect, test } from 'vitest';
import { layOut } from '../../../src/ui/dashboard/treemap-layout.js';
import { propertyRuns } from '../../support/property.js';

test('boxes have their share of the area, stay inside, and do not overlap', () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 100_000 }), { minLength: 1, maxLength: 20 });
  const side = fc.integer({ min: 20, max: 2000 });
  const property = fc.property(sizes, side, side, (sizes, width, height) => {
    const boxes = layOut(
      sizes.sort((a, b) => b - a),
      width,
      height,
    );
    const total = sizes.reduce((a, b) => a + b);
    for (const [i, a] of boxes.entries()) {
      expect((a.width * a.height) / (width * height)).toBeCloseTo(sizes[i] / total, 6);
      expect(Math.max(a.left + a.width - width, a.top + a.height - height)).toBeLessThan(0.01);
      for (const b of boxes.slice(i + 1))
        expect(Math.max(b.left - a.left - a.width, b.top - a.top - a.height)).toBeGreaterThan(-0.01);
    }
  });
  fc.assert(property, propertyRuns(50));
});
