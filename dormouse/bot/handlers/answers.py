"""A turn's answer with its receipt, what it did on the web and its card, and the buttons."""

from dataclasses import replace

from dormouse import web
from dormouse.agenda import brief
from dormouse.bot.handlers import agenda, changes
from dormouse.bot.handlers.registry import HandlerGroup
from dormouse.bot.handlers.tallies import picture
from dormouse.bot.outbound.cards import Button, Card, in_rows
from dormouse.bot.outbound.markdown import from_markdown
from dormouse.bot.outbound.styled import Styled, code, italic, lines, paragraphs, wrap
from dormouse.chat import approvals, turn
from dormouse.chat.actions import CallTool, Erase
from dormouse.chat.approvals import Approval
from dormouse.chat.browsing import WebActivity
from dormouse.chat.compose import Answer
from dormouse.errors import NotFoundError
from dormouse.home import Home
from dormouse.lang.format import shortened
from dormouse.lang.translation import N_, _
from dormouse.memory.secrets import MASK, PLACEHOLDER

group = HandlerGroup(N_("Basics"))

_VERBS = {
    "erase": N_("Erase"),
    "read link": N_("Read it"),
    "search web": N_("Search"),
    "call tool": N_("Run"),
}


@group.action("card.approve")
def approve(home: Home, id: str, erases: str = "") -> Card:
    # In place, so that the preview's copy of the erased words leaves the chat too.
    return replace(answer_card(turn.approve(home, id)), in_place=bool(erases))


@group.action("card.always")
def always_allow(home: Home, id: str) -> Card:
    return answer_card(turn.always_allow(home, id))


@group.action("card.decline")
def decline(home: Home, id: str) -> Card:
    approvals.take(home, id)
    return Card(_("Nothing was done."))


@group.action("card.leave out")
def leave_out(home: Home, id: str, number: str, reply_id: str) -> Card:
    reply = home.memory.journal.get(reply_id)
    if reply is None:
        raise NotFoundError(_("That reply has been forgotten."))
    approvals.leave_out(home, id, int(number))
    return replace(answer_card(turn.recorded(home, reply)), in_place=True)


def answer_card(answer: Answer) -> Card:
    cut_off = _("Cut off at the length limit.") if answer.cut_off else ""
    ending = _("Stopped.") if answer.stopped else cut_off
    parts = [_revealed(answer), italic(lines(*answer.receipt, ending)), _footer(answer.web)]
    rows = [[changes.undo.button(_("Undo"), answer.undo)]] if answer.undo else []
    if answer.card:
        parts.append(Styled(answer.card.text(answer.message.day, answer.secrets)))
        rows += _choices(answer.card, answer.message.id)
    if answer.offer_brief:
        parts.append(Styled(_(brief.OFFER)))
        rows += map(list, agenda.offer_buttons())
    chart = picture(answer.chart)
    return Card(paragraphs(*parts), rows, journalled=answer.message.id, attachment=chart)


def _revealed(answer: Answer) -> Styled:
    """Secrets go in after the markdown is read, so that every character of one stays as it is."""
    text = from_markdown(answer.message.text)
    for found in reversed(list(PLACEHOLDER.finditer(text.text))):
        value = code(answer.secrets.values.get(found[0], MASK))
        text = text.slice(0, found.start()) + value + text.slice(found.end(), len(text.text))
    return text


def _choices(card: Approval, reply_id: str) -> list[list[Button]]:
    first, count = card.steps[0].action, len(card.steps)
    label = _(_VERBS.get(first.kind, N_("Yes"))) if count == 1 else _("Do all")
    erases = "erases" if any(isinstance(step.action, Erase) for step in card.steps) else ""
    numbers = range(1, count + 1) if count > 1 else ()
    omit = [leave_out.button(_("Leave out {n}").format(n=n), card.id, n, reply_id) for n in numbers]
    answers = [approve.button(label, card.id, erases), decline.button(_("No"), card.id)]
    if count == 1 and isinstance(first, CallTool) and not first.allowed:
        answers.append(always_allow.button(_("Always allow"), card.id))
    return [answers, *in_rows(omit, 3)]


def _footer(activity: WebActivity) -> Styled:
    return lines(
        *(_("Read:") + " " + _link(page.title, page.url) for page in activity.pages),
        *(
            italic(_("Searched the web for “{query}”").format(query=query))
            for query in activity.queries
        ),
        *("• " + _link(source.title, source.url) for source in activity.sources),
        *map(italic, activity.problems),
    )


def _link(title: str, url: str) -> Styled:
    """The host is shown too, since a page can give itself any title."""
    host = web.host_of(url)
    # Telegram refuses a link to a host without a dot, such as localhost.
    shown = wrap("text_link", host, url) if "." in host else Styled(url)
    return shortened(title, 70) + " (" + shown + ")" if title not in ("", host) else shown
