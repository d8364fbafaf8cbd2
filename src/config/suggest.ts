const simplify = (name: string): string => name.toLowerCase().replace(/[^a-z0-9]/g, '');

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, i) => i);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      next.push(Math.min((next[j] ?? 0) + 1, (row[j + 1] ?? 0) + 1, (row[j] ?? 0) + (a[i] === b[j] ? 0 : 1)));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}

/** The name that was most likely meant, if any is near. */
export function closestName(typed: string, names: readonly string[]): string | undefined {
  const wanted = simplify(typed).slice(0, 60);
  const ranked = names.map((name) => ({ name, distance: editDistance(wanted, simplify(name)) }));
  const [best] = ranked.sort((a, b) => a.distance - b.distance);
  if (best && best.distance <= Math.max(2, wanted.length / 4)) return best.name;
  return ranked.find(({ name }) => wanted.length > 3 && simplify(name).includes(wanted))?.name;
}
