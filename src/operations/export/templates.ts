import type { Template } from '../../formats/markdown/template.js';
import type { Capture } from '../../model/records.js';
import { HostSamples, ScratchMap } from '../../storage/sqlite/scratch.js';
import type { CrawlReader } from '../../storage/store/reader.js';

const SAMPLE_PAGES = 48;

/**
 * Learns each host's template when its first page comes up. A crawl may have millions of hosts, with their pages mixed,
 * so samples and templates wait on disk.
 */
export class SiteTemplates {
  private readonly samples: HostSamples;
  private readonly learnt = new ScratchMap<Template>();
  private readonly learning = new Map<number, Promise<Template>>();

  constructor(
    private readonly reader: CrawlReader,
    private readonly learn: (sample: Capture[]) => Promise<Template>,
  ) {
    this.samples = new HostSamples(reader.database);
  }

  async of(hostIds: readonly number[]): Promise<Map<number, Template>> {
    const entries = [...new Set(hostIds)].map(async (hostId): Promise<[number, Template]> => {
      const template = this.learning.get(hostId) ?? this.find(hostId).finally(() => this.learning.delete(hostId));
      this.learning.set(hostId, template);
      return [hostId, await template];
    });
    return new Map(await Promise.all(entries));
  }

  async close(): Promise<void> {
    await Promise.all([this.samples.close(), this.learnt.close()]);
  }

  private async find(hostId: number): Promise<Template> {
    const [known] = await this.learnt.get([String(hostId)]);
    if (known) return known;
    const ids = await this.samples.captureIds(hostId, SAMPLE_PAGES);
    if (ids.length < 2) return { texts: [], menus: [] };
    const template = await this.learn(await this.reader.captures(ids));
    await this.learnt.set([[String(hostId), template]]);
    return template;
  }
}
