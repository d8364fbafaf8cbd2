plugins:
  - use: ./data-links.mjs
    options:
      names: [url, next]
