import type { SettingsInput } from '../schema.js';
import type { ConfFolder } from './conf-folder.js';
import { type Properties, splitList } from './properties.js';
import { internalLinksMeanAnchors } from './url-settings.js';
import { childNamed, rejectOtherChildren, requiredText } from './xml.js';

type Index = NonNullable<SettingsInput['index']>;

/** The fields that Nutch's indexing plugins would write. */
export function indexSettings(folder: ConfFolder): Index {
  const { properties, isEnabled } = folder;
  // Early versions separated these names with semicolons.
  const metatags = (): string[] => splitList(properties.raw('metatags.names') ?? 'description,keywords', /[,;]/);
  return {
    metatags: isEnabled('parse-metatags') ? metatags().map((name) => name.toLowerCase()) : [],
    ...(isEnabled('index-metadata') ? metadataFields(properties) : { metadata: [] }),
    ...(isEnabled('index-anchor') ? anchorFields(properties) : { anchors: 'none' }),
    static: isEnabled('index-static') ? staticFields(properties) : {},
    subcollections: isEnabled('subcollection') ? subcollections(folder) : [],
    domain: properties.flag('indexer.add.domain', false),
    maxTitleLength: properties.limit('indexer.max.title.length', 100),
    maxContentLength: properties.limit('indexer.max.content.length', -1),
    scorePower: properties.number('indexer.score.power', 0.5, { min: -Infinity }),
  };
}

function metadataFields(properties: Properties): Index {
  const fromParser = properties.list('index.parse.md', 'metatag.description,metatag.keywords');
  return { metadata: [...fromParser, ...properties.list('index.db.md')], headers: properties.list('index.content.md') };
}

function anchorFields(properties: Properties): Index {
  const prefix = internalLinksMeanAnchors(properties) ? 'db' : 'linkdb';
  return {
    anchors: properties.flag(`${prefix}.ignore.internal.links`, true) ? 'external' : 'all',
    distinctAnchors: properties.flag('anchorIndexingFilter.deduplicate', false),
    maxAnchors: properties.count(`${prefix}.max.inlinks`, 10_000),
    maxAnchorLength: properties.count(`${prefix}.max.anchor.length`, 100, 1),
  };
}

function staticFields(properties: Properties): Record<string, string[]> {
  const separator = (kind: string, usual: string): string => properties.raw(`index.static.${kind}sep`) || usual;
  const [betweenFields, afterKey, betweenValues] = [
    separator('field', ','),
    separator('key', ':'),
    separator('value', ' '),
  ];
  const fields = splitList(properties.raw('index.static') ?? '', betweenFields).map((field) => {
    const keyEnd = field.indexOf(afterKey);
    if (keyEnd <= 0) properties.fail('index.static', `needs name${afterKey}value, not ${JSON.stringify(field)}`);
    return [field.slice(0, keyEnd).trim(), splitList(field.slice(keyEnd + afterKey.length), betweenValues)];
  });
  return Object.fromEntries(fields);
}

function subcollections(folder: ConfFolder): Index['subcollections'] {
  const root = folder.xml(folder.fileName('subcollections.config', 'subcollections.xml'), 'subcollections');
  if (!root) {
    folder.ignore('subcollection', 'the plugin is enabled, but there is no subcollections.xml');
    return [];
  }
  const defaultField = folder.properties.text('subcollection.default.fieldname') ?? 'subcollection';
  const ignoreCase = folder.properties.flag('subcollection.case.insensitive', false);
  rejectOtherChildren(root, ['subcollection']);
  return root.children.map((element) => {
    rejectOtherChildren(element, ['name', 'id', 'key', 'whitelist', 'blacklist']);
    const lines = (name: string): string[] => splitList(childNamed(element, name)?.text ?? '', '\n');
    return {
      name: requiredText(element, 'name').trim(),
      include: lines('whitelist'),
      exclude: lines('blacklist'),
      field: lines('key')[0] ?? defaultField,
      ignoreCase,
    };
  });
}
