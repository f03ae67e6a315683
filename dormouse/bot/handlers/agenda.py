"""The agenda: today, the week, calendars and the morning brief."""

from functools import partial

from dormouse.assistant import Home
from dormouse.assistant.agenda import brief, export, listing
from dormouse.bot.handlers import dreams
from dormouse.bot.handlers.registry import Delivery, HandlerGroup, Request
from dormouse.bot.outbound.cards import Button, Card
from dormouse.bot.outbound.styled import Styled, bold, lines, paragraphs

group = HandlerGroup("Tasks and reminders")


@group.command("week", "The next seven days; /week ics sends your events as a file", slow=True)
def week(home: Home, request: Request) -> Card:
    if request.text.lower().strip(".") in ("ics", "export"):
        return Card(
            "Your events, for any calendar.", attachment=("dormouse.ics", export.as_ical(home))
        )
    listing.refresh(home)
    days = listing.by_day(listing.ahead(home), home.now().date())
    return Card(_sections(days) or "Nothing is on in the next seven days.")


@group.command("brief", "The morning brief; /brief 7:30 times it, /brief off stops it")
def morning_brief(home: Home, request: Request) -> Card:
    if request.text:
        return Card(brief.switch(home, request.text))
    text = _sections(list(brief.compose(home).sections.items())) or "Nothing to tell you today."
    rows = [] if home.settings.brief else offer_buttons()
    return Card(paragraphs(text, brief.describe(home)), rows)


@group.action("brief.switch")
def switch(home: Home, wish: str) -> Card:
    return Card(brief.switch(home, wish))


@group.job("calendar check", slow=True)
def refresh(home: Home) -> None:
    listing.refresh(home)
    if home.settings.calendars:
        listing.ahead(home)  # So that the next reply finds the calendars parsed.


@group.job("brief", slow=True)
def send_brief(home: Home) -> list[Delivery]:
    if not brief.is_due(home):
        return []
    listing.refresh(home)
    morning = brief.compose(home)
    if not morning.sections:
        brief.mark_sent(home, morning)
        return []
    text = _sections(list(morning.sections.items()))
    rows: list[list[Button]] = []
    if morning.digest:
        questions, rows = dreams.digest_questions(morning.digest)
        text = paragraphs(text, questions)
    return [Delivery(Card(text, rows), partial(brief.mark_sent, home, morning))]


def offer_buttons() -> list[list[Button]]:
    return [[switch.button(f"Brief me at {hour}", hour) for hour in ("07:00", "08:00")]]


def _sections(sections: list[tuple[str, list[str]]]) -> Styled:
    return paragraphs(
        *(lines(bold(title), *(f"• {item}" for item in items)) for title, items in sections)
    )
