// The Open Packaging Conventions (ECMA-376 part 2): parts find each other, and the web, through relationships.
import { posix } from 'node:path';
import { visitPart } from './xml-part.js';
import type { ZipArchive } from './zip.js';

interface Relationship {
  /** The last segment of the type, which the strict and transitional forms share. */
  type: string;
  /** A URL when external, else a path in the archive. */
  target: string;
  external: boolean;
}

export class Part {
  private readonly relationships = new Map<string, Relationship>();

  /** The empty path stands for the package itself. */
  constructor(
    readonly archive: ZipArchive,
    readonly path: string,
  ) {
    const folder = posix.dirname(path);
    const listPath = posix.join(folder, '_rels', `${posix.basename(path)}.rels`);
    if (!archive.has(listPath)) return;
    visitPart(archive, listPath, {
      open: (_name, { Id: id, Type: type, Target: written, TargetMode: mode }) => {
        if (!id || !type || !written) return;
        const external = mode === 'External';
        const target = external ? written : posix.resolve('/', folder, written).slice(1);
        this.relationships.set(id, { type: posix.basename(type), target, external });
      },
    });
  }

  /** The related parts that exist, grouped in the order of `types`. */
  related(...types: string[]): Part[] {
    const all = [...this.relationships];
    return types.flatMap((type) => all.flatMap(([id, each]) => (each.type === type && this.byId(id)) || []));
  }

  byId(id: string | undefined): Part | undefined {
    const found = this.relationships.get(id ?? '');
    return found && !found.external && this.archive.has(found.target)
      ? new Part(this.archive, found.target)
      : undefined;
  }

  hyperlink(id: string | undefined): string | undefined {
    const found = this.relationships.get(id ?? '');
    return found?.external && found.type === 'hyperlink' ? found.target : undefined;
  }

  hasHyperlinks(): boolean {
    return [...this.relationships.keys()].some((id) => this.hyperlink(id));
  }
}
