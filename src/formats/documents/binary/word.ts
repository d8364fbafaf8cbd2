// Word 97 to 2003. The library gives bare text, so cells and raised text are marked before it puts that together.
import { DraglineError } from '../../../model/errors.js';
import { lazyLibrary } from '../../../model/lazy-library.js';
import type { ContentBuilder } from '../content.js';
import { CELL_END, type Piece, StandIns } from './word-marks.js';

type WordPart = `get${'Body' | 'Textboxes' | 'Footnotes' | 'Endnotes' | 'Annotations' | 'Headers'}`;
type WordFile = Record<WordPart, (options: { filterUnicode: boolean }) => string>;

interface Extractor {
  _pieces: Piece[];
  /** The last step that reads properties. */
  writeParagraphProperties(stream: Buffer, table: Buffer): void;
  extract(reader: unknown): Promise<WordFile>;
}

// These are not its public interface, so package.json pins its version.
const extractorClass = lazyLibrary<new () => Extractor>('word-extractor/lib/word-ole-extractor.js');
const readerClass = lazyLibrary<new (bytes: Buffer) => unknown>('word-extractor/lib/buffer-reader.js');

const WORD_PARTS = ['Body', 'Textboxes', 'Footnotes', 'Endnotes', 'Annotations', 'Headers'] as const;
/** In a Word file's first block ([MS-DOC] 2.5.2). */
const [WORD_97, ENCRYPTED] = [0xa5ec, 0x0100];
/** What word-extractor 1.0.4 writes for one. */
const OPTIONAL_HYPHEN = /(?<=\p{L})undefined(?=\p{L})/gu;
/** A field is its instruction and its result between three marks ([MS-DOC] 2.8.25). */
// biome-ignore lint/suspicious/noControlCharactersInRegex: the marks of a field
const LINK_FIELD = /\x13\s*HYPERLINK\s+"([^"\x13-\x15]+)"[^\x13-\x15]*(?:\x14([^\x13-\x15]*))?/g;

export async function readWord(bytes: Buffer, stream: Buffer, content: ContentBuilder): Promise<void> {
  if (stream.readUInt16LE(0) !== WORD_97) throw new DraglineError('it is from Word 95 or earlier');
  if (stream.readUInt16LE(10) & ENCRYPTED) throw new DraglineError('it is encrypted');
  const standIns = new StandIns();
  const file = await extract(bytes, standIns);
  for (const part of WORD_PARTS)
    writeText(file[`get${part}`]({ filterUnicode: false }).replace(OPTIONAL_HYPHEN, ''), standIns, content);
  // The library drops the fields' instructions. A file's text has one or two bytes to a character.
  for (const encoding of ['latin1', 'utf16le'] as const)
    for (const [, href, text] of stream.toString(encoding).matchAll(LINK_FIELD)) content.link(href, text);
}

function extract(bytes: Buffer, standIns: StandIns): Promise<WordFile> {
  class MarkingExtractor extends extractorClass() {
    override writeParagraphProperties(stream: Buffer, table: Buffer): void {
      super.writeParagraphProperties(stream, table);
      standIns.mark(this._pieces, stream, table);
    }
  }
  return new MarkingExtractor().extract(new (readerClass())(bytes));
}

/** A row ends with a line feed right after its last cell. */
function writeText(text: string, standIns: StandIns, { flow }: ContentBuilder): void {
  for (const [index, cell] of text.split(CELL_END).entries()) {
    if (index > 0 && flow.openRows === 0) flow.startRow();
    flow.endCells();
    if (cell.startsWith('\n')) flow.endRow();
    for (const run of standIns.runsOf(cell)) flow.write(run.text, run.position);
  }
  flow.endRow();
}
