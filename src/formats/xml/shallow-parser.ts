import { createRequire } from 'node:module';
import type { Handler, Parser, ParserOptions } from 'htmlparser2';

function defineParser() {
  const htmlparser2: typeof import('htmlparser2') = createRequire(import.meta.url)('htmlparser2');
  return class ShallowParser extends htmlparser2.Parser {
    private tooDeep = false;

    constructor(
      handler: Partial<Handler>,
      options: ParserOptions,
      private readonly isAtLimit: () => boolean,
    ) {
      super(handler, options);
    }

    override onopentagname(start: number, end: number): void {
      this.tooDeep = this.isAtLimit();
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

/**
 * htmlparser2, loaded at first use. It spends time in proportion to the depth on every tag, so an element that opens
 * while `isAtLimit` is read as an empty one.
 */
export function shallowParser(handler: Partial<Handler>, options: ParserOptions, isAtLimit: () => boolean): Parser {
  ShallowParser ??= defineParser();
  return new ShallowParser(handler, options, isAtLimit);
}
