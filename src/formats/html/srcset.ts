/** The URLs of a `srcset` attribute. A comma inside a URL does not end it (HTML standard, "Parsing a srcset"). */
export function srcsetUrls(srcset: string): string[] {
  const urls: string[] = [];
  const nextUrl = /[^\t\n\f\r ,][^\t\n\f\r ]*/g;
  const descriptors = /(?:[^,(]+|\([^)]*\)?){0,100}/y;
  for (let match = nextUrl.exec(srcset); match; match = nextUrl.exec(srcset)) {
    const [url] = match;
    let end = url.length;
    while (url[end - 1] === ',') end--;
    urls.push(url.slice(0, end));
    if (end < url.length) continue;
    descriptors.lastIndex = nextUrl.lastIndex;
    descriptors.test(srcset);
    nextUrl.lastIndex = descriptors.lastIndex;
  }
  return urls;
}
