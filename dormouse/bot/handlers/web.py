"""What a turn did on the web, shown under its answer."""

from dormouse import web
from dormouse.assistant.chat.browsing import WebActivity
from dormouse.assistant.format import shortened
from dormouse.bot.outbound.styled import Styled, italic, lines, wrap


def footer(activity: WebActivity) -> Styled:
    return lines(
        *("Read: " + _link(page.title, page.url) for page in activity.pages),
        *(italic(f"Searched the web for “{query}”") for query in activity.queries),
        *("• " + _link(source.title, source.url) for source in activity.sources),
        *map(italic, activity.problems),
        activity.offer.question if activity.offer else "",
    )


def _link(title: str, url: str) -> Styled:
    """The host is shown too, since a page can give itself any title."""
    host = web.host_of(url)
    # Telegram refuses a link to a host without a dot, such as localhost.
    shown = wrap("text_link", host, url) if "." in host else Styled(url)
    return shortened(title, 70) + " (" + shown + ")" if title not in ("", host) else shown
