"""/tally: a total, with its chart."""

from dormouse.bot.handlers.registry import HandlerGroup, Request
from dormouse.bot.outbound.cards import Card
from dormouse.bot.outbound.styled import lines
from dormouse.chat.steps import for_owner
from dormouse.home import Home
from dormouse.lang.translation import N_, _
from dormouse.tallies.totals import Selection

group = HandlerGroup(N_("Memory"))


@group.command("tally", N_("A total and a chart: /tally coffee this month"), slow=True)
def tally(home: Home, request: Request) -> Card:
    book, now = home.recall.tallies, home.now()
    if not book.table().things:
        return Card(_("Nothing is counted yet. Tell me things like “lunch 9.50” or “ran 5k”."))
    selection = book.select_typed(request.text, now)
    text = [*selection.summary(), *book.standings(selection.words, now.date())]
    worded = (for_owner(line, now.date()) for line in text)
    return Card(lines(*worded), attachment=picture(selection if selection.words else None))


def picture(selection: Selection | None) -> tuple[str, bytes] | None:
    if not selection or not selection.count:
        return None
    from dormouse.tallies.chart import chart

    return "chart.png", chart(selection)
