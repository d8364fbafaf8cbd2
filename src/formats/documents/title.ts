// A title for a file that has none of its own.
import { unescape as decodePercents } from 'node:querystring';

/** What office programs and their templates put there. */
const PLACEHOLDER =
  /^(?:Microsoft (?:Word|PowerPoint|Excel) - .*|\(?(?:untitled|unknown|unspecified|anonymous|no title|sans titre|ohne titel|unbenannt|sin título|senza titolo|無題|无标题)\)?(?:[- ]?(?:document|\d+))?|(?:document|presentation|book|slide) ?\d+|PowerPoint Presentation|.*\.(?:docx?|xlsx?|pptx?|od[tsp]|rtf|dvi|indd|tex|pdf))$/i;
/** Words that tell how to get a file, and not what it is. */
const GENERIC =
  /(?<!\p{L})(?:click|here|this|the|a|to|as|in|link|file|document|download|view|open|read|more|now|get|save|print|version|format|original|full|text|attachment|pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|txt|csv|word|excel|[kmg]i?b|bytes|hier|herunterladen|ici|télécharger|aquí|descargar)(?!\p{L})/giu;
const FILE_NAME = /^(?:\S*[?=]\S*|\S*(?:^|[.:]\w*)\/\S*|\S+\.\w{2,5})$/;
/** An address that may well give a file. Only links to these keep their text, since that costs every URL's row. */
const FILE_ADDRESS =
  /\.(?:pdf|rtf|txt|csv|(?:doc|xls|ppt|pps)[xm]?|od[tspg])(?:$|[?&;/])|download|attach|bitstream|[/?&=_-](?:get|show|view)?(?:files?|document|pdf|dl)(?:$|[/?&=._-])/i;
const LONGEST_LINK_TEXT = 200;

export const isPlaceholderTitle = (title: string): boolean => PLACEHOLDER.test(title);

/** The text of a link, if it could be the title of the file that it leads to. */
export function titleInLink(url: string, text: string | undefined): string | undefined {
  if (!text || text.length > LONGEST_LINK_TEXT || !FILE_ADDRESS.test(url) || FILE_NAME.test(text)) return undefined;
  return /\p{L}/u.test(text.replace(GENERIC, '')) ? text : undefined;
}

/** The name in Content-Disposition (RFC 6266), or else the URL's last segment. */
export function fileNameOf(url: string, disposition = ''): string {
  const encoded = /filename\*\s*=\s*utf-8'[^']*'([^;\s]+)/i.exec(disposition)?.[1];
  const [, quoted, bare] = /filename\s*=\s*(?:"([^"]+)"|([^;"]+))/i.exec(disposition) ?? [];
  const { pathname, searchParams } = new URL(url);
  const inQuery = [...searchParams.values()].find((value) => /\.\w{3,4}$/.test(value) && FILE_ADDRESS.test(value));
  const written = Buffer.from(quoted ?? bare ?? '', 'latin1').toString();
  const path = encoded ? decodePercents(encoded) : written || inQuery || decodePercents(pathname);
  return (path.split(/[/\\]/).findLast(Boolean) ?? '').replace(/[\s\p{Cc}]+/gu, ' ').trim();
}
