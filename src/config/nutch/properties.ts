import { compileJavaRegex, type JavaRegex, RegexSyntaxError } from '../../formats/java-regex/java-regex.js';
import { UsageError } from '../../model/errors.js';

export interface Property {
  value: string;
  /** The file and line, or `-D`. */
  place: string;
  /** It comes from nutch-default.xml, so the user may never have seen it. */
  isStock: boolean;
}

interface Bounds {
  min?: number;
  max?: number;
  whole?: boolean;
}

const VARIABLE = /\$\{([^}$\s]+)\}/g;
/** Hadoop's own limit. */
const MAX_EXPANSIONS = 20;
const MAX_GROWTH = 1 << 20;

/** Hadoop-style properties. It remembers which were asked for, so that the rest can be reported. */
export class Properties {
  readonly #properties = new Map<string, Property>();
  readonly #stockNames = new Set<string>();
  readonly #used = new Set<string>();

  /** A later value replaces an earlier one. */
  set(name: string, property: Property): void {
    this.#properties.set(name, property);
    if (property.isStock) this.#stockNames.add(name);
  }

  /** Whether nutch-default.xml has it, overridden or not. */
  isInStock(name: string): boolean {
    return this.#stockNames.has(name);
  }

  isUsers(name: string): boolean {
    return this.#properties.get(name)?.isStock === false;
  }

  /** The user's properties that nothing has asked for. */
  unused(): string[] {
    return [...this.#properties.keys()].filter((name) => this.isUsers(name) && !this.#used.has(name));
  }

  /** With variables expanded, but not trimmed. */
  raw(name: string): string | undefined {
    this.#used.add(name);
    let value = this.#properties.get(name)?.value;
    for (let round = 0; value !== undefined; round++) {
      const expanded = value.replace(VARIABLE, (whole, variable: string) => this.#variable(variable) ?? whole);
      const hasRunAway = round === MAX_EXPANSIONS || expanded.length - value.length > MAX_GROWTH;
      if (hasRunAway || expanded.includes(`\${${name}}`)) this.fail(name, 'has variables that refer to themselves');
      if (expanded === value) break;
      value = expanded;
    }
    return value;
  }

  /** Undefined if unset or blank. */
  text(name: string): string | undefined {
    return this.raw(name)?.trim() || undefined;
  }

  list(name: string, fallback = ''): string[] {
    return splitList(this.raw(name) ?? fallback, ',');
  }

  flag(name: string, fallback: boolean): boolean {
    return this.choice(name, ['true', 'false'], `${fallback}`) === 'true';
  }

  /** Ignores case. */
  choice<Choice extends string>(name: string, choices: readonly Choice[], fallback: Choice): Choice {
    const text = this.text(name) ?? fallback;
    const choice = choices.find((candidate) => candidate.toLowerCase() === text.toLowerCase());
    return choice ?? this.fail(name, `must be ${choices.join(' or ')}, not ${JSON.stringify(text)}`);
  }

  number(name: string, fallback: number, { min = 0, max = Infinity, whole = false }: Bounds = {}): number {
    const text = this.text(name);
    if (text === undefined) return fallback;
    const number = /^[+-]?[\d.]+(?:e[+-]?\d+)?[fd]?$/i.test(text) ? Number(text.replace(/[fd]$/i, '')) : Number.NaN;
    if (!(whole ? Number.isSafeInteger(number) : Number.isFinite(number))) {
      this.fail(name, `must be a ${whole ? 'whole ' : ''}number, not ${JSON.stringify(text)}`);
    }
    if (number < min) this.fail(name, `must be at least ${min}, not ${text}`);
    if (number > max) this.fail(name, `must be at most ${max}, not ${text}`);
    return number;
  }

  count(name: string, fallback: number, min = 0): number {
    return this.number(name, fallback, { min, whole: true });
  }

  /** A count for which a negative value means no limit, given as undefined. */
  limit(name: string, fallback: number): number | undefined {
    const limit = this.count(name, fallback, -Infinity);
    return limit < 0 ? undefined : limit;
  }

  /** Compiles a pattern taken from the named property, so that an error gives its place. */
  compile(name: string, pattern: string): JavaRegex {
    try {
      return compileJavaRegex(pattern, { whole: true });
    } catch (error) {
      if (!(error instanceof RegexSyntaxError)) throw error;
      return this.fail(name, `has an ${error.message}`);
    }
  }

  fail(name: string, problem: string): never {
    throw new UsageError(`${this.#properties.get(name)?.place ?? 'Nutch property'}: ${name} ${problem}`);
  }

  #variable(variable: string): string | undefined {
    const [, environmentName, fallback] = /^env\.(\w+)(?::?-(.*))?$/.exec(variable) ?? [];
    if (environmentName) return process.env[environmentName] || fallback;
    this.#used.add(variable);
    return this.#properties.get(variable)?.value;
  }
}

export function splitList(text: string, separator: string | RegExp): string[] {
  return text
    .split(separator)
    .map((item) => item.trim())
    .filter(Boolean);
}
