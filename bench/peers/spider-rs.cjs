// Follows a site's links and keeps nothing.
const { Website } = require(`${process.env.PEERS}/spider/node_modules/@spider-rs/spider-rs`);

// Its runtime keeps the process alive.
new Website(process.argv[2])
  .build()
  .crawl()
  .then(() => process.exit());
