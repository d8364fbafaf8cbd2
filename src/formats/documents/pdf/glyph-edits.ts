import type { GlyphMatch } from './glyph-match.js';
import { isBlank, type TextItem } from './text-item.js';

interface Edit {
  before: string;
  after: string;
  /** What PDF.js took for a space before the glyph is none. */
  isJoined: boolean;
}

/** Changes to a page's text, by the index of the glyph that they stand beside. */
export class Edits {
  private readonly byGlyph = new Map<number | undefined, Edit>();

  at(glyph: number): Edit {
    const edit = this.byGlyph.get(glyph) ?? { before: '', after: '', isJoined: false };
    this.byGlyph.set(glyph, edit);
    return edit;
  }

  apply(items: readonly TextItem[], match: GlyphMatch): void {
    if (this.byGlyph.size === 0) return;
    for (const [number, item] of items.entries()) {
      const glyphs = match.get(item) ?? [];
      let text = '';
      for (const [at, character] of [...item.str].entries()) {
        const edit = this.byGlyph.get(glyphs[at]);
        // A ligature is one glyph for several characters.
        if (edit && glyphs[at - 1] !== glyphs[at]) {
          if (edit.isJoined) text = text.trimEnd();
          if (edit.isJoined && text === '') trimBefore(items, number);
          text += edit.before;
        }
        text += character;
        if (edit && glyphs[at + 1] !== glyphs[at]) text += edit.after;
      }
      item.str = text;
    }
  }
}

function trimBefore(items: readonly TextItem[], number: number): void {
  for (let at = number - 1, item = items[at]; item; item = items[--at]) {
    item.str = item.str.trimEnd();
    if (!isBlank(item)) return;
  }
}
