export interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

/** How far from square the worst box of a row along this side is. */
function worstRatio(areas: readonly number[], side: number): number {
  const thicknessSquared = (areas.reduce((a, b) => a + b, 0) / side) ** 2;
  return Math.max(...areas.map((area) => Math.max(thicknessSquared / area, area / thicknessSquared)));
}

/** Squarified treemap (Bruls, Huizing and van Wijk). Sizes are positive, and best sorted largest first. */
export function layOut(sizes: readonly number[], width: number, height: number): Box[] {
  const total = sizes.reduce((a, b) => a + b, 0);
  const areas = sizes.map((size) => (size * width * height) / total);
  const free: Box = { left: 0, top: 0, width, height };
  const boxes: Box[] = [];
  while (boxes.length < areas.length) {
    const isColumn = free.width >= free.height;
    const side = isColumn ? free.height : free.width;
    const rowOf = (count: number): number[] => areas.slice(boxes.length, boxes.length + count);
    let count = 1;
    while (boxes.length + count < areas.length && worstRatio(rowOf(count + 1), side) <= worstRatio(rowOf(count), side))
      count++;
    const row = rowOf(count);
    const thickness = row.reduce((a, b) => a + b, 0) / side;
    let along = 0;
    for (const length of row.map((area) => area / thickness)) {
      boxes.push(
        isColumn
          ? { left: free.left, top: free.top + along, width: thickness, height: length }
          : { left: free.left + along, top: free.top, width: length, height: thickness },
      );
      along += length;
    }
    free[isColumn ? 'left' : 'top'] += thickness;
    free[isColumn ? 'width' : 'height'] -= thickness;
  }
  return boxes;
}
