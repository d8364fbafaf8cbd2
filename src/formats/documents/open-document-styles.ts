// Which of an OpenDocument file's styles raise or lower text (ODF 1.3 part 3, `style:text-position`).
import { type Position, positionOf } from './raised-text.js';
import { type Attributes, prefixed } from './xml-part.js';

interface Style {
  parent: string | undefined;
  position?: Position;
}

/** Styles may name each other in a circle. */
const MOST_ANCESTORS = 20;

export class TextStyles {
  private readonly byName = new Map<string | undefined, Style>();
  private last: Style | undefined;

  /** Takes every element among the definitions of styles. */
  define(name: string, attributes: Attributes, parent: string): void {
    if (name === 'style') {
      this.last = { parent: prefixed(attributes, 'parent-style-name') };
      if (prefixed(attributes, 'family') === 'text') this.byName.set(prefixed(attributes, 'name'), this.last);
    }
    const position = name === 'text-properties' && parent === 'style' && prefixed(attributes, 'text-position');
    if (position && this.last) this.last.position = positionOf(position);
  }

  /** Undefined where the style leaves it to the text around. */
  positionOf(name: string | undefined): Position | undefined {
    let style = this.byName.get(name);
    for (let step = 0; style && !style.position && step < MOST_ANCESTORS; step++) style = this.byName.get(style.parent);
    return style?.position;
  }
}
