import { existsSync, readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { UsageError } from '../../model/errors.js';
import { readTextFile, unreadableError } from '../text-file.js';
import { Properties } from './properties.js';
import { type ConfElement, childNamed, parseConfXml, rejectOtherChildren } from './xml.js';

/** A property, plugin or file that has no effect here. */
export interface IgnoredSetting {
  name: string;
  why: string;
}

const DEFAULT_PLUGINS =
  'protocol-http|urlfilter-regex|parse-(html|tika)|index-(basic|anchor)|indexer-solr|scoring-opic|urlnormalizer-(pass|regex|basic)';
const NO_SETTINGS_FILE = /^\.|\.(?:template|xsd|xsl|dtd)$|~$/;
const MAX_INCLUDE_DEPTH = 10;

/** One of Nutch's conf folders, and the account of what was and was not taken from it. */
export class ConfFolder {
  readonly properties = new Properties();
  readonly ignored: IgnoredSetting[] = [];
  readonly notes: string[] = [];
  readonly isEnabled: (pluginId: string) => boolean;
  readonly #dir: string;
  readonly #fileNames: string[];
  readonly #readPaths = new Set<string>();

  constructor(dir: string, overrides: Record<string, string>) {
    this.#dir = dir;
    try {
      this.#fileNames = readdirSync(dir).sort();
    } catch (error) {
      throw unreadableError(dir, 'the Nutch conf folder', error);
    }
    for (const name of ['nutch-default.xml', 'nutch-site.xml']) {
      this.#addProperties(this.xml(name, 'configuration'), name === 'nutch-default.xml', 0);
    }
    for (const [name, value] of Object.entries(overrides)) {
      this.properties.set(name, { value, place: '-D', isStock: false });
    }
    const [includes, excludes] = ['plugin.includes', 'plugin.excludes'].map((name) => {
      const pattern = this.properties.text(name) ?? (name === 'plugin.includes' ? DEFAULT_PLUGINS : '');
      return this.properties.compile(name, pattern.replace(/\s/g, ''));
    });
    this.isEnabled = (id) => includes?.test(id) === true && !excludes?.test(id);
  }

  ignore(name: string, why: string): void {
    this.ignored.push({ name, why });
  }

  /** The file that a property names, which must exist if the user named it; else the usual one. */
  fileName(property: string, usualName: string): string {
    const name = this.properties.text(property) ?? usualName;
    if (name !== usualName && !existsSync(this.pathOf(name))) {
      this.properties.fail(property, `names ${this.pathOf(name)}, which does not exist`);
    }
    return name;
  }

  pathOf(name: string): string {
    return resolve(this.#dir, name);
  }

  /** Undefined if there is no such file. */
  text(name: string): string | undefined {
    const path = this.pathOf(name);
    if (!existsSync(path)) return undefined;
    this.#readPaths.add(path);
    return readTextFile(path, 'the Nutch file');
  }

  xml(name: string, rootName: string): ConfElement | undefined {
    const text = this.text(name);
    return text === undefined ? undefined : parseConfXml(text, this.pathOf(name), rootName);
  }

  hasReadFiles(): boolean {
    return this.#readPaths.size > 0;
  }

  unreadFiles(): string[] {
    return this.#fileNames.filter((name) => !NO_SETTINGS_FILE.test(name) && !this.#readPaths.has(this.pathOf(name)));
  }

  #addProperties(configuration: ConfElement | undefined, isStock: boolean, depth: number): void {
    if (!configuration) return;
    rejectOtherChildren(configuration, ['property', 'include']);
    for (const element of configuration.children) {
      if (element.name === 'include') this.#addProperties(this.#included(element, depth), isStock, depth + 1);
      else this.#addProperty(element, isStock);
    }
  }

  #included({ attributes, place }: ConfElement, depth: number): ConfElement {
    if (depth === MAX_INCLUDE_DEPTH) throw new UsageError(`${place}: the file includes itself`);
    const included = attributes.href ? this.xml(attributes.href, 'configuration') : undefined;
    if (!included) throw new UsageError(`${place}: the included file ${attributes.href ?? ''} does not exist`);
    return included;
  }

  #addProperty(element: ConfElement, isStock: boolean): void {
    const part = (name: string): string | undefined => childNamed(element, name)?.text ?? element.attributes[name];
    const name = part('name')?.trim();
    const value = part('value');
    if (!name) throw new UsageError(`${element.place}: <property> has no <name>`);
    // As in Hadoop, an empty value leaves the default in force.
    if (value) this.properties.set(name, { value, place: element.place, isStock });
    else if (!isStock) this.ignore(name, 'it has no value, so the default holds');
  }
}
