import type { Handler, Parser } from 'htmlparser2';
import { shallowParser } from '../xml/shallow-parser.js';

export type Attributes = Record<string, string>;

export interface MarkupListener {
  /** `ancestors` holds the names of the open elements, outermost first. */
  open(name: string, attributes: Attributes, ancestors: readonly string[]): void;
  /** `implied` means that no end tag was written. */
  close(name: string, implied: boolean, ancestors: readonly string[]): void;
  text(text: string): void;
}

const MAX_DEPTH = 128;

/** A tolerant streaming parser that reports names in lower case and never expands declared entities. */
export function markupParser(syntax: 'xml' | 'html', listener: MarkupListener): Pick<Parser, 'write' | 'end'> {
  const ancestors: string[] = [];
  const handler: Partial<Handler> = {
    onopentag(name, attributes) {
      listener.open(name, attributes, ancestors);
      ancestors.push(name);
    },
    onclosetag(name, implied) {
      ancestors.pop();
      listener.close(name, implied, ancestors);
    },
    ontext: (text) => listener.text(text),
  };
  return shallowParser(
    handler,
    { xmlMode: syntax === 'xml', lowerCaseTags: true },
    () => ancestors.length >= MAX_DEPTH,
  );
}

export function localName(name: string): string {
  return name.slice(name.indexOf(':') + 1);
}

/** With its colon, or an empty string. */
export function prefixOf(name: string): string {
  return name.slice(0, name.indexOf(':') + 1);
}
