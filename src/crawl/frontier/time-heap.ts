/** A binary heap of items by time, earliest first. */
export class TimeHeap<Item> {
  private readonly entries: { at: number; item: Item }[] = [];

  get nextAt(): number {
    return this.entries[0]?.at ?? Number.POSITIVE_INFINITY;
  }

  push(at: number, item: Item): void {
    const { entries } = this;
    let index = entries.length;
    for (let parent = entries[(index - 1) >> 1]; parent && parent.at > at; parent = entries[(index - 1) >> 1]) {
      entries[index] = parent;
      index = (index - 1) >> 1;
    }
    entries[index] = { at, item };
  }

  pop(): Item | undefined {
    const { entries } = this;
    const [first, last] = [entries[0], entries.pop()];
    if (!last || entries.length === 0) return last?.item;
    let index = 0;
    for (;;) {
      const left = 2 * index + 1;
      const childIndex = (entries[left + 1]?.at ?? Infinity) < (entries[left]?.at ?? Infinity) ? left + 1 : left;
      const child = entries[childIndex];
      if (!child || child.at >= last.at) break;
      entries[index] = child;
      index = childIndex;
    }
    entries[index] = last;
    return first?.item;
  }
}
