import { LRUCache } from 'lru-cache';
import { namesPage } from './link-shape.js';
import { type OriginHabits, type Presence, Prober, type SiteEvidence } from './prober.js';

const MAX_PROBES_PER_SCRIPT = 6;
const MAX_FOLDERS_CHECKED = 8;
const MAX_LOOK_UPS_PER_READING = 16;
const MAX_ORIGINS = 1024;

/** The links that lead into one folder, by their places in a reading. */
interface Folder {
  indexes: number[];
  sample: number;
}

/** Decides which reading of a script's relative links is the true one. */
export class ReadingChooser {
  private readonly origins = new LRUCache<string, OriginHabits>({ max: MAX_ORIGINS });

  constructor(private readonly evidence: SiteEvidence) {}

  /**
   * Takes readings of one length, likeliest first, and returns one URL for each link. It makes no requests if the
   * crawl already knows enough.
   */
  async choose(readings: readonly string[][]): Promise<string[]> {
    const [likeliest = []] = readings;
    if (readings.length < 2 || likeliest.length === 0) return likeliest;
    const samples = sampleIndexes(readings);
    const folders = largestFolders(readings);
    const asked = [...samples, ...folders.map(({ sample }) => sample)];
    const urls = [...new Set(readings.flatMap((reading) => asked.map((index) => reading[index] as string)))];
    const answers = await this.evidence.lookUp(urls);
    const known = new Map(urls.map((url, index) => [url, answers[index] ?? 'unknown']));
    const chosen = bestKnown(readings, samples, known) ?? (await this.bestProbed(readings, samples, known));
    const mended = await this.mendFolders(chosen, readings, folders, known);
    return mended.filter((url) => known.get(url) !== 'absent');
  }

  /** A script may mix bases, but links into one folder share theirs. So one link speaks for each folder. */
  private async mendFolders(
    chosen: string[],
    readings: readonly string[][],
    folders: readonly Folder[],
    known: Map<string, Presence>,
  ): Promise<string[]> {
    const prober = this.proberFor(chosen.length);
    const presenceOf = async (url: string): Promise<Presence | undefined> => {
      if (known.get(url) === 'unknown') known.set(url, await prober.presenceOf(url));
      return known.get(url);
    };
    const mended = [...chosen];
    for (const { indexes, sample } of folders) {
      if (count(chosen, indexes, known, 'present') > 0) continue;
      if ((await presenceOf(chosen[sample] as string)) !== 'absent') continue;
      for (const reading of readings) {
        if ((await presenceOf(reading[sample] as string)) !== 'present') continue;
        for (const index of indexes) mended[index] = reading[index] as string;
        break;
      }
    }
    return mended;
  }

  private async bestProbed(
    readings: readonly string[][],
    samples: number[],
    known: Map<string, Presence>,
  ): Promise<string[]> {
    const prober = this.proberFor(readings[0]?.length ?? 0);
    for (const index of samples) {
      for (const reading of readings) {
        const url = reading[index] as string;
        // A known page proves nothing here: had it told the readings apart, no probe would be needed.
        if (known.get(url) !== 'unknown' || prober.isSpent) continue;
        known.set(url, await prober.presenceOf(url));
        if (known.get(url) === 'present') return reading;
      }
    }
    const scores = readings.map(
      (reading) => count(reading, samples, known, 'present') - count(reading, samples, known, 'absent'),
    );
    return readings[scores.indexOf(Math.max(...scores))] ?? [];
  }

  private proberFor(links: number): Prober {
    return new Prober(this.evidence, Math.min(MAX_PROBES_PER_SCRIPT, links), (url) => {
      const { origin } = new URL(url);
      const habits = this.origins.get(origin) ?? {};
      this.origins.set(origin, habits);
      return habits;
    });
  }
}

/** None if all links lead into the same folder. */
function largestFolders(readings: readonly string[][]): Folder[] {
  const byFolder = new Map<string, number[]>();
  for (const [index, url] of (readings[0] ?? []).entries()) {
    const folder = url.slice(0, url.lastIndexOf('/', url.includes('?') ? url.indexOf('?') : url.length));
    const indexes = byFolder.get(folder) ?? [];
    indexes.push(index);
    byFolder.set(folder, indexes);
  }
  if (byFolder.size < 2) return [];
  const largest = [...byFolder.values()].sort((a, b) => b.length - a.length).slice(0, MAX_FOLDERS_CHECKED);
  return largest.map((indexes) => {
    const [best = 0] = sampleIndexes(readings.map((reading) => indexes.map((index) => reading[index] as string)));
    return { indexes, sample: indexes[best] as number };
  });
}

/** Links from all over the list, those that say most first: pages with names of their own, which no two readings share. */
function sampleIndexes(readings: readonly string[][]): number[] {
  const length = readings[0]?.length ?? 0;
  const size = Math.min(length, MAX_LOOK_UPS_PER_READING);
  const worth = (index: number): number => {
    const urls = readings.map((reading) => reading[index] as string);
    const [url = ''] = urls;
    return 2 * new Set(urls).size + Number(namesPage(url)) - 2 * Number(/\/(?:index|default)\.\w+$/i.test(url));
  };
  return Array.from({ length: size }, (_, step) => Math.floor((step * length) / size)).sort(
    (a, b) => worth(b) - worth(a),
  );
}

/** The reading whose pages the crawl has met far more often than those of any other. One page may be chance. */
function bestKnown(
  readings: readonly string[][],
  samples: number[],
  known: Map<string, Presence>,
): string[] | undefined {
  const counts = readings.map((reading) => count(reading, samples, known, 'present'));
  const [best = 0, second = 0] = counts.toSorted((a, b) => b - a);
  const isClear = best === samples.length || (best >= 2 && best > 2 * second);
  return isClear ? readings[counts.indexOf(best)] : undefined;
}

function count(reading: string[], samples: number[], known: Map<string, Presence>, presence: Presence): number {
  return samples.filter((index) => known.get(reading[index] as string) === presence).length;
}
