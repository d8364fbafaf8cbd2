// Follows the links that a site keeps in attributes such as data-url="/page".
const ATTRIBUTE = /\sdata-([\w-]+)="([^"]+)"/g;

/** @type {import('dragline').PluginFactory} */
export default function dataLinks({ options }) {
  const names = new Set(options?.names ?? ['url', 'href']);
  return {
    name: 'data-links',
    mediaTypes: ['text/html'],
    *extractLinks(page) {
      for (const [, name, value] of page.source().matchAll(ATTRIBUTE)) {
        if (names.has(name)) yield { href: value.replaceAll('&amp;', '&'), metadata: { attribute: name } };
      }
    },
  };
}
