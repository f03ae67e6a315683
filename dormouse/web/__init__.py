"""Reading web pages and searching the web. Nothing here knows about memory or models."""

from dormouse.errors import WebError
from dormouse.web.pages import SingleUseError, Unchanged, WebPage, read_page
from dormouse.web.search import SearchResult, search_web
from dormouse.web.single_use import looks_single_use
from dormouse.web.urls import host_of, links_in, unlinked, without_links
