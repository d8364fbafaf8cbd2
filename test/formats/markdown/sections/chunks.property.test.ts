import fc from 'fast-check';
import { expect, it } from 'vitest';
import { chunksOf } from '../../../../src/formats/markdown/sections/chunks.js';
import { toSections } from '../../../../src/formats/markdown/sections/sections.js';
import { propertyRuns } from '../../../support/property.js';
import { blocksOf, URL } from '../of-html.js';

const cut = (maxChars: number, ...blocks: string[]) =>
  chunksOf(
    blocks.map((markdown) => ({ markdown })),
    maxChars,
  );

it('cuts between blocks, then at sentences', () => {
  expect(cut(24, '# A', 'One two.', 'First one here. Second one here.')).toEqual([
    '# A\n\nOne two.',
    'First one here.',
    'Second one here.',
  ]);
});

it('closes and opens the fence of a long listing, and repeats the header of a long table', () => {
  expect(cut(22, '```c\naaaaa\n bbbb\n ccccc\n```')).toEqual(['```c\naaaaa\n bbbb\n```', '```c\n ccccc\n```']);
  expect(cut(28, '| h |\n| --- |\n| 1 |\n| 2 |\n| 3 |')).toEqual([
    '| h |\n| --- |\n| 1 |\n| 2 |',
    '| h |\n| --- |\n| 3 |',
  ]);
});

it('keeps to the limit, loses no word, and cuts no listing or row that fits', () => {
  const words = fc
    .array(fc.constantFrom('w', 'w.', 'W😀', 'wwwwwwwwwwww'), { minLength: 1, maxLength: 12 })
    .map((all) => all.join(' '));
  const lines = fc.array(words, { minLength: 1, maxLength: 5 });
  const block = fc.oneof(
    words.map((text) => `<p>${text}</p>`),
    lines.map((all) => `<pre>${all.join('\n\n')}</pre>`),
    lines.map((all) => `<ul><li>w<pre>${all.join('\n')}</pre><li>w</ul>`),
    lines.map((all) => `<table><tr><th>h<th>h${all.map((text) => `<tr><td>${text}<td>w`).join('')}</table>`),
  );
  const property = fc.property(
    fc.array(block, { minLength: 1, maxLength: 5 }),
    fc.integer({ min: 2, max: 200 }),
    (html, maxChars) => {
      const blocks = blocksOf(`<h1>T</h1>${html.join('')}`);
      const [whole] = toSections(blocks, URL);
      const chunks = toSections(blocks, URL, maxChars);
      const texts = chunks.map(({ text }) => text);
      expect(texts.filter((text) => text.length > maxChars || text === '' || /\p{Cs}/u.test(text))).toEqual([]);
      expect(texts.join('').replace(/[^wW.😀]/gu, '')).toBe(whole.text.replace(/[^wW.😀]/gu, ''));
      expect([chunks[0].id, new Set(chunks.map(({ id }) => id)).size]).toEqual([whole.id, chunks.length]);
      for (const unit of whole.text.match(/^ *```[\s\S]*?```|^\| [wW].*/gm) ?? []) {
        if (unit.length <= maxChars)
          expect(
            texts.some((text) => text.includes(unit)),
            unit,
          ).toBe(true);
      }
    },
  );
  fc.assert(property, propertyRuns(200));
});
