export const pageOf = (urlId: number, content: string, title = '') => ({
  urlId,
  url: `https://${urlId % 2 ? 'odd' : 'even'}.example/${urlId}`,
  mediaType: 'text/html',
  subcollections: [],
  title,
  language: 'en',
  descriptions: [],
  content,
  outline: [],
  linkShare: 0,
  hasTeasers: false,
  fingerprints: [urlId],
  links: new Float64Array(0),
  linkTexts: [],
});

export function writePages(index, pages, batch): Promise<void> {
  const draft = index.draft();
  for (const page of pages) draft.add(page, page);
  return draft.write({ stamp: 'test', ...batch });
}
