/** A piece of one line in one font, as PDF.js gives it. The gaps between pieces are pieces too. */
export interface TextItem {
  str: string;
  /** A matrix whose last two numbers are the start of the baseline. */
  transform: number[];
  width: number;
  hasEOL: boolean;
}

/** Measured along the direction of writing and across it, so that a turned page is like any other. */
export interface Place {
  start: number;
  end: number;
  baseline: number;
  size: number;
}

export function placeOf({ transform, width }: Pick<TextItem, 'transform' | 'width'>): Place {
  const [a = 1, b = 0, c = 0, d = 1, x = 0, y = 0] = transform;
  const scale = Math.sqrt(a * a + b * b);
  const start = (a * x + b * y) / scale;
  return { start, end: start + width, baseline: (a * y - b * x) / scale, size: Math.abs(a * d - b * c) / scale };
}

export const isBlank = ({ str }: TextItem): boolean => str.trim() === '';
