import { type ChildNode, type Element, loadParse5, type ParentNode, XML_NAMESPACE } from './parse.js';
import { isElement, walk } from './tree.js';

/** The elements whose edges separate words, as jsoup sees it. */
const BLOCKS = new Set(
  `address applet article aside audio blockquote body br canvas caption center col colgroup dd del details dir div dl dt
  fieldset figcaption figure footer form frame frameset h1 h2 h3 h4 h5 h6 head header hgroup hr html ins li link listing
  main marquee math menu meta nav noframes noscript ol p plaintext pre script section style svg table tbody td template
  tfoot th thead title tr ul video`.split(/\s+/),
);

function holdsData(node: ParentNode | null): boolean {
  return node?.nodeName === 'script' || node?.nodeName === 'style';
}

/** Script and style content is data, not text, unless the xml parser read it. */
function visibleText(node: ChildNode): string {
  if (!('value' in node)) return '';
  const parent = node.parentNode;
  return holdsData(parent) && (parent as Element).namespaceURI !== XML_NAMESPACE ? '' : node.value;
}

function rawText(node: ChildNode): string {
  return node.nodeName === 'br' ? '\n' : visibleText(node);
}

/** As in jsoup, a no-break space is white space, and zero-width spaces and soft hyphens vanish. */
export function collapseSpace(text: string): string {
  return text
    .replace(/[\u200b\u00ad]/g, '')
    .replace(/[ \t\n\f\r\u00a0]+/g, ' ')
    .trim();
}

/** All descendant text, with white space collapsed. */
export function textOf(root: ParentNode): string {
  let text = '';
  const separate = (element: Element) => {
    if (BLOCKS.has(element.tagName)) text += ' ';
  };
  walk(
    root,
    (node) => {
      if (isElement(node)) separate(node);
      else text += visibleText(node);
    },
    separate,
  );
  return collapseSpace(text);
}

export function ownTextOf(element: Element): string {
  return collapseSpace(wholeOwnTextOf(element));
}

/** All descendant text, with white space as written. */
export function wholeTextOf(element: Element): string {
  let text = '';
  walk(element, (node) => {
    text += rawText(node);
  });
  return text;
}

export function wholeOwnTextOf(element: Element): string {
  return element.childNodes.map(rawText).join('');
}

/** The content of scripts, styles and comments. */
export function dataOf(element: Element): string {
  let data = '';
  walk(element, (node) => {
    if ('data' in node) data += node.data;
    else if ('value' in node && holdsData(node.parentNode)) data += node.value;
  });
  return data;
}

export function innerMarkupOf(root: ParentNode): string {
  return loadParse5().serialize(root, { scriptingEnabled: false });
}

export function outerMarkupOf(element: Element): string {
  return loadParse5().serializeOuter(element, { scriptingEnabled: false });
}
