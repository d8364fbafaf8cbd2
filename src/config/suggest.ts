import leven from 'leven';

const simplify = (name: string): string => name.toLowerCase().replace(/[^a-z0-9]/g, '');

/** The name that was most likely meant, if any is near. */
export function closestName(typed: string, names: readonly string[]): string | undefined {
  const wanted = simplify(typed).slice(0, 60);
  const ranked = names.map((name) => ({ name, distance: leven(wanted, simplify(name)) }));
  const [best] = ranked.sort((a, b) => a.distance - b.distance);
  if (best && best.distance <= Math.max(2, wanted.length / 4)) return best.name;
  return ranked.find(({ name }) => wanted.length > 3 && simplify(name).includes(wanted))?.name;
}
