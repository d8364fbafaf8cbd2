const MAX_STRETCHES = 256;

/** Remembers which revision of the anchors went with which stretch of the outbox, so that few pages go twice. */
export class OutdatedAnchors {
  private readonly stretches: { end: number; revision: number }[];

  /** Every page up to `position` has been sent with the anchors of `settled`, or with later ones. */
  constructor(
    readonly settled: number,
    position: number,
  ) {
    this.stretches = [{ end: position, revision: settled }];
  }

  sent(end: number, revision: number): void {
    const last = this.stretches.at(-1);
    if (last?.revision === revision) last.end = end;
    else this.stretches.push({ end, revision });
    const [oldest, next] = this.stretches;
    if (!oldest || !next || this.stretches.length <= MAX_STRETCHES) return;
    next.revision = oldest.revision;
    this.stretches.shift();
  }

  /** Whether the page at this position was sent before its anchors changed. */
  isOwed(position: number, changedIn: number): boolean {
    const stretch = this.stretches.find(({ end }) => position <= end);
    return stretch !== undefined && stretch.revision < changedIn;
  }
}
