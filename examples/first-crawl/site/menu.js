// Only this script links to the species.
const SPECIES = [
  ['Garden spider', 'species/garden-spider.html'],
  ['Jumping spider', 'species/jumping-spider.html'],
];
for (const [name, href] of SPECIES) {
  const link = Object.assign(document.createElement('a'), { href, textContent: name });
  document.getElementById('species').appendChild(document.createElement('li')).append(link);
}
