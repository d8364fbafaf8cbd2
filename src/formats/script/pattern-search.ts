// The two modes that come from Apache Nutch: the configurable ext-parse-js plugin, and the stock parse-js.
import { messageOf, UsageError } from '../../model/errors.js';
import { compileJavaRegex, type JavaRegex, type JavaRegexOptions } from '../java-regex/java-regex.js';
import { resolveWebUrl } from './resolve.js';
import { forEachWithin } from './time-limit.js';

/** Java regular expressions, as they stand in nutch-site.xml. */
export interface ScriptPatterns {
  /** `ext.js.file.include.pattern`: the documents to search. It must match a whole URL. */
  fileIncludePattern?: string | undefined;
  /** `ext.js.extract.outlink.pattern`: group 1, or else the whole match, is a link. */
  outlinkPattern?: string | undefined;
  /** `ext.js.absolute.url.pattern`: links that start with a host name. */
  absoluteUrlPattern?: string | undefined;
  /** For each searched text. 60 by default. */
  timeLimitSeconds?: number | undefined;
}

export interface PatternSearch {
  includes(url: string): boolean;
  /** The distinct links in the texts of the document at `url`, in order. */
  links(texts: readonly string[], base: string, url: string): string[];
}

type Warn = (message: string) => void;

interface PatternSetting {
  name: Exclude<keyof ScriptPatterns, 'timeLimitSeconds'>;
  nutchName: string;
  options: JavaRegexOptions;
  /** The value that was published with the plugin, which does not do what it was meant to. */
  published: string;
  meant: string;
}

const INCLUDE: PatternSetting = {
  name: 'fileIncludePattern',
  nutchName: 'ext.js.file.include.pattern',
  options: { whole: true },
  published: '*.js',
  meant: String.raw`(?i).*\.js`,
};
const OUTLINK: PatternSetting = {
  name: 'outlinkPattern',
  nutchName: 'ext.js.extract.outlink.pattern',
  options: { multiline: true },
  published: String.raw`\"([^\"]*.[htm|html|pdf])\"`,
  meant: String.raw`"([^"]*\.(?:html?|pdf))"`,
};
const ABSOLUTE: PatternSetting = {
  name: 'absoluteUrlPattern',
  nutchName: 'ext.js.absolute.url.pattern',
  options: { whole: true, ignoreCase: true },
  published: '^[http|https|www].*',
  meant: String.raw`(?:https?://|www\.).*`,
};

const DEFAULT_TIME_LIMIT_SECONDS = 60;
const STARTS_WITH_HOST = /^(?:[a-z][a-z\d+.-]*:)?\/\//i;
const QUOTED_RUN = /(["'])([^ \t\n\v\f\r"']+)\1/g;

/** The stock parse-js: every document, and no settings. */
export function stockSearch(): PatternSearch {
  return { ...configuredSearch({}, () => {}), includes: () => true };
}

/** ext-parse-js. Throws a UsageError for an invalid setting. */
export function configuredSearch(patterns: ScriptPatterns, warn: Warn): PatternSearch {
  const { timeLimitSeconds = DEFAULT_TIME_LIMIT_SECONDS } = patterns;
  if (!(timeLimitSeconds > 0)) throw new UsageError(`timeLimitSeconds must be above 0, not ${timeLimitSeconds}`);
  const include = compileSetting(INCLUDE, patterns.fileIncludePattern, warn);
  const absolute = compileSetting(ABSOLUTE, patterns.absoluteUrlPattern, warn);
  const outlink = patterns.outlinkPattern ? compileSetting(OUTLINK, patterns.outlinkPattern, warn) : null;
  // The built-in patterns take linear time, and are spared the cost of a timer.
  const mayRunAway = Boolean(patterns.outlinkPattern || patterns.absoluteUrlPattern);

  return {
    includes: (url) => include.test(url) || include.test(url.replace(/[?#].*/s, '')),
    links(texts, base, url) {
      const found = new Set<string>();
      const search = (text: string): void => {
        for (const candidate of outlink ? patternCandidates(text, outlink) : stockCandidates(text)) {
          const link = resolveCandidate(candidate, base, absolute);
          if (link !== null) found.add(link);
        }
      };
      if (!mayRunAway) texts.forEach(search);
      else if (forEachWithin(texts, timeLimitSeconds * 1000, search) > 0) {
        warn(
          `The search for script links in ${url} was stopped after ${timeLimitSeconds} s; links found so far are kept`,
        );
      }
      return [...found];
    },
  };
}

function compileSetting(setting: PatternSetting, value: string | undefined, warn: Warn): JavaRegex {
  const { name, nutchName, options, published, meant } = setting;
  if (value === published) warn(`${name} (${nutchName}): reading the faulty published value ${published} as ${meant}`);
  try {
    return compileJavaRegex(!value || value === published ? meant : value, options);
  } catch (error) {
    throw new UsageError(`${name} (${nutchName}): ${messageOf(error)}`, { cause: error });
  }
}

function* patternCandidates(text: string, pattern: JavaRegex): Generator<string> {
  const group = Math.min(pattern.groupCount, 1);
  for (const groups of pattern.matchAll(text)) yield groups[group] ?? '';
}

/** Quoted runs with an inner dot or slash. Backslashes before both quotes belong to the quotes: `\"a.html\"`. */
function* stockCandidates(text: string): Generator<string> {
  for (const { index, 2: run = '' } of text.matchAll(QUOTED_RUN)) {
    let end = run.length;
    for (let before = index - 1; end > 1 && run[end - 1] === '\\' && text[before] === '\\'; before--) end--;
    if (/[./]/.test(run.slice(1, end - 1))) yield run.slice(0, end);
  }
}

function resolveCandidate(candidate: string, base: string, absolute: JavaRegex): string | null {
  const reference = candidate.trim().replaceAll('\\/', '/').replaceAll('&amp;', '&');
  if (reference === '') return null;
  const lacksScheme = !STARTS_WITH_HOST.test(reference) && absolute.test(reference);
  return resolveWebUrl(lacksScheme ? `http://${reference}` : reference, base);
}
