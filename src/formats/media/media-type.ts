const OCTET_STREAM = 'application/octet-stream';
const OOXML = 'application/vnd.openxmlformats-officedocument';
const OPEN_DOCUMENT = 'application/vnd.oasis.opendocument';
const DOCX = `${OOXML}.wordprocessingml.document`;
const XLSX = `${OOXML}.spreadsheetml.sheet`;
const PPTX = `${OOXML}.presentationml.presentation`;

const EXTENSIONS_BY_TYPE: Record<string, string> = {
  'text/html': 'html htm shtml',
  'application/xhtml+xml': 'xhtml xht',
  'text/javascript': 'js mjs cjs',
  'text/css': 'css',
  'text/plain': 'txt text log',
  'text/markdown': 'md markdown',
  'text/csv': 'csv',
  'application/json': 'json',
  'application/xml': 'xml',
  'application/rss+xml': 'rss',
  'application/atom+xml': 'atom',
  'application/pdf': 'pdf',
  'application/rtf': 'rtf',
  'application/epub+zip': 'epub',
  'application/msword': 'doc',
  'application/vnd.ms-excel': 'xls',
  'application/vnd.ms-powerpoint': 'ppt',
  [DOCX]: 'docx',
  [XLSX]: 'xlsx',
  [PPTX]: 'pptx',
  [`${OPEN_DOCUMENT}.text`]: 'odt',
  [`${OPEN_DOCUMENT}.spreadsheet`]: 'ods',
  [`${OPEN_DOCUMENT}.presentation`]: 'odp',
  'application/zip': 'zip',
  'application/gzip': 'gz tgz',
  'application/x-tar': 'tar',
  'application/wasm': 'wasm',
  'image/png': 'png',
  'image/jpeg': 'jpg jpeg',
  'image/gif': 'gif',
  'image/webp': 'webp',
  'image/avif': 'avif',
  'image/bmp': 'bmp',
  'image/tiff': 'tif tiff',
  'image/svg+xml': 'svg',
  'image/x-icon': 'ico',
  'audio/mpeg': 'mp3',
  'audio/wav': 'wav',
  'audio/ogg': 'ogg',
  'video/mp4': 'mp4',
  'video/webm': 'webm',
  'video/x-msvideo': 'avi',
  'font/woff': 'woff',
  'font/woff2': 'woff2',
  'font/ttf': 'ttf',
};

const TYPES_BY_EXTENSION = new Map(
  Object.entries(EXTENSIONS_BY_TYPE).flatMap(([type, names]) => names.split(' ').map((name) => [name, type])),
);

/** Leading bytes, as Latin-1, that no text starts with by chance. */
const SIGNATURES: readonly (readonly [prefix: string, type: string])[] = [
  ['%PDF-', 'application/pdf'],
  ['PK\x03\x04', 'application/zip'],
  ['\x1f\x8b\x08', 'application/gzip'],
  ['\x89PNG\r\n', 'image/png'],
  ['\xff\xd8\xff', 'image/jpeg'],
  ['GIF87a', 'image/gif'],
  ['GIF89a', 'image/gif'],
  ['II*\0', 'image/tiff'],
  ['MM\0*', 'image/tiff'],
  ['{\\rtf1', 'application/rtf'],
];

/** What servers send when they do not know. */
const UNKNOWN_TYPE =
  /^(?:|\*\/\*|\w+\/(?:x-)?(?:octet-stream|unknown|binary|download|force-download)|httpd\/unix-directory)$/;
const OLD_OFFICE_TYPE = /^application\/(?:msword|vnd\.ms-excel)$/;
const HTML_START =
  /^<(?:!doctype\s+html|html|head|body|title|meta|link|base|script|style|iframe|frameset|h[1-6]|div|font|table|ul|a|b|br|p)[\s/>]/i;
const PROLOGUE = /^(?:\s+|<\?.*?\?>|<!--.*?-->)*/s;
const SNIFF_BYTES = 4096;

