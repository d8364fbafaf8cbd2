// What a reader sees that is neither text nor a plain image or player.
import { cssLinks } from './css-links.js';
import { readStartTags } from './start-tags.js';

/** A quick test that most markup fails. */
const MAY_SHOW_MORE = /<input|<[a-z]+-|url\(|data-b|(?:eo|tube|back|media)-?id=/i;
const VIDEO_ID = /^(?:data-)?(?:video|youtube|vimeo|playback|media)-?id$/;
const LAZY_BACKGROUND = /^data-(?:bg|background(?:-image)?)$/;
const CUSTOM_MEDIA = /-(?:img|image|video|audio|player|viewer)$/;

export interface ShownAttributes {
  /** Of read-only fields, and the ids of videos that a script embeds. */
  values: string[];
  /** Of backgrounds and of what custom elements show, as written. */
  addresses: string[];
}

export function shownAttributes(markup: string): ShownAttributes {
  const [values, addresses]: [string[], string[]] = [[], []];
  if (MAY_SHOW_MORE.test(markup))
    readStartTags(markup, (tag, attributes) => {
      if (tag === 'input' && isShownValue(attributes)) values.push(attributes.value ?? '');
      for (const [name, value] of Object.entries(attributes)) {
        if (name === 'style') for (const address of cssLinks(value)) addresses.push(address);
        else if (LAZY_BACKGROUND.test(name) || (name === 'src' && CUSTOM_MEDIA.test(tag))) addresses.push(value);
        else if (VIDEO_ID.test(name)) values.push(value);
      }
    });
  return { values, addresses };
}

/** A field with an address is for sharing the page. */
function isShownValue({ type = '', value = '', readonly, disabled, hidden }: Record<string, string>): boolean {
  const isHidden = hidden !== undefined || type.toLowerCase() === 'hidden';
  return (readonly ?? disabled) !== undefined && !isHidden && !value.includes('://');
}
