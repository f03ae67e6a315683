"""Reading web pages and searching the web. Nothing here knows about memory or models."""

from dormouse.web.errors import WebError
from dormouse.web.pages import WebPage, read_page
from dormouse.web.search import SearchResult, search_web
from dormouse.web.urls import host_of, links_in, unlinked, without_links

__all__ = [
    "SearchResult",
    "WebError",
    "WebPage",
    "host_of",
    "links_in",
    "read_page",
    "search_web",
    "unlinked",
    "without_links",
]
