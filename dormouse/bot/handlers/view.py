"""/view sends the page, and its links come back as /start with a fact's id."""

import re

from dormouse.bot.handlers import forget, search
from dormouse.bot.handlers.facts import leave
from dormouse.bot.handlers.registry import HandlerGroup, Request
from dormouse.bot.outbound.cards import Card
from dormouse.bot.outbound.styled import paragraphs, quote
from dormouse.home import Home
from dormouse.lang.translation import N_, _
from dormouse.memory.formats.fact import FACT_ID

group = HandlerGroup(N_("Memory"))

_LINK = re.compile(rf"([cx])({FACT_ID})")  # correct or forget, as view/page.html writes them


@group.command("view", N_("Everything I know, as one page"))
def ask(_home: Home, _request: Request) -> Card:
    warning = _(
        "The page has everything that I know about you, with secrets masked. Telegram will store "
        "the file until you delete it from this chat, and /forget cannot reach that copy."
    )
    return Card(warning, [[send.button(_("Send it")), leave.button(_("No"))]])


@group.action("view.send", slow=True)
def send(home: Home) -> Card:
    from dormouse.view.page import render

    advice = _("To search it, open it in a browser.")
    return Card(advice, attachment=("dormouse.html", render(home)))


def linked_card(home: Home, payload: str) -> Card | None:
    """None unless it is one of the page's links. Nothing changes until the card is answered."""
    if not (link := _LINK.fullmatch(payload)):
        return None
    fact = home.memory.notes.fact(link[2])
    if fact and link[1] == "x":
        return forget.ask(home, fact.id)
    if fact is None or fact.status == "superseded":
        return Card(_("That fact has been changed or erased since. /view makes a new page."))
    text = paragraphs(quote(home.recall.secrets().mask(fact.text)), _("What is right?"))
    return Card(text, question=search.correct.button(_("It is…"), fact.id))
