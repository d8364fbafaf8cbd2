import pLimit from 'p-limit';
import { membershipOf } from '../../config/seeds/groups.js';
import type { SeedNews } from '../../config/sites.js';
import type { Statements } from '../../storage/database.js';
import { readScopeRoots } from '../../storage/store/seeds.js';
import { readStored, resolveGroups, type StoredSettings } from '../../storage/stored-settings.js';

type Membership = ReturnType<typeof membershipOf> | null;

/** Reads the stored seeds and their settings, and then what any machine adds to them. */
export class SeedFollower {
  /** The seeds before this position have been read. */
  end = 0;
  private revision: string | undefined;
  private numberOf: Membership = null;
  private readonly inTurn = pLimit(1);

  /** `amend` is for a command that goes by settings which it has not stored. */
  constructor(
    private readonly source: Pick<Statements, 'all'>,
    private readonly amend = async (stored: StoredSettings): Promise<Omit<StoredSettings, 'revision'>> => stored,
  ) {}

  /** Calls run one after another, so that `learn` gets the news in order. */
  catchUp(learn: (news: SeedNews) => void): Promise<void> {
    return this.inTurn(() => this.read(learn));
  }

  private async read(learn: (news: SeedNews) => void): Promise<void> {
    const { source } = this;
    let { revision, numberOf } = this;
    let table: SeedNews['table'];
    let roots = revision === undefined ? undefined : await readScopeRoots(source, this.end, numberOf !== null);
    // Settings are stored before their seeds, so they are checked after them.
    while (!roots || (await readStored(source)).revision !== revision) {
      const stored = await readStored(source, { withLists: true });
      const { lists, ...resolved } = resolveGroups(await this.amend(stored));
      [revision, table] = [stored.revision, resolved];
      numberOf = resolved.groups.length > 1 ? membershipOf(lists) : null;
      roots = await readScopeRoots(source, 0, numberOf !== null);
    }
    const { urls, named, end } = roots;
    [this.revision, this.numberOf, this.end] = [revision, numberOf, end];
    if (table || urls.length > 0) learn({ ...(table && { table }), urls, groups: numberOf ? named.map(numberOf) : [] });
  }
}
