import { createRequire } from 'node:module';
import type { Handler, Parser } from 'htmlparser2';

export type Attributes = Record<string, string>;

export interface MarkupListener {
  /** `ancestors` holds the names of the open elements, outermost first. */
  open(name: string, attributes: Attributes, ancestors: readonly string[]): void;
  /** `implied` means that no end tag was written. */
  close(name: string, implied: boolean, ancestors: readonly string[]): void;
  text(text: string): void;
}

/** htmlparser2 spends time in proportion to the depth on every tag, so deeper elements are read as empty ones. */
const MAX_DEPTH = 128;

function defineParser() {
  const htmlparser2: typeof import('htmlparser2') = createRequire(import.meta.url)('htmlparser2');
  return class ShallowParser extends htmlparser2.Parser {
    ancestors: readonly string[] = [];
    private tooDeep = false;

    override onopentagname(start: number, end: number): void {
      this.tooDeep = this.ancestors.length >= MAX_DEPTH;
      super.onopentagname(start, end);
    }

    override onclosetag(start: number, end: number): void {
      this.tooDeep = false;
      super.onclosetag(start, end);
    }

    protected override isVoidElement(name: string): boolean {
      return this.tooDeep || super.isVoidElement(name);
    }
  };
}

let ShallowParser: ReturnType<typeof defineParser> | undefined;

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
  ShallowParser ??= defineParser();
  const parser = new ShallowParser(handler, { xmlMode: syntax === 'xml', lowerCaseTags: true });
  parser.ancestors = ancestors;
  return parser;
}

export function localName(name: string): string {
  return name.slice(name.indexOf(':') + 1);
}

/** With its colon, or an empty string. */
export function prefixOf(name: string): string {
  return name.slice(0, name.indexOf(':') + 1);
}
