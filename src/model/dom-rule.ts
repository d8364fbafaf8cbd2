/** Tests a string. The whole value must match unless `partial` is set. */
export interface TextMatcher {
  /** `basic` (the default) compares text, `csv` takes a comma-separated list, `wildcard` knows `*` and `?`. */
  method?: 'basic' | 'csv' | 'wildcard' | 'regex' | undefined;
  pattern: string;
  ignoreCase?: boolean | undefined;
  partial?: boolean | undefined;
}

/** Holds when a value of the field matches. */
export interface FieldRestriction extends TextMatcher {
  /** A field's exact name, or a matcher of names. */
  field: string | TextMatcher;
}

export interface LinkSelector {
  /** In jsoup's syntax. */
  selector: string;
  /** What to take from a matching element, such as `attr(href)`. The default is `text`. */
  extract?: string | undefined;
}

/** The settings of one DOM link extractor: plain JSON, so it can cross threads. See docs/dom-links.md. */
export interface DomLinkConfig {
  /** Replaces the default selectors. */
  linkSelectors?: readonly LinkSelector[] | undefined;
  /** `xml`, or `html` (the default, and what any other value means). */
  parser?: string | undefined;
  charset?: string | undefined;
  contentTypeMatcher?: TextMatcher | undefined;
  /** Reads the values of the fields so named instead of the body. */
  fieldMatcher?: TextMatcher | undefined;
  /** If there are any, at least one must hold. */
  restrictions?: readonly FieldRestriction[] | undefined;
  schemes?: readonly string[] | undefined;
  ignoreNofollow?: boolean | undefined;
  ignoreLinkData?: boolean | undefined;
  /** Keeps only these subtrees. */
  extractSelectors?: readonly string[] | undefined;
  /** Then removes these subtrees. */
  noExtractSelectors?: readonly string[] | undefined;
}
