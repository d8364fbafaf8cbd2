import { parseXml, XmlElement, XmlError } from '@rgrove/parse-xml';
import { UsageError } from '../../model/errors.js';

export interface ConfElement {
  /** Without its namespace prefix. */
  name: string;
  attributes: Record<string, string | undefined>;
  children: ConfElement[];
  text: string;
  /** The file and line, for messages. */
  place: string;
}

/** Strict, unlike our parser for crawled XML: a repaired configuration would mean something that nobody wrote. */
export function parseConfXml(text: string, path: string, rootName: string): ConfElement {
  // The text is already decoded, so the declaration has no more to say, and blank lines before it do no harm.
  const xml = text.replace(/^\s*<\?xml\s[^>]*\?>/, (declaration) => declaration.replace(/[^\n]/g, ' '));
  let line = 1;
  let counted = 0;
  const convert = (element: XmlElement): ConfElement => {
    for (; counted < element.start; counted++) if (xml[counted] === '\n') line++;
    return {
      place: `${path}, line ${line}`,
      name: element.name.replace(/^.*:/, ''),
      attributes: element.attributes,
      text: element.text,
      children: element.children.filter((child) => child instanceof XmlElement).map(convert),
    };
  };
  const root = convert(parseRoot(xml, path));
  if (root.name !== rootName) throw new UsageError(`${root.place}: expected <${rootName}>, not <${root.name}>`);
  return root;
}

function parseRoot(xml: string, path: string): XmlElement {
  try {
    return parseXml(xml, { includeOffsets: true }).root as XmlElement;
  } catch (error) {
    if (error instanceof RangeError) throw new UsageError(`${path}: bad XML: it is nested too deeply`);
    if (!(error instanceof XmlError)) throw error;
    throw new UsageError(`${path}, line ${error.line}: bad XML: ${error.message.split(' (line ')[0]}`);
  }
}

export function childrenNamed(parent: ConfElement | undefined, name: string): ConfElement[] {
  return parent?.children.filter((child) => child.name === name) ?? [];
}

export function childNamed(parent: ConfElement | undefined, name: string): ConfElement | undefined {
  return parent?.children.find((child) => child.name === name);
}

export function requiredText(parent: ConfElement, name: string): string {
  const text = childNamed(parent, name)?.text;
  if (!text?.trim()) throw new UsageError(`${parent.place}: <${parent.name}> has no <${name}>`);
  return text;
}

export function requiredAttribute(element: ConfElement, name: string): string {
  const value = element.attributes[name]?.trim();
  if (!value) throw new UsageError(`${element.place}: <${element.name}> has no ${name} attribute`);
  return value;
}

/** A misspelt element would otherwise be a rule that silently does nothing. */
export function rejectOtherChildren(parent: ConfElement, names: readonly string[]): void {
  const other = parent.children.find((child) => !names.includes(child.name));
  if (other) throw new UsageError(`${other.place}: <${other.name}> does not belong in <${parent.name}>`);
}
