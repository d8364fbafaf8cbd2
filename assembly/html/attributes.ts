import { defineNames, NAME_TABLE_BYTES } from './name-table';

/** The attributes that the scanner looks at. Each number is a bit in a mask, so they stay under 32. */
export enum Attribute {
  Unknown,
  Href,
  Src,
  Rel,
  Type,
  Alt,
  Name,
  Property,
  HttpEquiv,
  Content,
  Lang,
  XmlLang,
  XlinkHref,
  Data,
  Poster,
  Srcset,
  Style,
  ShadowRootMode,
  Encoding,
  Class,
  Id,
  Role,
  Itemprop,
  Hidden,
  AriaHidden,
  AriaLabel,
  Checked,
  /** Either of those that a control has which shows and hides something. */
  AriaToggle,
  /** Any of those in which scripts keep the address of an image until it is in view. */
  LazySrc,
  LazySrcset,
  /** Any of those that make `font` an HTML element inside SVG. */
  FontStyle,
  /** Any whose name starts with `on`. */
  Handler,
}

export const ATTRIBUTE_MASK: u32 = 31;
export const ATTRIBUTES: usize = memory.data(NAME_TABLE_BYTES, 16);

function define(names: string, attribute: Attribute): void {
  defineNames(ATTRIBUTES, names, attribute);
}

export function defineAttributes(): void {
  define('href', Attribute.Href);
  define('src', Attribute.Src);
  define('rel', Attribute.Rel);
  define('type', Attribute.Type);
  define('alt', Attribute.Alt);
  define('name', Attribute.Name);
  define('property', Attribute.Property);
  define('http-equiv', Attribute.HttpEquiv);
  define('content', Attribute.Content);
  define('lang', Attribute.Lang);
  define('xml:lang', Attribute.XmlLang);
  define('xlink:href', Attribute.XlinkHref);
  define('data', Attribute.Data);
  define('poster', Attribute.Poster);
  define('srcset', Attribute.Srcset);
  define('style', Attribute.Style);
  define('shadowrootmode', Attribute.ShadowRootMode);
  define('encoding', Attribute.Encoding);
  define('class', Attribute.Class);
  define('id', Attribute.Id);
  define('role', Attribute.Role);
  define('itemprop', Attribute.Itemprop);
  define('hidden', Attribute.Hidden);
  define('aria-hidden', Attribute.AriaHidden);
  define('aria-label', Attribute.AriaLabel);
  define('checked', Attribute.Checked);
  define('aria-expanded aria-controls :aria-expanded', Attribute.AriaToggle);
  define('data-src data-lazy-src data-original data-lazy', Attribute.LazySrc);
  define('data-srcset data-lazy-srcset', Attribute.LazySrcset);
  define('color face size', Attribute.FontStyle);
}
