"""Forgetting: show what matches, ask once, erase what was shown."""

from dormouse.bot.handlers.facts import leave
from dormouse.bot.handlers.registry import HandlerGroup, Request
from dormouse.bot.outbound.cards import Card, in_rows
from dormouse.bot.outbound.styled import bold, lines, paragraphs
from dormouse.forget import forget
from dormouse.forget.results import LISTED
from dormouse.home import Home
from dormouse.lang.translation import N_, _

group = HandlerGroup(N_("Memory"))


@group.command("forget", N_("Erase a phrase or a person for good"), asks=N_("What, or whom?"))
def by_phrase(home: Home, request: Request) -> Card:
    return _question(home, request.text, "")


@group.action("forget.ask", once=False)
def ask(home: Home, id: str) -> Card:
    return _question(home, "", id)


@group.action("forget.also")
def add(home: Home, phrase: str, also: str) -> Card:
    return _question(home, phrase, "", also, in_place=True)


@group.action("forget.erase")
def erase(home: Home, phrase: str, id: str, also: str, shown: str) -> Card:
    receipt = forget.forget(home, phrase, id or None, also=also.split(), shown=shown.split())
    # In place, so that the preview's copy of the words leaves the chat too.
    return Card(lines(*receipt.lines()), in_place=True)


@group.job(N_("forgotten text check"), slow=True)
def erase_returned(home: Home) -> None:
    home.erase_returned()


def _question(home: Home, phrase: str, id: str, also: str = "", *, in_place: bool = False) -> Card:
    preview = forget.preview(home, phrase, id or None, also=also.split())
    if not preview.found:
        return Card(lines(*preview.lines()), in_place=in_place)
    keys = [match.key for match in preview.uncertain]
    choices = [
        add.button(_("Add {n}").format(n=number), phrase, f"{also} {key}")
        for number, key in enumerate(keys[:LISTED], 1)
    ]
    if len(keys) > 1:
        choices.append(
            add.button(_("Add all {n}").format(n=len(keys)), phrase, " ".join([also, *keys]))
        )
    confirm = [erase.button(_("Erase"), phrase, id, also, " ".join(preview.shown))]
    rows = in_rows(choices, 3)
    rows.append([*(confirm if preview.shown else []), leave.button(_("Keep"))])
    question = _("Add any of the numbered ones, then erase?") if keys else _("Erase all of this?")
    text = paragraphs(
        lines(*preview.lines()), bold(_("{question} There is no undo.").format(question=question))
    )
    return Card(text, rows, in_place=in_place)
