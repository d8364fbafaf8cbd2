import { srcsetUrls } from '../html/srcset.js';
import type { Element } from '../tree/element.js';

/** Where scripts that load images late keep the address, while `src` has a placeholder. */
const LAZY_SOURCE =
  /^data-(?:(?:lazy|lazyload|original|orig|actual|real|img|image|echo|ll|pagespeed-lazy|cf)-?(?:src)?|src)$/;
const LAZY_SET = /^data-(?:[a-z]+-)?srcset$/;
const PLACEHOLDER =
  /^data:|^about:|^#?$|(?:^|[/_-])(?:blank|spacer|pixel|placeholder|transparent|lazy|loading|1x1)\.\w+$/i;

/** A script fills in the size of a template such as `a_{width}x.jpg`. */
const NO_ADDRESS = /^data:|\{\w+\}/;

const isAddress = (value: string | undefined): value is string =>
  value !== undefined && /[./]/.test(value) && !NO_ADDRESS.test(value);

function attributeLike({ attributes }: Element, name: RegExp): string | undefined {
  return attributes.find((value, at) => at % 2 === 1 && name.test(attributes[at - 1] ?? '') && isAddress(value));
}

/** Sets are usually listed from small to large. */
function largestOf(element: Element): string | undefined {
  return srcsetUrls(attributeLike(element, LAZY_SET) ?? element.attribute('srcset') ?? '').findLast(isAddress);
}

/** The address of the picture that a reader gets to see, as written. */
export function addressOfImage(image: Element): string | undefined {
  const source = image.attribute('src')?.trim() ?? '';
  const lazy = attributeLike(image, LAZY_SOURCE) ?? (attributeLike(image, LAZY_SET) && largestOf(image));
  if (lazy || !PLACEHOLDER.test(source)) return lazy || source;
  const { parent } = image;
  const siblings = parent && parent.children.length < 30 ? parent.elements : [];
  const next = siblings[siblings.indexOf(image) + 1];
  const twin = next?.tag === 'noscript' ? next.find(({ tag }) => tag === 'img')?.attribute('src') : undefined;
  const sources = parent?.tag === 'picture' ? siblings : [];
  return twin ?? [image, ...sources].map(largestOf).find(Boolean) ?? (source || undefined);
}
