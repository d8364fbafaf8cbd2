// What the scanner knows about element names.
import { BLOCKS, LEAVE_FOREIGN_CONTENT, RAW_TEXT, UNTRACKED } from './element-groups';
import { defineNames, NAME_TABLE_BYTES } from './name-table';

export enum Role {
  Plain,
  // Those that make links, in the order of LINK_TAGS in src/formats/html/findings.ts.
  Anchor,
  Area,
  Link,
  Frame,
  Iframe,
  Embed,
  Object,
  Script,
  Image,
  Source,
  Video,
  Audio,
  Track,

  MajorHeading,
  MinorHeading,
  Cell,
  /** Its end tag makes an element even when none is open. */
  ParagraphOrBreak,
  Meta,
  Base,
  Root,
  Template,
  Style,
  Title,
  Textarea,
  Plaintext,
  // Known for the sake of SVG and MathML.
  Svg,
  Math,
  Font,
  ForeignObject,
  Description,
  MathText,
  Annotation,
}

// An element is a value from the name table: its role, these flags and its number.
export const ROLE_MASK: u32 = 0xff;
export const IS_BLOCK: u32 = 1 << 8;
export const IS_RAW_TEXT: u32 = 1 << 9;
export const IS_UNTRACKED: u32 = 1 << 10;
export const LEAVES_FOREIGN_CONTENT: u32 = 1 << 11;

export const ELEMENTS: usize = memory.data(NAME_TABLE_BYTES, 16);

function define(names: string, bits: u32): void {
  defineNames(ELEMENTS, names, bits);
}

export function defineElements(): void {
  define('a', Role.Anchor);
  define('area', Role.Area);
  define('link', Role.Link);
  define('frame', Role.Frame);
  define('iframe', Role.Iframe);
  define('embed', Role.Embed);
  define('object', Role.Object);
  define('script', Role.Script);
  define('img image', Role.Image);
  define('source', Role.Source);
  define('video', Role.Video);
  define('audio', Role.Audio);
  define('track', Role.Track);
  define('h1 h2 h3', Role.MajorHeading);
  define('h4 h5 h6', Role.MinorHeading);
  define('td th', Role.Cell);
  define('p br', Role.ParagraphOrBreak);
  define('meta', Role.Meta);
  define('base', Role.Base);
  define('html', Role.Root);
  define('template', Role.Template);
  define('style', Role.Style);
  define('title', Role.Title);
  define('textarea', Role.Textarea);
  define('plaintext', Role.Plaintext);
  define('svg', Role.Svg);
  define('math', Role.Math);
  define('font', Role.Font);
  define('foreignobject', Role.ForeignObject);
  define('desc', Role.Description);
  define('mi mo mn ms mtext', Role.MathText);
  define('annotation-xml', Role.Annotation);
  define(BLOCKS, IS_BLOCK);
  define(RAW_TEXT, IS_RAW_TEXT | IS_UNTRACKED);
  define(UNTRACKED, IS_UNTRACKED);
  define(LEAVE_FOREIGN_CONTENT, LEAVES_FOREIGN_CONTENT);
}
