"""Tools for the web. No model chooses an address: a search result is opened by its number."""

from dormouse import web
from dormouse.chat.actions import SearchWeb
from dormouse.chat.browsing import reading
from dormouse.chat.exchange import Exchange
from dormouse.chat.steps import worded
from dormouse.chat.tools.tool import Plan, tool
from dormouse.chat.trust import Effect
from dormouse.errors import NotFoundError, RefusedError
from dormouse.home import Home
from dormouse.lang.encoding import one_line
from dormouse.lang.translation import _

_LONGEST_QUERY = 200
_MOST_QUERY_WORDS = 30
_MOST_OPENED = 3


def _can_search(home: Home) -> bool:
    return bool(home.settings.searxng_url or home.settings.brave_api_key)


@tool(Effect.SENDS, only_if=_can_search)
def search_web(turn: Exchange, query: str) -> Plan:
    """Search the web for public or current information.

    Args:
        query: A few keywords. Leave out the owner's private details.
    """
    # The owner must be able to see all of a query, so invisible characters go.
    query = turn.secrets.mask("".join(filter(str.isprintable, one_line(query))))
    if not 0 < len(query.split()) <= _MOST_QUERY_WORDS or len(query) > _LONGEST_QUERY:
        raise RefusedError("A query is a few keywords.")
    step = worded(SearchWeb(query), _("Search the web for “{query}”"), query=query)
    return Plan(step, query, allowed=True)


@tool(Effect.SENDS, only_if=lambda home: _can_search(home) and home.settings.read_links)
def open_result(turn: Exchange, number: int) -> Plan:
    """Read the page of a result from search_web.

    Args:
        number: The result's number.
    """
    activity = turn.browser.activity
    if not 1 <= number <= len(activity.results):
        raise NotFoundError("No result of this turn's search has that number.")
    if len(activity.opened) >= _MOST_OPENED:
        raise RefusedError(f"At most {_MOST_OPENED} results are opened in one turn.")
    url = activity.results[number - 1].url
    return Plan(reading(url), allowed=not web.looks_single_use(url))
