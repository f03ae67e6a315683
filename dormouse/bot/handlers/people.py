"""People, and what links to whom."""

from dormouse.bot.handlers.registry import HandlerGroup, Request
from dormouse.bot.outbound.cards import Card
from dormouse.bot.outbound.styled import bold, lines, paragraphs
from dormouse.home import Home
from dormouse.lang.translation import N_
from dormouse.notes import people
from dormouse.notes.links import links

group = HandlerGroup(N_("People and projects"))


@group.command("who", N_("A person's card"), asks=N_("Who?"))
def who(home: Home, request: Request) -> Card:
    cards = (card.lines() for card in people.who(home, request.text))
    return Card(paragraphs(*(lines(bold(title), *rest) for title, *rest in cards)))


@group.command(
    "context", N_("Everything around a person or project"), asks=N_("Around whom, or what?")
)
def context(home: Home, request: Request) -> Card:
    return Card(lines(*links.context(home, request.text).lines()))


@group.command(
    "impact",
    # Translators: keep “out” in English, as the bot reads it.
    N_("What refers to a person or project; add a depth, or “out”"),
    asks=N_("To whom, or what?"),
)
def impact(home: Home, request: Request) -> Card:
    words, depth, outgoing = request.text.split(), 3, False
    while len(words) > 1 and (words[-1] in set("12345678") or words[-1] == "out"):
        option = words.pop()
        depth, outgoing = (depth, True) if option == "out" else (int(option), outgoing)
    found = links.impact(home, " ".join(words), depth=depth, outgoing=outgoing)
    return Card(lines(*found.lines()))


@group.command("changes", N_("The notes that a unified diff affects"), asks=N_("Paste the diff."))
def affected(home: Home, request: Request) -> Card:
    return Card(lines(*links.changes(home, request.text).lines()))


@group.job(N_("look at ended sessions"), slow=True)
def record_people(home: Home) -> None:
    people.notice_ended_sessions(home)
