// Finds the panels that belong to a row of labels.
import { type ElementTable, isHeading, KIND, MARK } from '../../html/element-table.js';
import { HINT } from '../../html/hints.js';
import { contains } from '../measures.js';
import { attributeOf, classesOf, isDeclaredTab } from './labels.js';

/** The panels start within this many rows of the last label. */
const MOST_ROWS_BETWEEN = 16;
const PANEL_ROLE = /^<[^>]*\srole=["']?tabpanel/;
const LONGEST_START_TAG = 600;

const BOX_KINDS: number[] = [KIND.block, KIND.section, KIND.article, KIND.preformatted];

const isBox = (table: ElementTable, row: number): boolean => BOX_KINDS.includes(table.kind(row));

const isHidden = (table: ElementTable, row: number): boolean =>
  (table.hints(row) & (HINT.hidden | HINT.ariaHidden)) !== 0;

const hasPanelRole = (table: ElementTable, row: number): boolean =>
  (table.hints(row) & HINT.panel) !== 0 && PANEL_ROLE.test(table.markupHead(row, LONGEST_START_TAG));

/** A section with a heading and no sign of a panel is what a table of contents leads to. */
export function isSection(table: ElementTable, row: number): boolean {
  const isMarked = (table.hints(row) & (HINT.panel | HINT.tab | HINT.hidden)) !== 0;
  return !isMarked && row + 1 < table.next(row) && isHeading(table.kind(row + 1));
}

export function rowsById(table: ElementTable): Map<string, number> {
  const rows = new Map<string, number>();
  for (let row = table.length - 1; row > 0; row--) {
    const mayBePanel =
      table.hints(row) & HINT.hasId && table.kind(row) >= KIND.paragraph && !isHeading(table.kind(row));
    if (mayBePanel && table.markType(table.firstMark(row)) === MARK.id)
      rows.set(table.markValue(table.firstMark(row)), row);
  }
  return rows;
}

/** `first` and the siblings after it that are marked as panels, or else boxes of its class. It stops past `most`. */
function runFrom(table: ElementTable, first: number, most: number, ofAnyClass = false): number[] {
  const end = table.next(table.parent(first));
  const nameOf = (row: number): string | undefined => classesOf(table, row).split(/\s/, 1)[0];
  const isMarked = (row: number): boolean => (table.hints(row) & HINT.panel) !== 0;
  const fits = (row: number): boolean =>
    isMarked(row) === isMarked(first) &&
    (isMarked(row) || (isBox(table, row) && (row === first || ofAnyClass || nameOf(row) === nameOf(first))));
  const run: number[] = [];
  for (let row = first; row < end && run.length <= most && fits(row); row = table.next(row)) run.push(row);
  return run;
}

function startsWithCode(table: ElementTable, box: number): boolean {
  for (let row = box; row < Math.min(table.next(box), box + MOST_ROWS_BETWEEN); row++)
    if (table.hints(row) & HINT.preformatted) return true;
  return false;
}

/** That there are as many boxes as labels is not enough: two plans stand under "Monthly" and "Yearly". */
function arePanels(table: ElementTable, boxes: readonly number[], labels: readonly number[]): boolean {
  const label = labels.at(-1) as number;
  const first = boxes[0] as number;
  const parent = table.parent(first);
  if (table.hints(first) & (HINT.panel | HINT.tab)) return true;
  if (boxes.every((box) => box + 1 < table.next(box) && hasPanelRole(table, box + 1))) return true;
  if (boxes.filter((box) => isHidden(table, box)).length === boxes.length - 1) return true;
  const endsParent = table.next(parent) === table.next(boxes.at(-1) as number);
  const isDeclared = table.kind(label) === KIND.label || isDeclaredTab(table, label);
  const afterLabels = isDeclared ? table.next(table.parent(label)) : 0;
  if (contains(table, parent, label))
    return (endsParent && first === afterLabels) || boxes.every((box) => startsWithCode(table, box));
  if (parent !== first - 1 || !endsParent || hasPanelRole(table, parent)) return false;
  return (table.hints(parent) & (HINT.panel | HINT.tab)) !== 0 || parent === afterLabels;
}

/** Panels may name their labels. */
function inOrderOf(table: ElementTable, labels: readonly number[], panels: number[]): number[] {
  const byLabel = new Map(panels.map((panel) => [attributeOf(table, panel, 'aria-labelledby') ?? '', panel]));
  const ordered = labels.flatMap((label) => byLabel.get(attributeOf(table, label, 'id') ?? ' ') ?? []);
  return new Set(ordered).size === panels.length ? ordered : panels;
}

/** One for each label, in their order, or none. */
export function panelsAfter(table: ElementTable, labels: readonly number[]): number[] {
  const last = labels.at(-1) as number;
  const first = table.next(last);
  for (let row = first; row < Math.min(first + MOST_ROWS_BETWEEN, table.length); row++) {
    if (table.next(row) >= table.next(table.parent(row))) continue;
    // Labels of radio buttons need no script, and their panels no names.
    const run = runFrom(table, row, labels.length, table.kind(last) === KIND.label && row === first + 1);
    if (run.length === labels.length && arePanels(table, run, labels)) return inOrderOf(table, labels, run);
    if (run.length > labels.length) row = table.next(run.at(-1) as number) - 1;
  }
  return [];
}

/** The outermost element that has no text but that of these labels. */
export function barOf(table: ElementTable, labels: readonly number[]): number {
  const [first, last] = [labels[0] as number, labels.at(-1) as number];
  let bar = last;
  for (let outer = table.parent(bar); outer > 0; outer = table.parent(outer)) {
    if (table.textStart(outer) < table.textStart(first) - 1 || table.textEnd(outer) > table.textEnd(last) + 1) break;
    bar = outer;
  }
  return bar;
}

/** Many components write only the selected tab's panel. This is it, if it is marked as one, or else 0. */
export function onlyMarkedPanel(table: ElementTable, last: number): number {
  let panel = table.next(last);
  const end = Math.min(panel + MOST_ROWS_BETWEEN, table.length);
  while (panel < end && !(table.hints(panel) & HINT.panel)) panel++;
  if (panel === end) return 0;
  while (
    panel + 1 < table.next(panel) &&
    table.next(panel + 1) === table.next(panel) &&
    table.hints(panel + 1) & HINT.panel
  )
    panel++;
  let box = table.parent(last);
  while (table.next(box) <= panel) box = table.parent(box);
  for (let row = table.next(last); row < table.next(box); row++)
    if (
      !contains(table, row, panel) &&
      table.size(row) > 0 &&
      (table.hints(row) & HINT.panel || isDeclaredTab(table, row))
    )
      return 0;
  return panel;
}

/** All that shares a wrapper with the labels, unless it may be a panel for each of them, or else 0. */
export function onlyUnmarkedPanel(table: ElementTable, labels: readonly number[]): number {
  const bar = barOf(table, labels);
  const panel = table.next(bar);
  const wrapper = table.parent(bar);
  if (wrapper !== bar - 1 || panel >= table.next(wrapper) || table.next(panel) < table.next(wrapper)) return 0;
  // Labels with paragraphs are more likely cards.
  for (let row = bar; row < panel; row++) if (table.kind(row) === KIND.paragraph) return 0;
  let inner = panel + 1;
  while (inner < table.next(panel) && table.next(inner) === table.next(panel)) inner++;
  const mayBeAll = inner < table.next(panel) && runFrom(table, inner, labels.length).length === labels.length;
  return isBox(table, panel) && !mayBeAll ? panel : 0;
}
