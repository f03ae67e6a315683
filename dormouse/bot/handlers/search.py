"""Searching, and what was recalled for an answer."""

from dormouse.agenda import tasks
from dormouse.bot.handlers import changes, forget
from dormouse.bot.handlers.facts import leave, saved_card
from dormouse.bot.handlers.registry import HandlerGroup, Request
from dormouse.bot.outbound.cards import Button, Card, page
from dormouse.bot.outbound.styled import Styled, bold, code, italic, lines, paragraphs, quote
from dormouse.home import Home
from dormouse.lang.format import shortened
from dormouse.lang.translation import N_, _
from dormouse.memory.secrets import reveal
from dormouse.notes import review, why
from dormouse.notes.facts import ContactRefused
from dormouse.recall import Hit

group = HandlerGroup(N_("Memory"))

_MOST_HITS = 30


@group.command("search", N_("Search the notes and the journal"), asks=N_("What shall I look for?"))
def search(home: Home, request: Request) -> Card:
    return search_page(home, request.text)


@group.action("search.open", once=False)
def open_hit(home: Home, id: str) -> Card:
    hit = home.recall.passage(id)
    if hit is None:
        return Card(_("That is no longer in memory."))
    row = [flag.button(_("Flag for review"), id)] if hit.kind == "fact" else []
    text = paragraphs(_heading(hit), reveal(hit.text, home.memory), code(hit.path))
    return Card(text, [row, [forget.ask.button(_("Forget"), id)]])


@group.action("search.flag")
def flag(home: Home, id: str) -> Card:
    return changes.changed(review.flag(home, id), _("That is not a current fact any more."))


@group.action("search.page", once=False)
def search_page(home: Home, text: str, start: str = "") -> Card:
    hits = home.recall.search(text, home.now(), _MOST_HITS)
    title = _("Found for “{text}”").format(text=shortened(text, 80))
    return page(
        lines(bold(title) if hits else _("I found nothing for that."), home.recall.still_reading()),
        hits,
        start,
        show=lambda hit: lines(_heading(hit), hit.preview(text)),
        buttons=lambda hit: [open_hit.button(_("Open {n}"), hit.id)],
        go_to=lambda label, start: search_page.button(label, text, start),
    )


def _heading(hit: Hit) -> Styled:
    day = hit.day or _("undated")
    return italic(f"{day} · {hit.spoken_label or hit.path}")


@group.command("why", N_("What was recalled for the last answer, or the one you reply to"))
def explain(home: Home, request: Request) -> Card:
    if request.is_reply and not request.reply_to:
        return Card(
            _("Nothing was recalled for that message. Reply with /why to one of my answers.")
        )
    return why_page(home, request.reply_to)


@group.action("why.useful")
def useful(home: Home, reply: str, hit: str) -> Card:
    why.rate(home, reply, hit, useful=True)
    return Card(_("Good. That will come up sooner for questions like this one."))


@group.action("why.wrong")
def wrong(home: Home, reply: str, hit: str) -> Card:
    why.rate(home, reply, hit, useful=False)
    return Card(
        _("I will rank that lower. What is right?"), question=correct.button(_("It is…"), hit)
    )


@group.action("why.correct")
def correct(home: Home, hit: str, text: str, verified: str = "") -> Card:
    if (fact := home.memory.notes.fact(hit)) is None or fact.status == "superseded":
        return saved_card(why.correct(home, hit, text))
    try:
        return saved_card(tasks.correct(home, hit, text, verified=bool(verified)))
    except ContactRefused as refusal:
        offer = correct.button(_("Save as verified contact details"), hit, text, "verified")
        return Card(str(refusal), [[offer, leave.button(_("Leave it"))]])


@group.action("why.page", once=False)
def why_page(home: Home, reply: str, start: str = "") -> Card:
    explanation = why.explain(home, reply or None)
    reply, question = explanation.reply, shortened(explanation.question, 80)

    def ratings(item: why.Recalled) -> list[Button]:
        return [
            useful.button(_("Useful {n}"), reply, item.id),
            wrong.button(_("Wrong {n}"), reply, item.id),
            forget.ask.button(_("Forget {n}"), item.id),
        ]

    some, none = _("Recalled for “{question}”"), _("Nothing was recalled for “{question}”")
    return page(
        bold((some if explanation.recalled else none).format(question=question)),
        explanation.recalled,
        start,
        show=_recalled,
        buttons=ratings,
        go_to=lambda label, start: why_page.button(label, reply, start),
    )


def _recalled(item: why.Recalled) -> Styled:
    return lines(
        shortened(item.text, 300),
        italic(item.provenance),
        quote(shortened(item.words or "", 250)),
    )
