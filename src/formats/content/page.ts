import type { ElementTable } from '../html/element-table.js';
import type { Measures } from './measures.js';
import type { Tabs } from './tabs/tabs.js';

export interface Page extends Measures {
  table: ElementTable;
  text: string;
  tabs: Tabs;
  /** What its `title` element says. */
  name: string;
  /** The row of the heading that names the page, or 0. */
  title(): number;
}

export const LONGEST_LABEL = 40;

export const textOf = ({ table, text }: Page, row: number): string =>
  text.slice(table.textStart(row), table.textEnd(row));
