import { UsageError } from '../../model/errors.js';
import { compileJavaRegex, type JavaRegex, RegexSyntaxError } from '../java-regex/java-regex.js';
import { domainOfHost } from './domain.js';
import { getHost } from './parts.js';

/** `line` and `rule` are null when no rule matched, which rejects the URL. */
export interface FilterVerdict {
  readonly accepted: boolean;
  readonly line: number | null;
  readonly rule: string | null;
}

interface FilterRule {
  regex: JavaRegex;
  /** The host or domain name that the rule is limited to. */
  site: string | undefined;
  verdict: FilterVerdict;
}

const NO_RULE_MATCHED: FilterVerdict = { accepted: false, line: null, rule: null };

/** A filter from the text of a regex-urlfilter.txt: the first rule found in the URL decides. */
export function regexUrlFilter(rulesText: string): (url: string) => boolean {
  const decide = compileFilterRules(rulesText, 'URL filter');
  return (url) => decide(url).accepted;
}

/** As regexUrlFilter, but tells which rule decided. Errors name `fileName` and the line. */
export function compileFilterRules(text: string, fileName: string): (url: string) => FilterVerdict {
  const rules = parseRules(text, fileName);
  const needsSite = rules.some((rule) => rule.site !== undefined);
  return (url) => {
    const host = needsSite ? getHost(url) : null;
    const domain = host === null ? null : domainOfHost(host);
    for (const { regex, site, verdict } of rules) {
      if ((site === undefined || site === host || site === domain) && regex.test(url)) return verdict;
    }
    return NO_RULE_MATCHED;
  };
}

function parseRules(text: string, fileName: string): FilterRule[] {
  const lines = text.replace(/^\uFEFF/, '').split(/\r\n?|\n/);
  const rules: FilterRule[] = [];
  let site: string | undefined;
  for (const [index, rule] of lines.entries()) {
    const line = index + 1;
    const place = `${fileName}, line ${line}`;
    if (rule.trim() === '' || rule[0] === '#' || rule[0] === ' ') continue;
    if (rule[0] === '<') site = undefined;
    else if (rule[0] === '>') site = parseSite(rule.slice(1).trim(), place);
    else rules.push({ regex: compileRule(rule, place), site, verdict: { accepted: rule[0] === '+', line, rule } });
  }
  return rules;
}

function parseSite(name: string, place: string): string {
  const host = getHost(`http://${name}`);
  if (!host) throw new UsageError(`${place}: > needs a host or domain name, not ${JSON.stringify(name)}`);
  return host;
}

function compileRule(rule: string, place: string): JavaRegex {
  if (rule[0] !== '+' && rule[0] !== '-') {
    throw new UsageError(`${place}: a rule starts with + or -, not ${JSON.stringify(rule[0])}`);
  }
  try {
    return compileJavaRegex(rule.slice(1));
  } catch (error) {
    throw error instanceof RegexSyntaxError ? new RegexSyntaxError(`${place}: ${error.message}`) : error;
  }
}
