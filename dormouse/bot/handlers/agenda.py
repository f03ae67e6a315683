"""The agenda: today, the week, calendars and the morning brief."""

from functools import partial

from dormouse.agenda import brief, listing, phone, plans
from dormouse.bot.handlers import changes, dreams
from dormouse.bot.handlers.registry import Delivery, HandlerGroup, Request
from dormouse.bot.outbound.cards import Button, Card
from dormouse.bot.outbound.styled import Styled, bold, lines, paragraphs
from dormouse.home import Home
from dormouse.lang.translation import N_, _

group = HandlerGroup(N_("Tasks and reminders"))


@group.command("week", N_("The next seven days; /week ics sends your events as a file"), slow=True)
def week(home: Home, request: Request) -> Card:
    if request.text.lower().strip(".") in ("ics", "export"):
        from dormouse.agenda import export  # icalendar is slow to import.

        return Card(
            _("Your events, for any calendar."), attachment=("dormouse.ics", export.as_ical(home))
        )
    listing.refresh(home, listing.PATIENCE)
    days = listing.by_day(listing.ahead(home), home.now().date())
    return Card(rendered(days) or _("Nothing is on in the next seven days."))


@group.command(
    "event", N_("Add, move or skip an event"), asks=N_("What, and when? Say: judo tuesdays 5pm")
)
def event(home: Home, request: Request) -> Card:
    return changes.changed(plans.tell(home, request.text))


# Translators: here and elsewhere, a command's own words (off, ics, preview) stay in English.
@group.command("brief", N_("The morning brief; /brief 7:30, /brief off, /brief leave out tasks"))
def morning_brief(home: Home, request: Request) -> Card:
    if request.text:
        told = brief.tell(home, request.text)
        return Card(told) if isinstance(told, str) else changes.changed(told)
    text = rendered(brief.compose(home).sections) or _("Nothing to tell you today.")
    rows = [] if home.settings.brief else offer_buttons()
    return Card(paragraphs(text, brief.describe(home)), rows)


@group.action("brief.switch")
def switch(home: Home, wish: str) -> Card:
    return Card(brief.switch(home, wish))


@group.job(N_("calendar check"), slow=True)
def refresh(home: Home) -> None:
    listing.refresh(home, listing.PATIENCE)
    brief.warn_of_unfollowed_rules(home)
    if home.settings.calendars or home.settings.caldav_url:
        listing.ahead(home)  # So that the next reply finds the calendars parsed.


@group.job(N_("calendar write"))
def write_calendar(home: Home) -> None:
    phone.send_changes(home)


@group.job(N_("brief"), slow=True)
def send_brief(home: Home) -> list[Delivery]:
    if not brief.is_due(home):
        return []
    listing.refresh(home, listing.PATIENCE)
    morning = brief.compose(home)
    if not morning.sections:
        brief.mark_sent(home, morning)
        return []
    text = rendered(morning.sections)
    rows: list[list[Button]] = []
    if morning.digest:
        questions, rows = dreams.digest_questions(morning.digest)
        text = paragraphs(text, questions)
    return [Delivery(Card(text, rows), partial(brief.mark_sent, home, morning))]


def offer_buttons() -> list[list[Button]]:
    label = _("Brief me at {hour}")
    return [[switch.button(label.format(hour=hour), hour) for hour in ("07:00", "08:00")]]


def rendered(sections: listing.Sections) -> Styled:
    return paragraphs(
        *(lines(bold(title), *(f"• {item}" for item in items)) for title, items in sections.items())
    )
