"""What a turn did on the web, shown under its answer, and the button that approves more."""

from dataclasses import replace

from dormouse import web
from dormouse.assistant import Home
from dormouse.assistant.chat import turn
from dormouse.assistant.chat.browsing import Offer, WebActivity
from dormouse.assistant.format import shortened
from dormouse.bot.handlers import changes
from dormouse.bot.handlers.registry import HandlerGroup
from dormouse.bot.outbound.cards import Card
from dormouse.bot.outbound.styled import Styled, italic, lines, paragraphs, wrap

group = HandlerGroup("Basics")


@group.action("web.search")
def search(home: Home, query: str) -> Card:
    return _accept(home, Offer("search", query))


@group.action("web.read")
def read(home: Home, links: str) -> Card:
    return _accept(home, Offer("links", links))


def answer_card(answer: turn.Answer) -> Card:
    card, offer = changes.answer_card(answer), answer.web.offer
    action, label = (search, "Search") if offer and offer.kind == "search" else (read, "Read it")
    rows = [*card.buttons, [action.button(label, offer.target)]] if offer else card.buttons
    return replace(card, text=paragraphs(card.text, _footer(answer.web)), buttons=rows)


def _accept(home: Home, offer: Offer) -> Card:
    message = turn.hear(home, offer.acceptance, medium="button")
    answer = turn.answer(home, [message], accepted=offer)
    assert answer
    return answer_card(answer)


def _footer(activity: WebActivity) -> Styled:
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
