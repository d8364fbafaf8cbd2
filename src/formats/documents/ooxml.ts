import { DraglineError } from '../../model/errors.js';
import type { ContentBuilder } from './content.js';
import { Part } from './ooxml-package.js';
import { readWorkbook } from './ooxml-sheets.js';
import { readRuns, readStyles } from './ooxml-text.js';
import { prefixed, readProperties, visitPart } from './xml-part.js';
import type { ZipArchive } from './zip.js';

const PROPERTIES = new Map([
  ['title', 'title'],
  ['language', 'language'],
  ['creator', 'author'],
  ['subject', 'subject'],
  ['description', 'description'],
  ['keywords', 'keywords'],
  ['created', 'created'],
  ['modified', 'modified'],
  ['Application', 'generator'],
  ['Pages', 'pages'],
  ['Slides', 'pages'],
]);
const USUAL_MAIN_PARTS = ['word/document.xml', 'xl/workbook.xml', 'ppt/presentation.xml'];

/** Reads DOCX, XLSX or PPTX, whichever the package holds. */
export function readOoxml(archive: ZipArchive, content: ContentBuilder): void {
  const root = new Part(archive, '');
  const mainPath = root.related('officeDocument')[0]?.path ?? USUAL_MAIN_PARTS.find((path) => archive.has(path));
  if (!mainPath) throw new DraglineError('it is a zip archive with no office document in it');
  if (mainPath.endsWith('.bin')) throw new DraglineError('it is a binary workbook, which is not supported');
  const corePath = root.related('core-properties')[0]?.path ?? 'docProps/core.xml';
  for (const path of [corePath, 'docProps/app.xml']) readProperties(archive, path, PROPERTIES, content);

  const main = new Part(archive, mainPath);
  if (/workbook[^/]*$/i.test(mainPath)) readWorkbook(main, content);
  else if (/presentation[^/]*$/i.test(mainPath)) readSlides(main, content);
  else {
    const others = main.related('diagramData', 'footnotes', 'endnotes', 'comments', 'header', 'footer');
    const styles = readStyles(main);
    readRuns(main, content, styles);
    for (const part of others) readRuns(part, content, { positions: styles.positions });
  }
}

function readSlides(presentation: Part, content: ContentBuilder): void {
  visitPart(presentation.archive, presentation.path, {
    open(name, attributes) {
      const slide = name === 'sldId' && presentation.byId(prefixed(attributes, 'id'));
      if (!slide) return;
      readRuns(slide, content, { levels: new Map() });
      for (const part of slide.related('diagramData', 'notesSlide', 'comments')) readRuns(part, content);
    },
  });
}
