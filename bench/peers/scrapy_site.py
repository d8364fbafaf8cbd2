"""Writes a site's text and links as JSON lines. It goes to lxml directly and keeps its own seen-set, for speed."""
import sys
from urllib.parse import urldefrag, urljoin

from scrapy import Request, Spider
from scrapy.crawler import CrawlerProcess

seed = sys.argv[1]
folder = urljoin(seed, ".")
known = {seed}


class Pages(Spider):
    name = "pages"
    start_urls = [seed]

    def parse(self, response):
        tree = response.selector.root
        hrefs = {anchor.get("href", "").split("#", 1)[0] for anchor in tree.iter("a")}
        links = [urldefrag(urljoin(response.url, href)).url for href in hrefs if href]
        yield {"url": response.url, "title": tree.findtext(".//title"), "text": tree.text_content(), "links": links}
        for link in links:
            if link not in known and link.startswith(folder) and link.endswith(".html"):
                known.add(link)
                yield Request(link, dont_filter=True)


process = CrawlerProcess({
    "FEEDS": {"pages.jsonl": {"format": "jsonlines", "encoding": "utf-8"}},
    "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
    "COOKIES_ENABLED": False,
    "METAREFRESH_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "LOG_LEVEL": "ERROR",
})
process.crawl(Pages)
process.start()
