"""Web search through the owner's SearXNG server or Brave's Search API."""

import html
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import urlencode, urlsplit

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from dormouse.errors import WebError
from dormouse.lang.encoding import one_line
from dormouse.lang.translation import N_, _
from dormouse.settings import Settings
from dormouse.web.fetch import fetch

Body = TypeVar("Body", bound=BaseModel)

MOST_RESULTS = 5

_BRAVE = "https://api.search.brave.com"
_BAD_KEY = N_("Brave rejected the key. Set BRAVE_API_KEY, or run `dormouse init`.")
_BRAVE_STATUSES = {
    **dict.fromkeys((401, 403, 422), _BAD_KEY),
    **dict.fromkeys((402, 429), N_("Brave's rate limit or quota was reached. Try again later.")),
}
_SEARXNG_STATUSES = {
    403: N_("SearXNG refuses JSON. Add `json` to search.formats in its settings.yml."),
    404: N_("There is no SearXNG at that address. Check DORMOUSE_SEARXNG_URL."),
    429: N_("SearXNG's limiter turned me away. Add this machine to its pass_ip list."),
}


@dataclass(frozen=True)
class SearchResult:
    title: str
    url: str
    snippet: str


class _Result(BaseModel):
    url: str | None = None
    title: str | None = None
    snippet: str | None = Field(None, validation_alias=AliasChoices("content", "description"))


class _Results(BaseModel):
    results: list[_Result]
    unresponsive_engines: list[object] = []


class _BraveBody(BaseModel):
    type: str
    web: _Results = _Results(results=[])  # left out when nothing was found


def search_web(query: str, settings: Settings) -> list[SearchResult]:
    """SearXNG is used if both are set."""
    if not (settings.searxng_url or settings.brave_api_key):
        raise WebError(_("Web search is off. Run `dormouse init` to set it up."))
    try:
        found = _searxng(query, settings) if settings.searxng_url else _brave(query, settings)
    except WebError as error:
        raise WebError(_("The search failed. {error}").format(error=error)) from None
    return [
        SearchResult(_plain(each.title, 120), one_line(each.url), _plain(each.snippet, 300))
        for each in found
        if each.url and each.url.startswith(("http://", "https://"))
    ][:MOST_RESULTS]


def _searxng(query: str, settings: Settings) -> list[_Result]:
    # A word that starts with "!" would choose another engine, or redirect to another site.
    words = " ".join(word.lstrip("!") for word in query.split())
    server = (settings.searxng_url or "").removesuffix("/search")
    url = f"{server}/search?{urlencode({'q': words, 'format': 'json'})}"
    body = _ask(url, {}, _SEARXNG_STATUSES, _Results)
    if body.unresponsive_engines and not body.results:
        raise WebError(_("SearXNG's engines did not answer. Try again later."))
    return body.results


def _brave(query: str, settings: Settings) -> list[_Result]:
    parameters = urlencode({"q": query, "count": MOST_RESULTS, "text_decorations": "false"})
    url = f"{settings.brave_url or _BRAVE}/res/v1/web/search?{parameters}"
    key = settings.brave_api_key or ""
    if not (key.isascii() and key.isprintable()):
        raise WebError(_(_BAD_KEY))
    return _ask(url, {"X-Subscription-Token": key}, _BRAVE_STATUSES, _BraveBody).web.results


def _ask(
    url: str, headers: Mapping[str, str], statuses: Mapping[int, str], shape: type[Body]
) -> Body:
    # The owner chose this host, so it may be private. A redirect would take the key elsewhere.
    host = (urlsplit(url).hostname or "").rstrip(".")
    reply = fetch(url, [host], headers={"Accept": "application/json", **headers}, redirects=0)
    reply.require_success(statuses)
    try:
        return shape.model_validate_json(reply.data)
    except ValidationError:
        raise WebError(_("The server did not answer with search results. Check its URL.")) from None


def _plain(text: str | None, length: int) -> str:
    return one_line(html.unescape(text or ""))[:length]
