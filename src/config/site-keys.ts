// Apart from the schema, which a page thread would take long to load.

/** These belong to the seeds that they are given with. */
export const SITE_KEYS = [
  ...(['scope', 'include', 'delay', 'hostConcurrency', 'addressConcurrency', 'maxCrawlDelay'] as const),
  ...(['robots', 'nofollow', 'metaRobots', 'robotsHeader', 'allowPrivate', 'insecure'] as const),
  ...(['ignoreRobotsTags', 'followOnly', 'indexOnly'] as const),
] as const;

/** The default pace. */
export const POLITE = { delay: 0.5, hostConcurrency: 1 };
