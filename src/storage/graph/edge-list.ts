const FIRST_SLOTS = 1 << 10;

function doubled(list: Uint32Array): Uint32Array {
  const larger = new Uint32Array(list.length * 2);
  larger.set(list);
  return larger;
}

/**
 * Collects edges, and hands them back by target in ascending order, which is how a B-tree takes them quickest.
 * Each target heads a chain of its edges, from an open-addressed table: a Map would box every fingerprint.
 */
export class EdgeList {
  private targets = new Float64Array(FIRST_SLOTS);
  /** The latest edge of the target in each slot. Edges count from 1, so 0 is a free slot. */
  private heads = new Uint32Array(FIRST_SLOTS);
  private targetCount = 0;
  private sources: Uint32Array = new Uint32Array(FIRST_SLOTS);
  private earlier: Uint32Array = new Uint32Array(FIRST_SLOTS);
  private edgeCount = 0;

  add(target: number, source: number): void {
    const edge = ++this.edgeCount;
    if (edge === this.sources.length) [this.sources, this.earlier] = [doubled(this.sources), doubled(this.earlier)];
    const slot = this.slotOf(target);
    const head = this.heads[slot] as number;
    this.sources[edge] = source;
    this.earlier[edge] = head;
    this.heads[slot] = edge;
    this.targets[slot] = target;
    if (head === 0 && ++this.targetCount * 2 > this.heads.length) this.growTable();
  }

  /** The sources of a target keep the order in which they were added, and are valid only during the call. */
  forEachTarget(visit: (target: number, sources: Uint32Array) => void): void {
    const { heads, earlier, sources } = this;
    const chain = new Uint32Array(this.edgeCount);
    for (const target of this.targets.filter((_, slot) => heads[slot] !== 0).sort()) {
      let start = chain.length;
      for (let edge = heads[this.slotOf(target)] as number; edge !== 0; edge = earlier[edge] as number) {
        chain[--start] = sources[edge] as number;
      }
      visit(target, chain.subarray(start));
    }
  }

  private slotOf(target: number): number {
    const mask = this.heads.length - 1;
    let slot = target & mask;
    while (this.heads[slot] !== 0 && this.targets[slot] !== target) slot = (slot + 1) & mask;
    return slot;
  }

  private growTable(): void {
    const { targets, heads } = this;
    this.targets = new Float64Array(heads.length * 2);
    this.heads = new Uint32Array(heads.length * 2);
    targets.forEach((target, old) => {
      if (heads[old] === 0) return;
      const slot = this.slotOf(target);
      this.targets[slot] = target;
      this.heads[slot] = heads[old] as number;
    });
  }
}
