/** Collects edges, and hands them back by target in ascending order, which is how a B-tree takes them quickest. */
export class EdgeList {
  private readonly slotOf = new Map<number, number>();
  private readonly counts: number[] = [];
  private readonly slots: number[] = [];
  private readonly sources: number[] = [];

  add(target: number, source: number): void {
    let slot = this.slotOf.get(target);
    if (slot === undefined) {
      slot = this.counts.push(0) - 1;
      this.slotOf.set(target, slot);
    }
    (this.counts[slot] as number)++;
    this.slots.push(slot);
    this.sources.push(source);
  }

  /** The sources of a target keep the order in which they were added. */
  forEachTarget(visit: (target: number, sources: Uint32Array) => void): void {
    const { counts, slots, sources } = this;
    const ends = new Uint32Array(counts.length);
    for (let slot = 1; slot < ends.length; slot++)
      ends[slot] = (ends[slot - 1] as number) + (counts[slot - 1] as number);
    const grouped = new Uint32Array(sources.length);
    for (let i = 0; i < slots.length; i++) grouped[(ends[slots[i] as number] as number)++] = sources[i] as number;
    for (const target of Float64Array.from(this.slotOf.keys()).sort()) {
      const slot = this.slotOf.get(target) as number;
      const end = ends[slot] as number;
      visit(target, grouped.subarray(end - (counts[slot] as number), end));
    }
  }
}
