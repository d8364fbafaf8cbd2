import { Parser } from 'htmlparser2';
import { DraglineError } from '../../model/errors.js';
import { detectCharset } from '../media/charset.js';
import type { ContentBuilder } from './content.js';
import type { ZipArchive } from './zip.js';

export type Attributes = Record<string, string>;

/** Element names come without their prefix. */
export interface PartVisitor {
  /** May return what to do when the element ends. */
  open?(name: string, attributes: Attributes, parent: string): (() => void) | undefined;
  text?(text: string, parent: string): void;
  /** Elements to pass over, with everything in them. */
  skipped?: ReadonlySet<string>;
}

const MAX_DEPTH = 512;
const CHUNK_BYTES = 1 << 20;

/** Streams one XML file of an archive through a visitor. */
export function visitPart(archive: ZipArchive, path: string, visitor: PartVisitor): void {
  const bytes = archive.read(path);
  const stack: { name: string; skip: boolean; onEnd: (() => void) | undefined }[] = [];
  const parser = new Parser(
    {
      onopentag(qualifiedName, attributes) {
        if (stack.length === MAX_DEPTH)
          throw new DraglineError(`its part ${path} nests deeper than ${MAX_DEPTH} levels`);
        const [name, parent] = [qualifiedName.slice(qualifiedName.indexOf(':') + 1), stack.at(-1)];
        const skip = Boolean(parent?.skip || visitor.skipped?.has(name));
        stack.push({ name, skip, onEnd: skip ? undefined : visitor.open?.(name, attributes, parent?.name ?? '') });
      },
      onclosetag: () => stack.pop()?.onEnd?.(),
      ontext(text) {
        const parent = stack.at(-1);
        if (parent && !parent.skip) visitor.text?.(text, parent.name);
      },
      onprocessinginstruction(_name, declaration) {
        // No office program writes these, and the text would be wrong without expanding them.
        if (declaration.includes('!ENTITY')) throw new DraglineError(`its part ${path} declares XML entities`);
      },
    },
    { xmlMode: true },
  );
  const decoder = new TextDecoder(detectCharset(bytes, undefined, { fallback: 'utf-8' }));
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES)
    parser.write(decoder.decode(bytes.subarray(at, at + CHUNK_BYTES), { stream: true }));
  parser.end(decoder.decode());
}

/** An attribute with a namespace, whichever prefix the file chose for it. */
export function prefixed(attributes: Attributes, localName: string): string | undefined {
  for (const name in attributes) if (name.endsWith(`:${localName}`)) return attributes[name];
  return undefined;
}

/** An attribute that counts something, which is 1 unless it says more. */
export function countOf(value: string | undefined): number {
  return Math.min(Math.max(1, Number.parseInt(value ?? '', 10) || 1), Number.MAX_SAFE_INTEGER);
}

/** Reads a part that lists properties. `names` maps its elements to our property names. */
export function readProperties(
  archive: ZipArchive,
  path: string,
  names: ReadonlyMap<string, string>,
  content: ContentBuilder,
): void {
  if (!archive.has(path)) return;
  let value = '';
  visitPart(archive, path, {
    open(element) {
      const name = names.get(element);
      value = '';
      return name ? () => content.property(name, value) : undefined;
    },
    text(text) {
      value += text;
    },
  });
}