/** The type in a Content-Type header, in lower case and without parameters; empty when there is none. */
export function mediaTypeOf(header: string | undefined): string {
  if (header === 'text/html') return header;
  return header?.match(/^[\s"']*([\w!#$&*^.+-]+\/[\w!#$&*^.+-]+)/)?.[1]?.toLowerCase() ?? '';
}

/** The type of a response: its header, corrected by magic bytes and, where the header says little, by the URL. */
export function resolveMediaType(header: string | undefined, url: string, body: Uint8Array): string {
  const sent = mediaTypeOf(header);
  if (sent === 'text/html' && body[0] === 0x3c) return sent;
  const bytes = Buffer.from(body.buffer, body.byteOffset, body.length);
  const start = bytes.toString('latin1', 0, SNIFF_BYTES);
  const unknown = UNKNOWN_TYPE.test(sent);
  const signed = typeOfSignature(start);
  if (signed === 'application/zip') {
    return typeOfZip(bytes, start) ?? (unknown || isTextType(sent) ? signed : sent);
  }
  if (signed) return signed;
  if (start.startsWith('\xd0\xcf\x11\xe0')) return unknown || isTextType(sent) ? typeOfCompoundFile(bytes, url) : sent;
  // Servers give Excel's type to CSV, and Word's to HTML, so that a browser opens those programs.
  if (OLD_OFFICE_TYPE.test(sent)) return typeOfUnlabelled(start, /\.csv(?:$|[?&])/i.test(url) ? 'text/csv' : undefined);
  if (unknown) return typeOfUnlabelled(start, typeOfUrl(url));
  if (sent === 'text/plain') return /^text\/(?:javascript|markdown)$/.exec(typeOfUrl(url) ?? '')?.[0] ?? sent;
  // An error or log-in page that kept the type of the file that was asked for.
  return !isTextType(sent) && /^\s*<(?:!doctype\s+)?html[\s>]/i.test(start) ? 'text/html' : sent;
}

/** The extension may have its dot, and is in any case. */
export function typeOfExtension(extension: string): string | undefined {
  return TYPES_BY_EXTENSION.get(extension.replace(/^\./, '').toLowerCase());
}

export function isHtmlType(type: string): boolean {
  return type === 'text/html' || type === 'application/xhtml+xml';
}

export function isMarkdownType(type: string): boolean {
  return type === 'text/markdown' || type === 'text/x-markdown';
}

export function isScriptType(type: string): boolean {
  return /^(?:text|application)\/(?:x-)?(?:javascript(?:1\.\d)?|ecmascript|jscript|livescript)$/.test(type);
}

/** Includes XHTML and SVG. */
export function isXmlType(type: string): boolean {
  return type === 'text/xml' || type === 'application/xml' || type.endsWith('+xml');
}

/** Whether a body of this type is characters in some encoding. */
export function isTextType(type: string): boolean {
  return type.startsWith('text/') || isXmlType(type) || isScriptType(type) || /[/+-](?:nd)?json$|[/-]yaml$/.test(type);
}

/** Given the encoding instead of bytes, Node 20's search may never end in a buffer that starts at an odd address. */
export function includesUtf16(bytes: Buffer, text: string): boolean {
  return bytes.includes(Buffer.from(text, 'utf16le'));
}

/** Viewers take a header that has other bytes before it. */
export function hasPdfHeader(bytes: Uint8Array): boolean {
  return Buffer.from(bytes.subarray(0, 1024)).includes('%PDF-');
}

function typeOfUrl(url: string): string | undefined {
  const path = url.replace(/[?#;].*/s, '').replace(/^[^/]*\/\/[^/]*/, '');
  const dot = path.lastIndexOf('.');
  return dot < 0 ? undefined : typeOfExtension(path.slice(dot));
}

function typeOfSignature(start: string): string | undefined {
  if (start.startsWith('RIFF') && start.startsWith('WEBP', 8)) return 'image/webp';
  // Scripts that serve a PDF often print a blank line first, and readers accept that.
  if (/^(?:\xef\xbb\xbf)?\s*%PDF-\d/.test(start)) return 'application/pdf';
  return SIGNATURES.find(([prefix]) => start.startsWith(prefix))?.[1];
}

function typeOfZip(bytes: Buffer, start: string): string | undefined {
  // OpenDocument and EPUB store their type, uncompressed, as the first entry.
  const stored = start.slice(30, 160).match(/^mimetype(application\/[a-z.+-]+)/)?.[1];
  if (stored) return stored;
  if (!bytes.includes('[Content_Types].xml')) return undefined;
  // Entry names are never compressed. The last one is in the central directory, past any embedded file.
  const places = [
    { type: DOCX, at: bytes.lastIndexOf('word/document') },
    { type: XLSX, at: bytes.lastIndexOf('xl/workbook') },
    { type: PPTX, at: bytes.lastIndexOf('ppt/presentation') },
  ];
  return places.filter(({ at }) => at >= 0).sort((a, b) => b.at - a.at)[0]?.type;
}

/** By the names of its streams. */
function typeOfCompoundFile(bytes: Buffer, url: string): string {
  const has = (name: string): boolean => includesUtf16(bytes, `${name}\0`);
  const extension = has('PowerPoint Document') ? 'ppt' : has('WordDocument') ? 'doc' : has('Workbook') ? 'xls' : '';
  return typeOfExtension(extension) ?? typeOfUrl(url) ?? OCTET_STREAM;
}

function typeOfUnlabelled(start: string, named: string | undefined): string {
  const wide = /^(?:\xff\xfe|\xfe\xff)/.test(start);
  const text = wide ? start.slice(2).replaceAll('\0', '') : start.replace(/^\xef\xbb\xbf/, '');
  const markup = text.replace(PROLOGUE, '');
  // A README often starts with a centred logo.
  if (named === 'text/markdown' && !/^<(?:!doctype|html)/i.test(markup)) return named;
  if (HTML_START.test(markup)) return 'text/html';
  if (named) return named;
  if (/^<rss[\s>]/.test(markup)) return 'application/rss+xml';
  if (/^<feed[\s>]/.test(markup)) return 'application/atom+xml';
  if (/^<svg[\s>]/.test(markup)) return 'image/svg+xml';
  if (/^\s*<(?:\?xml|urlset|sitemapindex)[\s>]/.test(text)) return 'application/xml';
  if (/^\s*<(?:!--|[a-z][a-z\d]*[\s>])/i.test(text)) return 'text/html';
  // biome-ignore lint/suspicious/noControlCharactersInRegex: the MIME Sniffing standard's binary data bytes
  return text === '' || /[\0-\x08\x0b\x0e-\x1a\x1c-\x1f]/.test(text) ? OCTET_STREAM : 'text/plain';
}
