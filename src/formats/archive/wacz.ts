// WACZ 1.1.1: a zip of a WARC file, its index, a list of pages and a manifest, which a browser can replay.
import { createHash } from 'node:crypto';
import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DraglineError, messageOf } from '../../model/errors.js';
import { PRODUCT_NAME, PRODUCT_VERSION } from '../../model/product.js';
import { warcDate } from '../warc/record.js';
import { StagedFile } from '../warc/staged-file.js';
import { encodeWarcinfo } from '../warc/write.js';
import { type CdxjEntry, cdxjLine } from './cdxj.js';
import { LineSorter, piecesOf, readLines } from './line-files.js';
import { ZipWriter } from './zip.js';

const WARC_NAME = 'data.warc.gz';
const PAGES_HEADER = { format: 'json-pages-1.0', id: 'pages', title: 'All Pages' };

export interface WaczOptions {
  path: string;
  title?: string | undefined;
  /** The page that a replay opens first; by default the first that is added. */
  mainPageUrl?: string | undefined;
}

export interface WaczCapture extends Pick<CdxjEntry, 'url' | 'fetchedAt' | 'status' | 'mediaType' | 'digest'> {
  /** Gzip members, which are copied as they are. A revisit replays only if its original is added too. */
  response: Uint8Array;
  request?: Uint8Array | undefined;
  /** Lists the capture as a page. With `text`, replay tools can search it. */
  page?: { title: string; text?: string | undefined } | undefined;
}

interface Resource {
  append(bytes: Uint8Array): void;
  /** Its entry in the manifest. It can be asked for once. */
  describe(): { name: string; path: string; hash: string; bytes: number };
}

/** Synchronous, in level memory. The file takes its name in `finish`; a failure or `abort` leaves nothing behind. */
export class WaczWriter {
  readonly #options: WaczOptions;
  readonly #file: StagedFile;
  readonly #zip: ZipWriter;
  readonly #warc: Resource;
  readonly #index: LineSorter;
  /** Beside the output, since the system's temporary folder may be held in memory. */
  readonly #scratch: string;
  #warcBytes = 0;
  #firstPageUrl: string | undefined;

  constructor(options: WaczOptions) {
    this.#options = options;
    this.#file = this.#explained(() => new StagedFile(options.path));
    this.#scratch = this.#explained(() => mkdtempSync(join(dirname(options.path), '.wacz-')));
    this.#index = new LineSorter(this.#scratch);
    this.#zip = new ZipWriter(this.#file, new Date());
    this.#warc = this.#explained(() => this.#start(`archive/${WARC_NAME}`));
    this.#explained(() => {
      this.#appendMember(encodeWarcinfo(WARC_NAME));
      this.#appendPage(PAGES_HEADER);
    });
  }

  add({ response, request, page, ...facts }: WaczCapture): void {
    this.#explained(() => {
      this.#index.add(cdxjLine({ ...facts, fileName: WARC_NAME, offset: this.#warcBytes, length: response.length }));
      if (page) {
        const { url, fetchedAt } = facts;
        this.#firstPageUrl ??= url;
        this.#appendPage({
          id: String(this.#warcBytes),
          url,
          ts: warcDate(fetchedAt),
          title: page.title || url,
          text: page.text,
        });
      }
      this.#appendMember(response);
      if (request) this.#appendMember(request);
    });
  }

  finish(): void {
    this.#explained(() => {
      const index = this.#writeLines('indexes/index.cdxj', this.#index.sorted());
      const pages = this.#writeLines('pages/pages.jsonl', readLines(join(this.#scratch, 'pages')));
      const manifest = {
        profile: 'data-package',
        wacz_version: '1.1.1',
        title: this.#options.title,
        mainPageUrl: this.#options.mainPageUrl ?? this.#firstPageUrl,
        created: warcDate(Date.now()),
        software: `${PRODUCT_NAME}/${PRODUCT_VERSION}`,
        resources: [this.#warc, index, pages].map((resource) => resource.describe()),
      };
      const { path, hash } = this.#writeLines('datapackage.json', [JSON.stringify(manifest, null, 2)]).describe();
      this.#writeLines('datapackage-digest.json', [JSON.stringify({ path, hash }, null, 2)]);
      this.#zip.end();
      this.#file.sync();
      this.#file.replace();
      rmSync(this.#scratch, { recursive: true });
    });
  }

  abort(): void {
    // Either may be missing, when the constructor failed.
    this.#file?.discard();
    if (this.#scratch) rmSync(this.#scratch, { recursive: true, force: true });
  }

  #appendMember(member: Uint8Array): void {
    this.#warc.append(member);
    this.#warcBytes += member.length;
  }

  #appendPage(page: object): void {
    appendFileSync(join(this.#scratch, 'pages'), `${JSON.stringify(page)}\n`);
  }

  #writeLines(path: string, lines: Iterable<string>): Resource {
    const resource = this.#start(path);
    for (const piece of piecesOf(lines)) resource.append(piece);
    return resource;
  }

  #start(path: string): Resource {
    const appendToZip = this.#zip.start(path);
    const hash = createHash('sha256');
    let bytes = 0;
    return {
      append(piece) {
        appendToZip(piece);
        hash.update(piece);
        bytes += piece.length;
      },
      describe: () => ({ name: path.replace(/.*\//, ''), path, hash: `sha256:${hash.digest('hex')}`, bytes }),
    };
  }

  #explained<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      this.abort();
      throw new DraglineError(`Cannot write ${this.#options.path}: ${messageOf(error)}`, { cause: error });
    }
  }
}
